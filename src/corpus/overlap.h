#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "corpus/reader.h"

namespace mien {

// Equal for texts that differ only in letter case, width, spaces and punctuation, on every platform.
std::uint64_t overlap_key(std::string_view text);

// The key of `first` followed by `second`.
std::uint64_t combined_key(std::uint64_t first, std::uint64_t second);

// The key of all turns in order.
std::uint64_t overlap_key(const Record& record);

// The index of that speaker's first turn. Two speakers without names take turns.
int speaker_of(const std::vector<Turn>& turns, std::size_t index);

// All that an OverlapIndex needs of a turn.
struct TurnKey {
  std::uint64_t key;
  bool by_first_speaker;
};

struct TurnRange {
  std::size_t first = 0;
  std::size_t count = 0;
};

enum class Pruned { nothing, some_turns, everything };

struct OverlapCounts {
  std::size_t removed = 0;
  std::size_t shortened = 0;
};

// What one part of a corpus holds: its single texts, and its dialogues' pairs of adjacent turns.
class OverlapIndex {
 public:
  void add(const Record& record);
  void add(std::span<const TurnKey> turns);
  // Frees a record of what the index holds. A text that recurs must go, and so must a dialogue of whose pairs
  // half or more recur. Other dialogues are cut to their longest run of turns without such a pair, so that a
  // common greeting does not cost the whole of one. The run starts with the first speaker, so that the two
  // keep their roles.
  Pruned prune(Record& record) const;
  // What prune() keeps.
  TurnRange turns_to_keep(std::span<const TurnKey> turns) const;

 private:
  std::unordered_set<std::uint64_t> keys_;
};

}  // namespace mien
