#include "corpus/splits.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "base/error.h"
#include "base/numbers.h"
#include "text/unicode.h"

namespace mien {
namespace {

// Shares out one label's texts after another's. What rounding gives or takes is carried to the next label,
// so that many rare labels still add up to the ratios.
class Apportioner {
 public:
  explicit Apportioner(const SplitRatios& ratios)
      : ratios_(ratios), sum_(std::accumulate(ratios.begin(), ratios.end(), 0.0)) {}

  std::array<std::size_t, 3> share(std::size_t count) {
    std::array<std::size_t, 3> sizes{};
    std::array<double, 3> due{};
    std::size_t left = count;
    for (const Part part : {kTrain, kTest, kValidation}) {  // who gets one when there are too few for all
      due[part] = count * (ratios_[part] / sum_);
      sizes[part] = ratios_[part] > 0 && left > 0;
      left -= sizes[part];
    }
    const auto owed = [&](Part part) {
      return ratios_[part] > 0 ? due[part] + carried_[part] - sizes[part] : -HUGE_VAL;
    };
    for (; left > 0; --left) {
      ++sizes[std::max({kTrain, kTest, kValidation}, [&](Part a, Part b) { return owed(a) < owed(b); })];
    }
    for (const Part part : {kTrain, kTest, kValidation}) {
      carried_[part] = std::clamp(owed(part), -0.5, 0.5);  // more would skew the next label
    }
    return sizes;
  }

 private:
  SplitRatios ratios_;
  double sum_;
  std::array<double, 3> carried_{};
};

}  // namespace

SplitRatios parse_ratios(std::string_view text) {
  std::vector<double> numbers;
  bool valid = true;
  for (std::size_t start = 0; valid && start <= text.size();) {
    const std::size_t end = std::min(text.find_first_of(":vV/,", start), text.size());
    const std::string_view field = trimmed(text.substr(start, end - start));
    const double number = numbers.emplace_back(whole_text_as<double>(field).value_or(-1));
    valid = number >= 0 && number < 1e12;
    start = end + 1;
  }
  if (numbers.size() == 2) numbers.insert(numbers.begin() + kValidation, 0);
  if (!valid || numbers.size() != 3 || numbers[kTrain] == 0) {
    throw UsageError(
        "\"{}\" is not a ratio: write train:validation:test, as in 8:1:1, or train:test, as in 4v1", text);
  }
  return {numbers[kTrain], numbers[kValidation], numbers[kTest]};
}

void SplitPlanner::add(const Record& record) {
  add(overlap_key(record),
      record.turns.size() == 1 ? record.turns[0].labels : std::span<const std::string>());
}

void SplitPlanner::add(std::uint64_t key, std::span<const std::string> labels) {
  std::uint64_t label = 0;
  if (!labels.empty()) {  // byte by byte, since overlap_key() would make one label of "-1" and "1"
    for (const unsigned char byte : labels[0]) label = combined_key(label, byte);
  }
  cards_.push_back({label, combined_key(seed_, key), cards_.size()});
}

std::vector<Part> SplitPlanner::deal(const SplitRatios& ratios) && {
  // Copies that disagree about their label must still stay together.
  std::sort(cards_.begin(), cards_.end(), [](const Card& a, const Card& b) {
    return std::tie(a.draw, a.label) < std::tie(b.draw, b.label);
  });
  for (std::size_t card = 1; card < cards_.size(); ++card) {
    if (cards_[card].draw == cards_[card - 1].draw) cards_[card].label = cards_[card - 1].label;
  }
  std::stable_sort(cards_.begin(), cards_.end(),
                   [](const Card& a, const Card& b) { return a.label < b.label; });

  std::vector<Part> parts(cards_.size());
  Apportioner apportioner(ratios);
  for (auto first = cards_.begin(); first != cards_.end();) {
    const auto last =
        std::find_if(first, cards_.end(), [&](const Card& card) { return card.label != first->label; });
    const auto is_copy = [&](auto card) { return card != first && card->draw == card[-1].draw; };
    std::size_t distinct = 0;
    for (auto card = first; card != last; ++card) distinct += !is_copy(card);
    std::array<std::size_t, 3> places = apportioner.share(distinct);
    int part = kTrain;
    for (auto card = first; card != last; ++card) {
      if (!is_copy(card)) {
        while (places[part] == 0) ++part;
        --places[part];
      }
      parts[card->index] = static_cast<Part>(part);
    }
    first = last;
  }
  return parts;
}

Splits split_records(std::vector<Record> records, const SplitRatios& ratios, std::uint64_t seed) {
  SplitPlanner planner(seed);
  for (const Record& record : records) planner.add(record);
  const std::vector<Part> parts = std::move(planner).deal(ratios);
  Splits splits;
  const std::array homes = {&splits.train, &splits.validation, &splits.test};
  for (std::size_t index = 0; index < records.size(); ++index) {
    homes[parts[index]]->push_back(std::move(records[index]));
  }
  return splits;
}

}  // namespace mien
