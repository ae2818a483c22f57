#include <fmt/format.h>

#include <iostream>
#include <memory>

#include "base/json_object.h"
#include "base/resources.h"
#include "cli/commands.h"
#include "models/model_file.h"
#include "nn/cpu/kernels.h"

namespace mien::cli {
namespace {

struct InfoOptions {
  std::vector<std::string> models;
  std::vector<std::string> named;
  bool json = false;
};

struct Summary {
  explicit Summary(const LoadedModel& model)
      : name(model.path.stem().string()),
        kind(model.kind() == ModelKind::classifier ? "classifier" : "reply model"),
        bytes(std::filesystem::file_size(model.path)) {
    for (const nn::ParameterSpec& parameter : model.model->parameters()) weights += parameter.size();
    for (const Language language : model.spec().languages) languages.emplace_back(language_code(language));
  }

  std::string name;
  std::string kind;
  std::size_t bytes;
  std::size_t weights = 0;
  std::vector<std::string> languages;
};

template <class Map>
JsonObject object_of(const Map& entries) {
  JsonObject object;
  for (const auto& [key, value] : entries) object.add(key, value);
  return object;
}

std::string as_json(const Summary& summary, const ModelSpec& spec) {
  return JsonObject()
      .add("name", summary.name)
      .add("kind", summary.kind)
      .add("description", spec.card.description)
      .add("architecture", spec.architecture)
      .add("options", object_of(spec.options.values()))
      .add("weights", summary.weights)
      .add("bytes", summary.bytes)
      .add("languages", summary.languages)
      .add("labels", spec.labels.names())
      .add("figures", object_of(spec.card.figures))
      .add("licence", spec.card.licence)
      .add("sources", spec.card.sources)
      .text();
}

std::string as_text(const Summary& summary, const ModelSpec& spec) {
  std::string text = fmt::format("{}: {}\n", summary.name,
                                 spec.card.description.empty() ? summary.kind : spec.card.description);
  const auto row = [&](std::string_view name, std::string_view value) {
    text += fmt::format("  {:<13} {}\n", name, value);
  };
  std::vector<std::string> options;
  for (const auto& [name, value] : spec.options.values())
    options.push_back(fmt::format("{}={}", name, value));
  row("architecture", fmt::format("{} ({})", spec.architecture, fmt::join(options, ", ")));
  row("size", fmt::format("{:.2f} million weights, {:.1f} MB", summary.weights / 1e6, summary.bytes / 1e6));
  row("languages", fmt::to_string(fmt::join(summary.languages, ", ")));
  row("labels", fmt::to_string(fmt::join(spec.labels.names(), ", ")));
  for (const auto& [name, value] : spec.card.figures) row("measured", fmt::format("{} {:.3f}", name, value));
  row("licence", spec.card.licence);
  for (const std::string& source : spec.card.sources)
    row(&source == spec.card.sources.data() ? "learnt from" : "", source);
  return text;
}

void info(InfoOptions options) {
  options.models.insert(options.models.end(), options.named.begin(), options.named.end());
  const bool overview = options.models.empty();
  for (const std::string& name : overview ? resource_names("models", ".safetensors") : options.models) {
    const std::shared_ptr<const LoadedModel> model = load_model(name);
    std::cout << (options.json ? as_json : as_text)(Summary(*model), model->spec()) << '\n';
  }
  if (!overview || options.json) return;
  std::vector<std::string_view> names;
  for (const Architecture& architecture : architectures()) names.push_back(architecture.name);
  std::cout << fmt::format("Architectures: {}\nVector code: {}\n", fmt::join(names, ", "),
                           nn::vector_paths().front());
}

}  // namespace

void add_info(Command program) {
  const auto options = std::make_shared<InfoOptions>();
  Command command =
      program.subcommand("info", "Show a model's card: what it is, what it learnt from, and its licence",
                         {"mien info", "mien info my.safetensors --json"});
  command.option("models", options->models, "Built-in models or files; by default all the built-in ones")
      .value_name("MODEL");
  command.option("--model", options->named, "The same, as the other commands name a model")
      .value_name("MODEL");
  command.flag("--json", options->json, "One JSON object for each model");
  command.action([options] { info(*options); });
}

}  // namespace mien::cli
