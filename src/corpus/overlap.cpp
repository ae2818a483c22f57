#include "corpus/overlap.h"

#include <unicode/uchar.h>

#include <algorithm>

#include "text/unicode.h"

namespace mien {
namespace {

// SplitMix64's finaliser. std::hash would give other splits with another standard library.
std::uint64_t mixed(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

std::vector<TurnKey> keys_of(const Record& record) {
  std::vector<TurnKey> keys;
  keys.reserve(record.turns.size());
  for (const Turn& turn : record.turns)
    keys.push_back({overlap_key(turn.text), speaker_of(record.turns, keys.size()) == 0});
  return keys;
}

std::uint64_t pair_key(std::span<const TurnKey> turns, std::size_t first) {
  return combined_key(turns[first].key, turns[first + 1].key);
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

int speaker_of(const std::vector<Turn>& turns, std::size_t index) {
  if (turns[index].speaker.empty()) return index % 2;
  constexpr std::size_t kSearched = 1000;  // whoever joins later shares one number, which bounds the time
  const std::span early(turns.data(), std::min(turns.size(), kSearched));
  return std::ranges::find(early, turns[index].speaker, &Turn::speaker) - early.begin();
}

void OverlapIndex::add(const Record& record) { add(keys_of(record)); }

void OverlapIndex::add(std::span<const TurnKey> turns) {
  if (turns.size() == 1) keys_.insert(turns[0].key);
  for (std::size_t pair = 0; pair + 1 < turns.size(); ++pair) keys_.insert(pair_key(turns, pair));
}

TurnRange OverlapIndex::turns_to_keep(std::span<const TurnKey> turns) const {
  if (turns.size() == 1 && keys_.contains(turns[0].key)) return {};
  std::size_t recurring = 0;
  TurnRange longest;
  for (std::size_t pair = 0, start = 0; pair + 1 < turns.size(); ++pair) {
    const bool recurs = keys_.contains(pair_key(turns, pair));
    recurring += recurs;
    if (recurs || !turns[start].by_first_speaker) {
      start = pair + 1;
    } else if (pair + 2 - start > longest.count) {
      longest = {start, pair + 2 - start};
    }
  }
  if (recurring == 0) return {0, turns.size()};
  return 2 * recurring + 1 >= turns.size() ? TurnRange() : longest;
}

Pruned OverlapIndex::prune(Record& record) const {
  const TurnRange kept = turns_to_keep(keys_of(record));
  if (kept.count == record.turns.size()) return Pruned::nothing;
  if (kept.count == 0) return Pruned::everything;
  record.turns.erase(record.turns.begin(), record.turns.begin() + kept.first);
  record.turns.resize(kept.count);
  return Pruned::some_turns;
}

}  // namespace mien
