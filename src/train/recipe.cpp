#include "train/recipe.h"

#include <fmt/format.h>

#include <map>

#include "base/error.h"
#include "base/toml_file.h"

namespace mien {
namespace {

constexpr int kMany = 1'000'000'000;

// A recipe as text: its tables by name, with "recipe" for the top level, and its [[data]] entries.
struct Sections {
  std::map<std::string, Options> tables;
  std::vector<Options> data;

  Sections() {
    for (const char* name : {"recipe", "model", "vocabulary", "task", "training", "card"}) {
      tables[name] = Options(name, {});
    }
  }

  Options& table(const std::string& name) {
    if (!tables.contains(name)) {
      throw Error("a recipe has no section \"{}\"; it has model, vocabulary, task, training, card and data",
                  name);
    }
    return tables[name];
  }
};

void read_setting(const toml::key& name, const toml::node& value, Options& options) {
  if (value.is_string()) return options.set(std::string(name), *value.value<std::string>());
  if (value.is_boolean()) return options.set(std::string(name), fmt::to_string(*value.value<bool>()));
  if (value.is_integer()) return options.set(std::string(name), fmt::to_string(*value.value<std::int64_t>()));
  if (value.is_number()) return options.set(std::string(name), fmt::to_string(*value.value<double>()));
  throw Error("{}:{}: {} must be text, a number, true or false", *value.source().path,
              value.source().begin.line, name.str());
}

void read_sections(const Path& file, Sections& sections) {
  const auto read_table = [](const toml::node& table, Options& options) {
    for (const auto& [name, value] : *table.as_table()) read_setting(name, value, options);
  };
  for (const auto& [name, value] : read_toml(file)) {
    if (name == "data" && value.is_table()) {
      read_table(value, sections.data.emplace_back("data", Options::Values()));
    } else if (name == "data" && value.is_array_of_tables()) {
      for (const toml::node& entry : *value.as_array())
        read_table(entry, sections.data.emplace_back("data", Options::Values()));
    } else if (value.is_table()) {
      read_table(value, sections.table(std::string(name)));
    } else {
      read_setting(name, value, sections.table("recipe"));
    }
  }
}

void apply_override(const std::string& assignment, Sections& sections) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos) throw UsageError("--set takes SECTION.NAME=VALUE, not \"{}\"", assignment);
  const std::string value = assignment.substr(equals + 1);
  const std::size_t dot = assignment.rfind('.', equals);
  const std::string section = dot == std::string::npos ? "recipe" : assignment.substr(0, dot);
  const std::string name = assignment.substr(dot + 1, equals - dot - 1);
  if (section != "data") return sections.table(section).set(name, value);
  if (sections.data.empty())
    throw UsageError("--set {} needs --data, or a recipe with a [[data]] entry", assignment);
  for (Options& entry : sections.data) entry.set(name, value);
}

// What starts with "./" lies beside the recipe.
std::string beside(const Path& recipe, const std::string& name) {
  return name.starts_with("./") ? (recipe.parent_path() / name.substr(2)).string() : name;
}

// `source` has what the command line gave.
SourceRecipe read_source(Options& options, const RecipeRequest& request, SourceRecipe source) {
  const auto path = [&](const char* setting, Path& value) {
    const std::string& name = options.text(setting);
    const Path folder = request.data_folder.empty() ? request.file.parent_path() : request.data_folder;
    if (!name.empty()) value = name.starts_with("./") ? Path(beside(request.file, name)) : folder / name;
  };
  const auto text = [&](const char* setting, std::string& value) { value = options.text(setting, value); };
  path("path", source.path);
  path("validation", source.validation);
  path("test", source.test);
  if (source.path.empty()) throw Error("a [[data]] entry of {} has no path", request.file.string());
  text("format", source.reading.format);
  text("encoding", source.reading.encoding);
  text("column", source.reading.text_column);
  text("label_column", source.reading.label_column);
  text("label_names", source.reading.label_names);
  text("sheet", source.reading.sheet);
  const std::string& use = options.choice("use", {"splits", "train", "exclude"});
  if (use != "splits") source.use = use == "train" ? SourceRecipe::Use::train : SourceRecipe::Use::exclude;
  if (!options.text("split").empty()) source.ratios = parse_ratios(options.text("split"));
  source.labels = beside(request.file, options.text("labels"));
  source.ignore_labels = options.flag("ignore_labels", false);
  source.second_speaker_only = options.choice("replies", {"all", "second_speaker"}) != "all";
  source.emotional_only = options.flag("emotional_only", false);
  source.teaches_choice = options.flag("teaches_choice", true);
  source.limit = options.integer("limit", 0, 0, kMany);
  source.repeat = options.integer("repeat", 1, 1, 1000);
  source.teacher = options.text("teacher");
  source.augment = options.number("augment", 0, 0, 1000);
  if (source.augment > 0 && source.teacher.empty())
    throw Error("data.augment needs a data.teacher to label the new texts");
  path("letter_frames", source.letter_frames);
  source.letters = source.letter_frames.empty() ? 0 : options.number("letters", 1, 0, 1000);
  source.credit = options.text("credit", source.path.filename().string());
  options.reject_unknown();
  return source;
}

