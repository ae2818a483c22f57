#include "train/teacher.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <unordered_map>
#include <utility>

#include "base/own_inputs.h"
#include "train/progress.h"

namespace mien {
namespace {

std::uint64_t key_of(std::string_view bytes) { return std::hash<std::string_view>{}(bytes); }

std::string key_of(const LoadedModel& teacher) {
  return std::to_string(key_of(teacher.file.tensor("output.weight").bytes));
}

// Scores by the hash of their text.
class ScoreCache {
 public:
  explicit ScoreCache(const LoadedModel& teacher)
      : path_(teacher.path.string() + ".scores"),
        teacher_key_(key_of(teacher)),
        labels_(teacher.spec().labels.size()) {
    if (!std::filesystem::exists(path_)) return;
    const nn::TensorFile file(path_);
    forget_input(path_);
    if (file.metadata("teacher") != teacher_key_) return;
    const std::string_view keys = file.tensor("keys").bytes;
    keys_.resize(keys.size() / sizeof(std::uint64_t));
    std::memcpy(keys_.data(), keys.data(), keys_.size() * sizeof(std::uint64_t));
    scores_ = file.floats("scores", keys_.size() * labels_);
    for (std::size_t row = 0; row < keys_.size(); ++row) rows_[keys_[row]] = row;
  }

  // True for a text that is new. Its scores must follow through append(), in the same order.
  bool reserve(std::string_view text) {
    if (!rows_.try_emplace(key_of(text), keys_.size()).second) return false;
    keys_.push_back(key_of(text));
    return true;
  }

  void append(std::span<const float> scores) {
    scores_.insert(scores_.end(), scores.begin(), scores.end());
    const std::size_t count = scores_.size() / labels_;
    nn::TensorFileWriter file;
    file.set_metadata("teacher", teacher_key_);
    file.add("keys", {reinterpret_cast<const char*>(keys_.data()), count * sizeof(std::uint64_t)});
    file.add("scores", {count, labels_}, scores_);
    file.save(path_);
  }

  std::span<const float> operator[](std::string_view text) const {
    return std::span(scores_).subspan(rows_.at(key_of(text)) * labels_, labels_);
  }

 private:
  Path path_;
  std::string teacher_key_;
  std::size_t labels_;
  std::vector<std::uint64_t> keys_;
  std::vector<float> scores_;
  std::unordered_map<std::uint64_t, std::size_t> rows_;
};

void score_new_texts(const LoadedModel& teacher, std::span<const std::string_view> texts,
                     const LearnerSettings& settings, const Team& team,
                     const std::function<void(std::span<const float>)>& keep) {
  constexpr std::size_t kTextsBetweenSaves = 20'000;
  const ClassifierModel& model = teacher.classifier();
  nn::FloatWeights weights;
  for (int index = 0; index < model.parameters().size(); ++index)
    weights.push_back(nn::as_floats(teacher.weights.matrix({index})));
  const std::unique_ptr<Learner> learner = make_learner(model.parameters(), weights, settings, team);
  const std::unique_ptr<Tokenizer> tokenizer = model.make_tokenizer();
  ProgressBar bar(fmt::format("The teacher labels {} texts", texts.size()));
  for (std::size_t done = 0; done < texts.size(); done += kTextsBetweenSaves) {
    TokenStore part;
    for (const std::string_view text :
         texts.subspan(done, std::min(kTextsBetweenSaves, texts.size() - done))) {
      part.add(*tokenizer, text, model.window());
    }
    keep(predict(model, *learner, part,
                 [&](double share) { bar.show((done + share * part.size()) / texts.size()); }));
  }
}

}  // namespace

std::vector<float> predict(const ClassifierModel& model, Learner& learner, const TokenStore& texts,
                           const std::function<void(double)>& progress) {
  const std::size_t labels = model.spec().labels.size();
  std::vector<float> scores(texts.size() * labels);
  const std::vector<std::vector<int>> batches = texts.batches_by_length();
  for (std::size_t index = 0; index < batches.size(); ++index) {
    if (!learner.team().takes(index)) continue;
    learner.begin_inference();
    nn::Backend& backend = learner.backend();
    const float* logits = backend.read(model.logits(backend, texts.batch(backend, batches[index]))).data();
    for (const int text : batches[index]) {
      const std::span<float> row = std::span(scores).subspan(text * labels, labels);
      std::copy_n(std::exchange(logits, logits + labels), labels, row.begin());
      logits_to_scores(model.spec().multi_label, row);
    }
    if (progress) progress((index + 1.0) / batches.size());
  }
  learner.team().sum(scores);
  return scores;
}

std::vector<float> teacher_scores(const LoadedModel& teacher, std::span<const std::string_view> texts,
                                  const LearnerSettings& settings, const Team& team) {
  team.require_same({{"the teacher", "one with the checksum " + key_of(teacher)}});
  std::unique_ptr<ScoreCache> cache;
  std::vector<std::size_t> missing;
  std::vector<float> scores;
  team.lead([&] {
    cache = std::make_unique<ScoreCache>(teacher);
    for (std::size_t text = 0; text < texts.size(); ++text) {
      if (cache->reserve(texts[text])) missing.push_back(text);
    }
  });
  team.share(missing);
  std::vector<std::string_view> fresh(missing.size());
  std::ranges::transform(missing, fresh.begin(), [&](std::size_t text) { return texts[text]; });
  if (!fresh.empty()) {
    score_new_texts(teacher, fresh, settings, team,
                    [&](std::span<const float> made) { team.lead([&] { cache->append(made); }); });
  }
  team.lead([&] {
    for (const std::string_view text : texts) std::ranges::copy((*cache)[text], std::back_inserter(scores));
  });
  team.share(scores);
  return scores;
}

}  // namespace mien
