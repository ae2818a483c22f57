#include "eval/classification.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "eval/text_table.h"

namespace mien {
namespace {

// The tally's counters: these two, then three for each label.
enum { kTexts, kAllRight, kFirstLabel };
enum { kTrue, kPredicted, kHits, kPerLabel };

int counter(int label, int which) { return kFirstLabel + label * kPerLabel + which; }

bool holds(const std::vector<int>& labels, int label) {
  return std::ranges::find(labels, label) != labels.end();
}

PrecisionRecall from_counts(double hits, double predicted, double support) {
  return {ratio(hits, predicted), ratio(hits, support), ratio(2 * hits, predicted + support),
          static_cast<int>(support), static_cast<int>(predicted)};
}

PrecisionRecall weighted_mean(const std::vector<PrecisionRecall>& labels,
                              const std::vector<double>& weights) {
  const double total = std::reduce(weights.begin(), weights.end());
  PrecisionRecall mean;
  for (std::size_t label = 0; label < labels.size(); ++label) {
    const double share = ratio(weights[label], total);
    mean.precision += share * labels[label].precision;
    mean.recall += share * labels[label].recall;
    mean.f1 += share * labels[label].f1;
    mean.support += labels[label].support;
    mean.predicted += labels[label].predicted;
  }
  return mean;
}

struct ScoredText {
  float score;
  bool has_label;
};

float best_threshold(std::vector<ScoredText>& texts) {
  const auto support = std::ranges::count(texts, true, &ScoredText::has_label);
  float threshold = 0.5F;
  if (support == 0) return threshold;
  std::ranges::sort(texts, std::greater(), &ScoredText::score);
  double best_f1 = 0;
  int hits = 0;
  for (std::size_t taken = 1; taken <= texts.size(); ++taken) {
    hits += texts[taken - 1].has_label;
    const float lowest_taken = texts[taken - 1].score;
    const float highest_left = taken < texts.size() ? texts[taken].score : 0;
    if (taken < texts.size() && lowest_taken == highest_left) continue;
    const double f1 = from_counts(hits, taken, support).f1;
    if (f1 <= best_f1) continue;
    best_f1 = f1;
    // Neighbouring floats have nothing between them, and a score that reaches the threshold counts.
    threshold = std::midpoint(lowest_taken, highest_left);
    if (threshold <= highest_left) threshold = lowest_taken;
  }
  return threshold;
}

}  // namespace

Tally tally_classification(const LabelLists& truth, const LabelLists& predicted, int label_count) {
  Tally tally(counter(label_count, 0));
  for (std::size_t text = 0; text < truth.size(); ++text) {
    std::size_t hits = 0;
    for (const int label : truth[text]) tally.add(counter(label, kTrue));
    for (const int label : predicted[text]) {
      tally.add(counter(label, kPredicted));
      if (!holds(truth[text], label)) continue;
      tally.add(counter(label, kHits));
      ++hits;
    }
    tally.add(kTexts);
    if (hits == truth[text].size() && hits == predicted[text].size()) tally.add(kAllRight);
    tally.end_row();
  }
  return tally;
}

ClassificationScores score_classification(std::span<const double> totals) {
  ClassificationScores scores;
  std::vector<double> supports, occurs;
  double all_hits = 0, all_predicted = 0, all_true = 0;
  for (int label = 0; counter(label, 0) < std::ssize(totals); ++label) {
    const double hits = totals[counter(label, kHits)];
    const double predicted = totals[counter(label, kPredicted)];
    const double support = totals[counter(label, kTrue)];
    scores.per_label.push_back(from_counts(hits, predicted, support));
    supports.push_back(support);
    occurs.push_back(support + predicted > 0);
    all_hits += hits;
    all_predicted += predicted;
    all_true += support;
  }
  scores.micro = from_counts(all_hits, all_predicted, all_true);
  scores.macro = weighted_mean(scores.per_label, occurs);
  scores.weighted = weighted_mean(scores.per_label, supports);
  scores.accuracy = ratio(totals[kAllRight], totals[kTexts]);
  return scores;
}

ClassificationScores score_classification(const LabelLists& truth, const LabelLists& predicted,
                                          int label_count) {
  return score_classification(tally_classification(truth, predicted, label_count).totals());
}

double harmonic_mean(double precision, double recall) {
  return ratio(2 * precision * recall, precision + recall);
}

std::vector<float> choose_thresholds(const LabelLists& truth, std::span<const float> scores,
                                     int label_count) {
  std::vector<float> thresholds;
  std::vector<ScoredText> texts(truth.size());
  for (int label = 0; label < label_count; ++label) {
    for (std::size_t text = 0; text < truth.size(); ++text) {
      texts[text] = {scores[text * label_count + label], holds(truth[text], label)};
    }
    thresholds.push_back(best_threshold(texts));
  }
  return thresholds;
}

std::string format_scores(const ClassificationScores& scores, std::span<const std::string> label_names) {
  const auto share = [](double value) { return fmt::format("{:.3f}", value); };
  TableRows rows{{"", "precision", "recall", "F1", "support"}};
  const auto add = [&](const std::string& name, const PrecisionRecall& row) {
    rows.push_back(
        {name, share(row.precision), share(row.recall), share(row.f1), std::to_string(row.support)});
  };
  for (std::size_t label = 0; label < scores.per_label.size(); ++label) {
    add(label_names[label], scores.per_label[label]);
  }
  rows.emplace_back();
  add("micro", scores.micro);
  add("macro", scores.macro);
  add("weighted", scores.weighted);
  rows.push_back({"accuracy", "", "", share(scores.accuracy)});
  return format_table(rows);
}

}  // namespace mien
