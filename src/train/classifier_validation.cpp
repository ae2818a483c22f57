#include "train/classifier_validation.h"

#include <algorithm>
#include <cmath>

#include "base/parallel.h"
#include "engine/classifier.h"
#include "train/teacher.h"

namespace mien {

ValidationSet::ValidationSet(const ClassifierModel& model, const LabelSchemes::Scheme& scheme,
                             LabelledTexts texts, bool multi_label)
    : model_(model), scheme_(scheme), truth_(std::move(texts.labels)), multi_label_(multi_label) {
  const std::unique_ptr<Tokenizer> tokenizer = model.make_tokenizer();
  for (const std::string_view text : texts.texts) texts_.add(*tokenizer, text, model.window());
}

Validation ValidationSet::measure(Learner& learner) const {
  const int labels = scheme_.labels.size();
  const std::vector<float> all = scores(learner);
  const std::vector<float> limits =
      multi_label_ ? choose_thresholds(truth_, all, labels) : std::vector<float>();
  Validation result;
  LabelLists predicted(size());
  for (std::size_t text = 0; text < size(); ++text) {
    const std::span<const float> row = std::span(all).subspan(text * labels, labels);
    const int best = best_label(row);
    for (int label = 0; label < labels; ++label) {
      const bool holds = std::count(truth_[text].begin(), truth_[text].end(), label) > 0;
      if (multi_label_ ? row[label] >= limits[label] : label == best) predicted[text].push_back(label);
      if (holds || model_.spec().multi_label)
        result.loss -= std::log(std::max(1e-9F, holds ? row[label] : 1 - row[label])) / size();
      if (holds && label == best) result.accuracy += 1.0 / size();
    }
  }
  result.value = score_classification(truth_, predicted, labels).macro.f1;
  return result;
}

std::vector<float> ValidationSet::thresholds(Learner& learner) const {
  return choose_thresholds(truth_, scores(learner), scheme_.labels.size());
}

std::vector<float> ValidationSet::scores(Learner& learner) const {
  const std::vector<float> own = predict(model_, learner, texts_);
  const std::size_t labels = model_.spec().labels.size();
  std::vector<float> all;
  std::vector<float> row;
  for (std::size_t text = 0; text < size(); ++text) {
    scheme_.map.apply(std::span(own).subspan(text * labels, labels), model_.spec().multi_label, row);
    all.insert(all.end(), row.begin(), row.end());
  }
  return all;
}

Validation validate_classifier(std::span<const ValidationSet> sets, Learner& learner) {
  double texts = 0;
  for (const ValidationSet& set : sets) texts += set.size();
  Validation mean{.measure = "macro-F1"};
  for (const ValidationSet& set : sets) {
    const Validation own = set.measure(learner);
    const double share = set.size() / texts;
    mean.loss += share * own.loss;
    mean.accuracy += share * own.accuracy;
    mean.value += share * own.value;
    if (sets.size() > 1) mean.values_by_source.push_back(own.value);
  }
  // A small validation set ties often, and then the loss decides.
  mean.merit = mean.value - 0.001 * mean.loss;
  return mean;
}

std::string test_classifier(const Path& model_file, const std::string& labels, const LabelledTexts& texts,
                            bool multi_label) {
  const Classifier classifier({.model = std::filesystem::absolute(model_file), .labels = labels});
  std::vector<Classifier> workers(core_count(), classifier);
  LabelLists predicted(texts.texts.size());
  parallel_for(predicted.size(), [&](std::size_t text, int worker) {
    const Classification& result = workers[worker].classify(texts.texts[text]);
    predicted[text] = multi_label ? result.present : std::vector{result.label};
  });
  return format_scores(score_classification(texts.labels, predicted, classifier.labels().size()),
                       classifier.labels().names());
}

}  // namespace mien
