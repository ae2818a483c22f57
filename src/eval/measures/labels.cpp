#include "eval/measures/labels.h"

#include <algorithm>
#include <cmath>

namespace mien {
namespace {

double micro_f1_without(int left_out, const ClassificationScores& scores) {
  double hits = 0, true_or_predicted = 0;
  for (int label = 0; label < std::ssize(scores.per_label); ++label) {
    if (label == left_out) continue;
    const PrecisionRecall& one = scores.per_label[label];
    hits += one.recall * one.support;
    true_or_predicted += one.support + one.predicted;
  }
  return ratio(2 * hits, true_or_predicted);
}

constexpr int kBins = 15;
enum { kGuesses, kConfidence, kRight, kPerBin };

Tally tally_guesses(std::span<const Guess> guesses) {
  Tally tally(kBins * kPerBin);
  for (const Guess& guess : guesses) {
    const int bin = std::clamp(static_cast<int>(std::ceil(guess.confidence * kBins)) - 1, 0, kBins - 1);
    tally.add(bin * kPerBin + kGuesses);
    tally.add(bin * kPerBin + kConfidence, guess.confidence);
    if (guess.right) tally.add(bin * kPerBin + kRight);
    tally.end_row();
  }
  return tally;
}

// x is the intensity and y the score.
enum { kX, kY, kXX, kYY, kXY, kPerLabel };

// Empty when the intensity is constant. A constant score predicts nothing, and gives 0.
std::optional<double> pearson(std::span<const double> sums, double count) {
  const auto spread = [&](int sum, int squares) {
    constexpr double kRoundingError = 1e-10;
    const double value = sums[squares] - sums[sum] * sums[sum] / count;
    return value > kRoundingError * sums[squares] ? std::sqrt(value) : 0;
  };
  if (spread(kX, kXX) == 0) return std::nullopt;
  return ratio(sums[kXY] - sums[kX] * sums[kY] / count, spread(kX, kXX) * spread(kY, kYY));
}

}  // namespace

Scorer f1_scorer(const LabelLists& truth, const LabelLists& predicted, int label_count,
                 std::optional<int> neutral) {
  const auto detail = [](const char* key, const char* title) {
    return Measure{.key = key, .title = title, .detail = true};
  };
  return {{{"accuracy", "Accuracy"},
           {"macro_f1", "Macro-F1"},
           {"micro_f1", "Micro-F1"},
           {"weighted_f1", "Weighted F1"},
           {"macro_precision", "Macro precision"},
           {"macro_recall", "Macro recall"},
           detail("micro_precision", "Micro precision"),
           detail("micro_recall", "Micro recall"),
           detail("weighted_precision", "Weighted precision"),
           detail("weighted_recall", "Weighted recall"),
           detail("harmonic_macro_f1", "Harmonic macro-F1"),
           detail("micro_f1_without_neutral", "Micro-F1 without neutral")},
          [tally = tally_classification(truth, predicted, label_count), neutral](std::span<const int> times) {
            const ClassificationScores scores = score_classification(tally.totals(times));
            return std::vector{scores.accuracy,
                               scores.macro.f1,
                               scores.micro.f1,
                               scores.weighted.f1,
                               scores.macro.precision,
                               scores.macro.recall,
                               scores.micro.precision,
                               scores.micro.recall,
                               scores.weighted.precision,
                               scores.weighted.recall,
                               harmonic_mean(scores.macro.precision, scores.macro.recall),
                               neutral ? micro_f1_without(*neutral, scores) : std::nan("")};
          }};
}

std::vector<double> confusion_matrix(const LabelLists& truth, const LabelLists& predicted, int label_count) {
  const int side = label_count + 1;
  std::vector<double> counts(side * side);
  for (std::size_t text = 0; text < truth.size(); ++text) {
    std::vector<int> missed, wrong = predicted[text];
    for (const int label : truth[text]) {
      if (std::erase(wrong, label)) {
        ++counts[label * side + label];
      } else {
        missed.push_back(label);
      }
    }
    if (missed.empty() && wrong.empty()) continue;
    if (missed.empty()) missed.push_back(label_count);
    if (wrong.empty()) wrong.push_back(label_count);
    for (const int row : missed) {
      for (const int column : wrong) ++counts[row * side + column];
    }
  }
  return counts;
}

Scorer calibration_scorer(std::span<const Guess> guesses) {
  return {{{"calibration_error", "Calibration error", Measure::Better::lower}},
          [tally = tally_guesses(guesses)](std::span<const int> times) {
            const std::vector<double> totals = tally.totals(times);
            double gap = 0, count = 0;
            for (int bin = 0; bin < kBins; ++bin) {
              gap += std::abs(totals[bin * kPerBin + kRight] - totals[bin * kPerBin + kConfidence]);
              count += totals[bin * kPerBin + kGuesses];
            }
            return std::vector{gap / count};
          }};
}

std::vector<Point> calibration_curve(std::span<const Guess> guesses) {
  constexpr double kFewestGuesses = 10;
  const std::vector<double> totals = tally_guesses(guesses).totals();
  std::vector<Point> curve;
  for (int bin = 0; bin < kBins; ++bin) {
    const double* sums = &totals[bin * kPerBin];
    if (sums[kGuesses] < kFewestGuesses) continue;
    curve.push_back({sums[kConfidence] / sums[kGuesses], sums[kRight] / sums[kGuesses]});
  }
  return curve;
}

Scorer correlation_scorer(std::span<const float> intensities, std::span<const float> scores, int label_count,
                          std::span<const int> labels) {
  const int texts_counter = labels.size() * kPerLabel;
  Tally tally(texts_counter + 1);
  for (std::size_t row = 0; row < scores.size(); row += label_count) {
    for (int index = 0; index < std::ssize(labels); ++index) {
      const double x = intensities[row + labels[index]], y = scores[row + labels[index]];
      int counter = index * kPerLabel;
      for (const double amount : {x, y, x * x, y * y, x * y}) {
        if (amount != 0) tally.add(counter, amount);
        ++counter;
      }
    }
    tally.add(texts_counter);
    tally.end_row();
  }
  return {{{"pearson", "Pearson r"}}, [tally = std::move(tally), texts_counter](std::span<const int> times) {
            const std::vector<double> totals = tally.totals(times);
            double sum = 0, count = 0;
            for (int first = 0; first < texts_counter; first += kPerLabel) {
              const std::optional<double> r =
                  pearson(std::span(totals).subspan(first), totals[texts_counter]);
              sum += r.value_or(0);
              count += r.has_value();
            }
            return std::vector{sum / count};
          }};
}

}  // namespace mien
