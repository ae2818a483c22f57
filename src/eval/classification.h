#pragma once

#include <span>
#include <string>
#include <vector>

#include "eval/tally.h"

namespace mien {

// The labels of each text, as indices, none twice. A single-label task has exactly one a text.
using LabelLists = std::vector<std::vector<int>>;

// A ratio with nothing to divide by is 0.
struct PrecisionRecall {
  double precision = 0;
  double recall = 0;
  double f1 = 0;
  int support = 0;    // texts that truly have the label
  int predicted = 0;  // texts that were given it
};

struct ClassificationScores {
  std::vector<PrecisionRecall> per_label;
  // As in scikit-learn, `macro` is the mean over the labels that are true or predicted at least once.
  PrecisionRecall micro, macro, weighted;
  double accuracy = 0;  // share of texts whose labels are all right
};

ClassificationScores score_classification(const LabelLists& truth, const LabelLists& predicted,
                                          int label_count);

// The same in two steps, so that the rows can be resampled in between.
Tally tally_classification(const LabelLists& truth, const LabelLists& predicted, int label_count);
ClassificationScores score_classification(std::span<const double> totals);

// The harmonic mean of precision and recall; 0 when both are.
double harmonic_mean(double precision, double recall);

// For each label, the score threshold with the best F1, halfway between two scores. It is 0.5 for a label
// that no text has. `scores` is [texts, label_count].
std::vector<float> choose_thresholds(const LabelLists& truth, std::span<const float> scores, int label_count);

// A table with a line for each label, the three averages and the accuracy.
std::string format_scores(const ClassificationScores& scores, std::span<const std::string> label_names);

}  // namespace mien
