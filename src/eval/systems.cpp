#include "eval/systems.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "base/error.h"
#include "base/parallel.h"
#include "engine/emotion_predictor.h"
#include "models/generator.h"

namespace mien {
namespace {

// A sum, since the words' order does not matter.
std::size_t hash_of(const Vocabulary& vocabulary) {
  std::size_t hash = 0;
  for (int word = 0; word < vocabulary.size(); ++word)
    hash += std::hash<std::string_view>{}(vocabulary.folded_word(word));
  return hash;
}

std::vector<HistoryTurn> history_of(const TestSet& test, const TestRow& row, Replier& replier,
                                    std::size_t window, bool hears) {
  const std::span<const Turn> turns = test.turns_before(row);
  const std::string& speaker = test.turn(row).speaker;
  std::vector<HistoryTurn> history;
  for (std::size_t index = turns.size() - std::min(window, turns.size()); index < turns.size(); ++index) {
    const Turn& turn = turns[index];
    const bool own = speaker.empty() ? (turns.size() - index) % 2 == 0 : turn.speaker == speaker;
    history.push_back(replier.hear(turn.text, own));
    if (!hears && !turn.labels.empty()) history.back().emotion = turn.labels.front();
  }
  return history;
}

}  // namespace

std::vector<System> name_systems(std::span<const std::string> models, std::span<const std::string> outputs) {
  std::vector<System> systems;
  for (const std::string& model : models) systems.push_back({.source = model});
  for (const std::string& file : outputs) systems.push_back({.source = file, .is_model = false});
  const auto stem = [](const System& system) { return Path(system.source).stem().string(); };
  for (System& system : systems) {
    if (std::ranges::count(systems, system.source, &System::source) > 1) {
      throw UsageError("{} is given twice", system.source);
    }
    // These head the other columns of the saved rows.
    constexpr std::array<std::string_view, 5> kTaken{"text", "truth", "post", "emotion", "reference"};
    const bool enough =
        std::ranges::count(systems, stem(system), stem) + std::ranges::count(kTaken, stem(system)) == 1;
    system.name = enough ? stem(system) : system.source;
  }
  return systems;
}

Predictions run_classifier(const std::string& model, std::span<const std::string> texts) {
  std::vector<Classifier> workers(core_count(), Classifier({.model = model}));
  const std::vector<std::string>& labels = workers[0].labels().names();
  Predictions predictions{
      .labels = labels,
      .chosen = LabelLists(texts.size()),
      .scores = std::vector<float>(texts.size() * labels.size()),
      .kind = workers[0].multi_label() ? Predictions::Scores::independent : Predictions::Scores::exclusive};
  std::atomic<int> unsupported = 0;
  parallel_for(texts.size(), [&](std::size_t row, int worker) {
    const Classification& result = workers[worker].classify(texts[row]);
    std::ranges::copy(result.scores, predictions.scores.begin() + row * labels.size());
    predictions.chosen[row] = result.present;
    unsupported += !result.supported;
  });
  if (unsupported > 0) {
    predictions.remark = fmt::format("does not know the language of {} of the texts, and calls them neutral",
                                     unsupported.load());
  }
  return predictions;
}

Replies run_replier(const ReplierOptions& options, const TestSet& test, std::span<const std::string> emotions,
                    bool hears) {
  std::vector<Replier> repliers(core_count(), Replier(options));
  std::vector<EmotionPredictor> predictors(core_count(), EmotionPredictor(options.model));
  const LabelSet& known = repliers[0].emotions();
  const Generator& model = repliers[0].model(test.language());
  const std::size_t window = std::max(1, model.turn_window());
  const std::size_t rows = test.rows().size();
  Replies replies{.texts = std::vector<std::string>(rows),
                  .emotions = std::vector<std::string>(rows),
                  .likelihoods = std::vector<Likelihood>(rows),
                  .shuffled = std::vector<Likelihood>(rows),
                  .heard = std::vector<std::string>(rows),
                  .vocabulary_hash = hash_of(model.spec().vocabulary)};
  std::atomic<int> unknown = 0;
  parallel_for(rows, [&](std::size_t index, int worker) {
    Replier& replier = repliers[worker];
    const TestRow& row = test.rows()[index];
    const std::vector<HistoryTurn> history = history_of(test, row, replier, window, hears);
    const std::optional<int> asked = emotions[index].empty() ? std::nullopt : known.find(emotions[index]);
    unknown += !asked && !emotions[index].empty();
    const int emotion = asked ? *asked : best_label(predictors[worker](history));
    for (Reply& reply : replier.reply(history, {emotion})) replies.texts[index] = std::move(reply.text);
    replies.emotions[index] = known[emotion];
    replies.heard[index] = history.back().emotion;
    try {
      replies.likelihoods[index] = replier.likelihood(history, row.reference, emotion);
    } catch (const Error& error) {
      throw Error("{}: dialogue {}: {}", test.name(), row.record + 1, error.what());
    }
    const TestRow& other = test.rows()[(index + rows / 2) % rows];
    replies.shuffled[index] =
        replier.likelihood(history_of(test, other, replier, window, hears), row.reference, emotion);
  });
  if (unknown > 0) {
    replies.remark = fmt::format("lacks the emotion of {} of the rows, and chose one itself", unknown.load());
  }
  return replies;
}

}  // namespace mien
