#pragma once

#include <optional>
#include <span>
#include <vector>

#include "eval/bootstrap.h"
#include "eval/classification.h"
#include "eval/svg.h"

namespace mien {

// Accuracy and the averages of precision, recall and F1.
Scorer f1_scorer(const LabelLists& truth, const LabelLists& predicted, int label_count,
                 std::optional<int> neutral);

// Counts as [true, predicted], with one more row and column, for "no label", than there are labels. Where a
// text has several labels, each missed one is counted against each one that was predicted wrongly.
std::vector<double> confusion_matrix(const LabelLists& truth, const LabelLists& predicted, int label_count);

// A classifier's best label for one text.
struct Guess {
  float confidence = 0;  // from 0 to 1
  bool right = false;
};

// Expected calibration error (Guo et al., 2017), over 15 bins of equal width.
Scorer calibration_scorer(std::span<const Guess> guesses);
// Mean confidence and accuracy in each bin that has enough guesses to tell.
std::vector<Point> calibration_curve(std::span<const Guess> guesses);

// The mean of Pearson's r over those of `labels` whose intensity varies. Both tables are [texts,
// label_count].
Scorer correlation_scorer(std::span<const float> intensities, std::span<const float> scores, int label_count,
                          std::span<const int> labels);

}  // namespace mien
