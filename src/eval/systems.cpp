#include "eval/systems.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "base/error.h"
#include "base/parallel.h"

namespace mien {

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
    predictions.chosen[row] = workers[worker].labels_present(result);
    unsupported += !result.supported;
  });
  if (unsupported > 0) {
    predictions.remark = fmt::format("does not know the language of {} of the texts, and calls them neutral",
                                     unsupported.load());
  }
  return predictions;
}

Replies run_replier(const ReplierOptions& options, const TestSet& test,
                    std::span<const std::string> emotions) {
  std::vector<Replier> workers(core_count(), Replier(options));
  const LabelSet& known = workers[0].emotions();
  const std::size_t rows = test.rows().size();
  Replies replies{.texts = std::vector<std::string>(rows),
                  .emotions = std::vector<std::string>(rows),
                  .likelihoods = std::vector<Likelihood>(rows),
                  .vocabulary_hash = workers[0].vocabulary_hash()};
  std::atomic<int> unknown = 0;
  parallel_for(rows, [&](std::size_t index, int worker) {
    const TestRow& row = test.rows()[index];
    const std::optional<int> asked = emotions[index].empty() ? std::nullopt : known.find(emotions[index]);
    unknown += !asked && !emotions[index].empty();
    const Reply reply = workers[worker].reply(row.text, asked).at(0);
    replies.texts[index] = reply.text;
    replies.emotions[index] = reply.emotion;
    replies.likelihoods[index] =
        workers[worker].likelihood(row.text, row.reference, known.require(reply.emotion));
  });
  if (unknown > 0) {
    replies.remark = fmt::format("lacks the emotion of {} of the rows, and chose one itself", unknown.load());
  }
  return replies;
}

}  // namespace mien
