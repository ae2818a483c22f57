#include "train/train.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "base/own_inputs.h"
#include "base/parallel.h"
#include "base/writing.h"
#include "engine/classifier.h"
#include "eval/plots.h"
#include "models/model_file.h"
#include "train/loop.h"
#include "train/progress.h"

namespace mien {
namespace {

// Full batches would make only a few updates of so few texts, and they would spoil the word table.
void suit_few_texts(Recipe& recipe) {
  if (!recipe.common.contains("training.batch")) recipe.schedule.batch = 16;
  if (!recipe.common.contains("training.embedding_rate")) recipe.learner.embedding_rate = 0;
  if (!recipe.common.contains("training.output_rate")) recipe.learner.output_rate = 5;
}

// A shipped model gets far more out of a small file than random weights do.
void start_from_shipped(Recipe& recipe, const std::vector<Source>& sources) {
  constexpr std::size_t kManyDialogues = 20'000;
  constexpr std::size_t kFewLabelledTexts = 500;
  const std::vector<Language> languages = training_languages(sources);
  if (!recipe.model.values().empty() || languages.empty() || languages.front() == Language::other) return;
  const std::size_t records = count_records(sources, kTrain);
  std::string name = ClassifierOptions().model;
  if (has_dialogues(sources)) {
    const bool builds_own_words =
        !recipe.vocabulary.values().empty() || recipe.task.has("lexicon") || recipe.task.has("lexicon_words");
    if (builds_own_words || records >= kManyDialogues) return;
    name = fmt::format("reply-{}", language_code(languages.front()));
    // Too few updates would leave the replies garbled.
    if (!recipe.common.contains("training.batch"))
      recipe.schedule.batch = std::clamp<int>(records / 4, 4, recipe.schedule.batch);
  } else if (records < kFewLabelledTexts) {
    suit_few_texts(recipe);
  }
  note("Starting from the shipped {}, and not from random weights as with --architecture. Its licence: {}.",
       name, load_model(name)->spec().card.licence);
  recipe.task.set("start_from", name);
}

// With no architecture named, dialogues make a reply model and labelled texts a classifier.
std::string choose_architecture(Recipe& recipe, const std::vector<Source>& sources) {
  if (std::string named = recipe.model.take("architecture"); !named.empty()) return named;
  if (recipe.task.has("pretrained")) return "bert";
  if (!recipe.task.has("start_from")) start_from_shipped(recipe, sources);
  if (const std::string& origin = recipe.task.text("start_from"); !origin.empty())
    return load_model(origin)->spec().architecture;
  return has_dialogues(sources) ? "desg" : "cnn_lstm";
}

// Checks the device first, since that needs no other process.
Team join_team(Recipe& recipe, const TrainOptions& options) {
  std::string& device = recipe.learner.device;
  if (device != "cpu") {
    const int index =
        device == "cuda" ? options.place.local_rank : std::stoi(device.substr(device.find(':') + 1));
    open_gpu(index);
    device = fmt::format("cuda:{}", index);
  }
  if (options.place.size == 1) return {};
  if (options.place.rank > 0) hide_progress();
  note("Waiting for all {} processes at {}:{}.", options.place.size, options.place.host, options.place.port);
  Team team(options.place, {device, recipe.wait_seconds, options.on_loss});
  team.require_same(recipe.common);
  const int neighbours = team.count_here();
  if (recipe.learner.threads == 0 && neighbours > 1 && !std::getenv("OMP_NUM_THREADS"))
    recipe.learner.threads = std::max(1, core_count() / neighbours);
  return team;
}

void require_same_data(const Team& team, const std::vector<Source>& sources) {
  if (team.size() == 1) return;
  Options::Values facts;
  for (const Source& source : sources) facts[fmt::format("data[{}]", facts.size() + 1)] = checksum(source);
  team.require_same(facts);
}

// Files that the settings only name, such as a label set or a model to start from, show here.
void require_same_task(const Team& team, const Task& task, std::size_t weights) {
  const ModelSpec& spec = task.start().model->spec();
  team.require_same(
      {{"their labels", fmt::to_string(fmt::join(spec.labels.names(), " "))},
       {"their models", fmt::format("{} weights and {} words", weights, spec.vocabulary.size())},
       {"their prepared examples",
        fmt::format("{} with the checksum {:016x}", task.epoch().size(), task.data_hash())}});
}

std::unique_ptr<Task> make_task(Recipe& recipe, const Team& team) {
  std::vector<Source> sources = read_sources(recipe);
  require_same_data(team, sources);
  ModelSpec spec{.architecture = choose_architecture(recipe, sources), .options = recipe.model};
  const bool classifies = find_architecture(spec.architecture).kind == ModelKind::classifier;
  if (classifies) split_into_turns(sources);
  prepare_splits(sources, recipe.seed);
  spec.languages = training_languages(sources);
  spec.card = {recipe.description, recipe.licence};
  for (const Source& source : sources) {
    const std::string& credit = source.recipe.credit;
    if (std::count(spec.card.sources.begin(), spec.card.sources.end(), credit) == 0)
      spec.card.sources.push_back(credit);
  }
  if (classifies) return make_classification_task(recipe, std::move(spec), std::move(sources), team);
  return make_generation_task(recipe, std::move(spec), sources, team);
}

std::string draw_curves(const std::vector<HistoryPoint>& history, const ModelSpec& spec) {
  LineChart chart{.title = spec.architecture, .x_title = "epoch"};
  const auto add = [&](const char* name, double HistoryPoint::*value, bool dashed) {
    Curve& curve = chart.curves.emplace_back(Curve{.name = name, .dashed = dashed});
    for (const HistoryPoint& point : history) curve.points.push_back({point.epoch, point.*value});
  };
  add("training loss", &HistoryPoint::training_loss, true);
  add("validation loss", &HistoryPoint::validation_loss, true);
  if (find_architecture(spec.architecture).kind == ModelKind::classifier) {
    add("training accuracy", &HistoryPoint::training_accuracy, false);
    add("validation accuracy", &HistoryPoint::validation_accuracy, false);
  }
  return draw_line_chart(chart);
}

void save(const Start& start, const ModelSpec& spec, const nn::FloatWeights& weights, const Recipe& recipe) {
  if (start.save) return start.save(spec, weights, recipe.output);
  save_model(spec, start.model->parameters(), weights,
             recipe.quantise ? nn::Precision::int8 : nn::Precision::float32, recipe.output);
}

}  // namespace

std::string train(Recipe recipe, const TrainOptions& options) {
  const Team team = join_team(recipe, options);
  refuse_misleading_name(options.curves, {".svg"});
  // An output that cannot be written, or is also an input, should not cost a whole run.
  std::list<OutputFile> reserved;
  team.lead([&] { reserved = reserve_outputs({recipe.output, options.curves}); });
  const std::unique_ptr<Task> task = make_task(recipe, team);
  reserved.clear();
  const Model& model = *task->start().model;
  std::size_t weights = 0;
  for (const nn::ParameterSpec& parameter : model.parameters()) weights += parameter.size();
  require_same_task(team, *task, weights);
  const std::unique_ptr<Learner> learner =
      make_learner(model.parameters(), task->start().weights, recipe.learner, team);
  note("Model: {} with {} labels and {} weights to learn; {} examples an epoch.", model.spec().architecture,
       model.spec().labels.size(), weights, task->epoch().size());

  const Checkpoint checkpoint(
      recipe.output.string() + ".checkpoint", model.parameters(),
      fmt::format("{} {} {}", recipe.fingerprint, task->epoch().size(), task->data_hash()));
  RunState state = checkpoint.resume(*learner, options.restart);
  forget_input(checkpoint.path());
  if (state.updates > 0)
    note("Resuming from {} after {} updates.", checkpoint.path().string(), state.updates);
  const Ending ending = run_loop(*task, *learner, recipe, checkpoint, state, options.watch_interrupts());

  if (!state.history.empty()) learner->set_weights(state.best_weights);
  ModelSpec spec = task->finish(*learner);
  const Validation best = task->validate(*learner);
  spec.card.figures["validation " + best.measure] = best.value;
  team.lead([&] {
    save(task->start(), spec, learner->weights(), recipe);
    note("Wrote {} after {:.0f} s of training: validation {} {:.4f}.", recipe.output.string(), state.seconds,
         best.measure, best.value);
    if (!options.curves.empty()) write_file(options.curves, draw_curves(state.history, spec));
    if (ending == Ending::finished) {
      std::filesystem::remove(checkpoint.path());
    } else {
      note("The time ran out; more --minutes goes on from {}.", checkpoint.path().string());
    }
  });
  const std::string scores = task->test(recipe.output, *learner);
  team.part();
  return team.leads() ? scores : "";
}

}  // namespace mien
