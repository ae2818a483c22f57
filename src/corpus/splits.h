#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "corpus/overlap.h"
#include "corpus/reader.h"

namespace mien {

enum Part : std::uint8_t { kTrain, kValidation, kTest };
constexpr std::array<std::string_view, 3> kPartNames = {"train", "validation", "test"};

// The relative size of each Part.
using SplitRatios = std::array<double, 3>;

// "8:1:1", or two numbers for train and test alone: "4:1" or "4v1". Throws a UsageError on anything else.
SplitRatios parse_ratios(std::string_view text);

// Deals records to the parts, keeping 24 bytes of each. Copies of a record go to one part. Single texts are
// dealt label by label, and a label with enough texts is in every part. The order of records does not matter.
class SplitPlanner {
 public:
  explicit SplitPlanner(std::uint64_t seed) : seed_(seed) {}
  void add(const Record& record);
  // The same from a record's overlap_key(), with its labels if it is a single text.
  void add(std::uint64_t key, std::span<const std::string> labels);
  // The part of each record, in the order added.
  std::vector<Part> deal(const SplitRatios& ratios) &&;

 private:
  struct Card {
    std::uint64_t label;  // zero for dialogues and unlabelled texts
    std::uint64_t draw;   // random, but equal for copies
    std::size_t index;
  };
  std::uint64_t seed_;
  std::vector<Card> cards_;
};

struct Splits {
  std::vector<Record> train;
  std::vector<Record> validation;
  std::vector<Record> test;
};

// Deals the records with a SplitPlanner. Dialogues may still share turns: an OverlapIndex prunes those.
Splits split_records(std::vector<Record> records, const SplitRatios& ratios, std::uint64_t seed);

}  // namespace mien
