#include "eval/measures/ngrams.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "eval/tally.h"

namespace mien {
namespace {

constexpr int kMaxOrder = 4;
using Ngram = std::array<int, kMaxOrder>;

std::vector<Ngram> sorted_ngrams(const TokenIds& tokens, int order) {
  std::vector<Ngram> ngrams(std::max<std::ptrdiff_t>(0, std::ssize(tokens) - order + 1));
  for (std::size_t start = 0; start < ngrams.size(); ++start) {
    std::copy_n(tokens.begin() + start, order, ngrams[start].begin());
  }
  std::ranges::sort(ngrams);
  return ngrams;
}

// BLEU's counters: kNgrams + n counts the replies' n-grams, and kMatches + n those found in the reference.
enum { kReferenceLength, kNgrams = 0, kMatches = kMaxOrder, kBleuCounters = 2 * kMaxOrder + 1 };

double bleu(std::span<const double> totals, int max_order) {
  if (totals[kMatches + 1] == 0 || totals[kNgrams + max_order] == 0) return 0;
  double log_precisions = 0;
  double stand_in = 1;  // for a count of no matches; it halves each time
  for (int order = 1; order <= max_order; ++order) {
    const double matches = totals[kMatches + order];
    if (matches == 0) stand_in /= 2;
    log_precisions += std::log((matches == 0 ? stand_in : matches) / totals[kNgrams + order]);
  }
  const double log_brevity_penalty = std::min(0.0, 1 - totals[kReferenceLength] / totals[kNgrams + 1]);
  return 100 * std::exp(log_brevity_penalty + log_precisions / max_order);
}

}  // namespace

Scorer bleu_scorer(std::span<const TokenIds> replies, std::span<const TokenIds> references) {
  Tally tally(kBleuCounters);
  for (std::size_t row = 0; row < replies.size(); ++row) {
    tally.add(kReferenceLength, references[row].size());
    for (int order = 1; order <= kMaxOrder; ++order) {
      const std::vector<Ngram> ngrams = sorted_ngrams(replies[row], order);
      std::vector<Ngram> matches;
      std::ranges::set_intersection(ngrams, sorted_ngrams(references[row], order),
                                    std::back_inserter(matches));
      tally.add(kNgrams + order, ngrams.size());
      tally.add(kMatches + order, matches.size());
    }
    tally.end_row();
  }
  const auto measure = [](const char* key, const char* title) {
    return Measure{.key = key, .title = title, .decimals = 2};
  };
  return {{measure("bleu", "BLEU"), measure("bleu_1", "BLEU-1"), measure("bleu_2", "BLEU-2")},
          [tally = std::move(tally)](std::span<const int> times) {
            const std::vector<double> totals = tally.totals(times);
            return std::vector{bleu(totals, kMaxOrder), bleu(totals, 1), bleu(totals, 2)};
          }};
}

// A resample repeats rows, and counting its different n-grams afresh would give far less than any real test
// set. So the n-grams that several rows share count once whatever is drawn, and a row brings the ones that
// only it has each time that it is drawn: what the count would lose without it, as in the jackknife.
Scorer distinct_scorer(std::span<const TokenIds> replies, int order) {
  std::vector<std::pair<Ngram, int>> uses;  // each with its row
  std::vector<std::size_t> all(replies.size()), own(replies.size());
  for (int row = 0; row < std::ssize(replies); ++row) {
    const std::vector<Ngram> ngrams = sorted_ngrams(replies[row], order);
    all[row] = ngrams.size();
    for (const Ngram& ngram : ngrams) uses.emplace_back(ngram, row);
  }
  std::ranges::sort(uses);
  double shared = 0;
  for (auto first = uses.begin(); first != uses.end();) {
    const auto end =
        std::find_if(first, uses.end(), [&](const auto& use) { return use.first != first->first; });
    if (first->second == std::prev(end)->second) {
      ++own[first->second];
    } else {
      ++shared;
    }
    first = end;
  }

  enum { kOwn, kAll, kCounters };
  Tally tally(kCounters);
  for (std::size_t row = 0; row < replies.size(); ++row) {
    tally.add(kOwn, own[row]);
    tally.add(kAll, all[row]);
    tally.end_row();
  }
  return {
      {{.key = fmt::format("distinct_{}", order), .title = fmt::format("Distinct-{}", order), .decimals = 4}},
      [tally = std::move(tally), shared](std::span<const int> times) {
        const std::vector<double> totals = tally.totals(times);
        return std::vector{std::min(1.0, ratio(shared + totals[kOwn], totals[kAll]))};
      }};
}

}  // namespace mien
