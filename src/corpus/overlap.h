#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_set>

#include "corpus/reader.h"

namespace mien {

// Equal for texts that differ only in letter case, width, spaces and punctuation, on every platform.
std::uint64_t overlap_key(std::string_view text);

// The key of `first` followed by `second`.
std::uint64_t combined_key(std::uint64_t first, std::uint64_t second);

// The key of all turns in order.
std::uint64_t overlap_key(const Record& record);

enum class Pruned { nothing, some_turns, everything };

struct OverlapCounts {
  std::size_t removed = 0;
  std::size_t shortened = 0;
};

// What one part of a corpus holds: its single texts, and its dialogues' pairs of adjacent turns.
class OverlapIndex {
 public:
  void add(const Record& record);
  // Frees a record of what the index holds. A text that recurs must go, and so must a dialogue of whose pairs
  // half or more recur. Other dialogues are cut to their longest run of turns without such a pair, so that a
  // common greeting does not cost the whole of one.
  Pruned prune(Record& record) const;

 private:
  std::unordered_set<std::uint64_t> keys_;
};

}  // namespace mien
