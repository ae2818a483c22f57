#include "corpus/overlap.h"

#include <unicode/uchar.h>

#include "text/unicode.h"

namespace mien {
namespace {

// SplitMix64's finaliser. std::hash would give other splits with another standard library.
std::uint64_t mixed(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

// One key for a single text; for a dialogue, one for each pair of adjacent turns.
std::vector<std::uint64_t> keys_of(const Record& record) {
  std::vector<std::uint64_t> keys;
  keys.reserve(record.turns.size());
  for (const Turn& turn : record.turns) keys.push_back(overlap_key(turn.text));
  if (keys.size() < 2) return keys;
  for (std::size_t pair = 0; pair + 1 < keys.size(); ++pair)
    keys[pair] = combined_key(keys[pair], keys[pair + 1]);
  keys.pop_back();
  return keys;
}

}  // namespace

std::uint64_t combined_key(std::uint64_t first, std::uint64_t second) {
  return mixed(mixed(first + 0x9E3779B97F4A7C15) ^ second);
}

std::uint64_t overlap_key(std::string_view text) {
  constexpr std::uint32_t kContent = U_GC_L_MASK | U_GC_M_MASK | U_GC_N_MASK | U_GC_SO_MASK;  // So: emoji
  const std::string normal = folded(text);
  std::uint64_t key = 0;
  for (std::size_t offset = 0; offset < normal.size();) {
    const char32_t code_point = next_code_point(normal, offset);
    if (U_GET_GC_MASK(code_point) & kContent) key = mixed(key + code_point);
  }
  return key;
}

std::uint64_t overlap_key(const Record& record) {
  std::uint64_t key = 0;
  for (const Turn& turn : record.turns) key = combined_key(key, overlap_key(turn.text));
  return key;
}

void OverlapIndex::add(const Record& record) {
  for (const std::uint64_t key : keys_of(record)) keys_.insert(key);
}

Pruned OverlapIndex::prune(Record& record) const {
  const std::vector<std::uint64_t> keys = keys_of(record);
  std::size_t recurring = 0;
  std::size_t longest = 0;  // in pairs
  std::size_t longest_start = 0;
  for (std::size_t pair = 0, start = 0; pair < keys.size(); ++pair) {
    if (keys_.contains(keys[pair])) {
      ++recurring;
      start = pair + 1;
    } else if (pair + 1 - start > longest) {
      longest = pair + 1 - start;
      longest_start = start;
    }
  }
  if (recurring == 0) return Pruned::nothing;
  if (2 * recurring >= keys.size()) return Pruned::everything;
  record.turns.erase(record.turns.begin(), record.turns.begin() + longest_start);
  record.turns.resize(longest + 1);
  return Pruned::some_turns;
}

}  // namespace mien
