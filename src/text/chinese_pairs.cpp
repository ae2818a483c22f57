#include "text/chinese_pairs.h"

#include <algorithm>
#include <cstdint>

#include "text/characters.h"

namespace mien {
namespace {

// Fibonacci hashing. Model files depend on it.
int row_of(std::uint64_t first, std::uint64_t second, std::uint64_t rows) {
  constexpr std::uint64_t kGolden = 0x9E3779B97F4A7C15;
  std::uint64_t hash = (first << 32 | second) * kGolden;
  hash = (hash ^ hash >> 32) * kGolden;
  return static_cast<int>((hash >> 32) * rows >> 32);
}

}  // namespace

ChinesePairs::ChinesePairs(const Vocabulary& vocabulary) : words_(vocabulary.size()), chinese_(words_) {
  for (int id = Vocabulary::kFirstWord; id < words_; ++id) {
    chinese_[id] = static_cast<char>(starts_with_han(vocabulary.folded_word(id)));
  }
}

bool ChinesePairs::any_in(std::span<const int> ids) const {
  return std::any_of(ids.begin(), ids.end(), [&](int id) { return chinese_[unmarked(id)]; });
}

void ChinesePairs::find(std::span<const int> ids, int rows, std::span<int> found) const {
  int before = Vocabulary::kUnknown;
  for (std::size_t index = 0; index < ids.size(); ++index) {
    const int id = unmarked(ids[index]);
    // Without a branch, which the processor could not predict.
    const int is_pair =
        (chinese_[before] | chinese_[id]) & static_cast<int>(std::min(before, id) != Vocabulary::kUnknown);
    found[index] = row_of(before, id, rows) | (is_pair - 1);
    before = id;
  }
}

}  // namespace mien
