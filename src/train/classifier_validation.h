#pragma once

#include <vector>

#include "train/labelled_texts.h"
#include "train/task.h"

namespace mien {

// One source's validation texts, measured in that source's labels.
class ValidationSet {
 public:
  // `multi_label` takes every label past its best threshold, and not only the best label.
  ValidationSet(const ClassifierModel& model, const LabelSchemes::Scheme& scheme, LabelledTexts texts,
                bool multi_label);

  std::size_t size() const { return truth_.size(); }
  bool has_models_labels() const { return scheme_.first_group == 0; }
  Validation measure(Learner& learner) const;
  std::vector<float> thresholds(Learner& learner) const;

 private:
  // [texts, the scheme's labels]
  std::vector<float> scores(Learner& learner) const;

  const ClassifierModel& model_;
  LabelSchemes::Scheme scheme_;
  LabelLists truth_;
  TokenStore texts_;
  bool multi_label_;
};

// The mean over the sets, each counting by its size.
Validation validate_classifier(std::span<const ValidationSet> sets, Learner& learner);

// A table of a saved classifier's scores. `labels` is a label set's name or file, or empty for the model's
// own.
std::string test_classifier(const Path& model_file, const std::string& labels, const LabelledTexts& texts,
                            bool multi_label);

}  // namespace mien
