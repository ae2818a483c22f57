#pragma once

#include <span>
#include <vector>

namespace mien {

// The labels of each text, as indices. A single-label task has exactly one a text.
using LabelLists = std::vector<std::vector<int>>;

struct PrecisionRecall {
  double precision = 0;
  double recall = 0;
  double f1 = 0;
  int support = 0;  // texts that truly have the label
};

struct ClassificationScores {
  std::vector<PrecisionRecall> per_label;
  PrecisionRecall micro, macro, weighted;
  double accuracy = 0;  // share of texts whose labels are all right
};

ClassificationScores score_classification(const LabelLists& truth, const LabelLists& predicted,
                                          int label_count);

// For each label, the score threshold with the best F1. `scores` is [texts, label_count].
std::vector<float> choose_thresholds(const LabelLists& truth, std::span<const float> scores, int label_count);

}  // namespace mien