// "cpu", "cuda" or "cuda:N".
std::string read_device(Options& options) {
  const std::string& device = options.text("device", "cpu");
  const bool numbered = device.starts_with("cuda:") && device.size() > 5 && device.size() < 9 &&
                        device.find_first_not_of("0123456789", 5) == std::string::npos;
  if (device == "cpu" || device == "cuda" || numbered) return device;
  throw UsageError("unknown device \"{}\"; choose from cpu, cuda, or a GPU by its number such as cuda:1",
                   device);
}

void read_training(Options& options, Recipe& recipe) {
  recipe.schedule = {.epochs = options.integer("epochs", 20, 1, 100'000),
                     .updates = options.integer("updates", 0, 0, kMany),
                     .batch = options.integer("batch", 64, 1, 65'536),
                     .learning_rate = options.number("learning_rate", 0.002, 1e-9, 10),
                     .warmup = options.number("warmup", 0.02, 0, 0.9),
                     .decays = options.choice("schedule", {"linear", "constant"}) == "linear",
                     .validations = options.integer("validations", 1, 1, 1000),
                     .patience = options.integer("patience", 5, 0, kMany),
                     .minutes = options.number("minutes", 0, 0, kMany),
                     .checkpoint_seconds = options.number("checkpoint_seconds", 60, 0, kMany)};
  recipe.learner = {.sgd = options.choice("optimizer", {"adamw", "sgd"}) == "sgd",
                    .bfloat16 = options.choice("precision", {"float32", "bfloat16"}) == "bfloat16",
                    .threads = options.integer("threads", 0, 0, 1024),
                    .weight_decay = options.number("weight_decay", 0.01, 0, 10),
                    .clip = options.number("clip", 5, 1e-6, kMany),
                    .embedding_rate = options.number("embedding_rate", 1, 0, 1000),
                    .output_rate = options.number("output_rate", 1, 0.001, 1000),
                    .device = read_device(options)};
  recipe.wait_seconds = options.number("wait_seconds", 120, 1, 1e6);
  options.reject_unknown();
}

// Leaves out what may differ between machines: their hardware, and where they keep the data.
Options::Values common_settings(Sections sections) {
  Options& training = sections.table("training");
  training.take("threads");
  training.take("wait_seconds");
  const std::string device = training.text("device", "cpu");
  training.set("device", device.substr(0, device.find(':')));
  Options::Values all = {{"seed", sections.table("recipe").text("seed")}};
  const auto add = [&](const std::string& section, const Options& options) {
    for (const auto& [name, value] : options.values()) all[fmt::format("{}.{}", section, name)] = value;
  };
  for (const char* section : {"model", "vocabulary", "task", "training"})
    add(section, sections.table(section));
  for (std::size_t index = 0; index < sections.data.size(); ++index) {
    for (const char* name : {"path", "validation", "test", "credit"}) sections.data[index].take(name);
    add(fmt::format("data[{}]", index + 1), sections.data[index]);
  }
  return all;
}

// Leaves out what may change when a run is resumed.
std::string fingerprint_of(Sections sections) {
  for (const char* name : {"epochs", "updates", "patience", "minutes", "checkpoint_seconds", "precision",
                           "threads", "device", "wait_seconds"}) {
    sections.table("training").take(name);
  }
  std::string text = sections.table("recipe").text("seed");
  for (const char* section : {"model", "vocabulary", "task", "training"}) {
    for (const auto& [name, value] : sections.table(section).values())
      text += fmt::format(" {}={}", name, value);
  }
  return text;
}

}  // namespace

Recipe load_recipe(const RecipeRequest& request) {
  Sections sections;
  if (!request.file.empty()) read_sections(request.file, sections);
  if (!request.sources.empty()) sections.data.assign(request.sources.size(), Options("data", {}));
  for (const std::string& assignment : request.overrides) apply_override(assignment, sections);

  Options& top = sections.table("recipe");
  Options& card = sections.table("card");
  Recipe recipe{.output = top.text("output"),
                .seed = static_cast<std::uint64_t>(top.integer("seed", 1, 0, kMany)),
                .quantise = top.flag("quantise", true),
                .description = card.text("description"),
                .licence = card.text("licence", Recipe().licence),
                .model = sections.table("model"),
                .vocabulary = sections.table("vocabulary"),
                .task = sections.table("task")};
  top.reject_unknown();
  card.reject_unknown();
  Options training = sections.table("training");  // a copy, so that the section holds only what was given
  read_training(training, recipe);
  for (Options* options : {&recipe.task, &recipe.vocabulary}) {
    for (const auto& [name, value] : options->values()) options->set(name, beside(request.file, value));
  }
  recipe.sources = request.sources;
  recipe.sources.resize(sections.data.size());
  for (std::size_t index = 0; index < sections.data.size(); ++index)
    recipe.sources[index] = read_source(sections.data[index], request, recipe.sources[index]);
  if (recipe.sources.empty())
    throw UsageError("there is nothing to train on; give --data, or a recipe with [[data]]");
  if (recipe.output.empty()) throw UsageError("say where to write the model, with --output");
  recipe.common = common_settings(sections);
  recipe.fingerprint = fingerprint_of(sections);
  return recipe;
}

}  // namespace mien
