#include "text/vocabulary.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "base/error.h"
#include "text/unicode.h"

namespace mien {

namespace {

constexpr int kIdBits = 22;
constexpr std::uint64_t kIdMask = (1 << kIdBits) - 1;

[[gnu::always_inline]] inline std::uint64_t hash_of(std::string_view key) {
  return XXH3_64bits(key.data(), key.size()) & ~kIdMask;
}

}  // namespace

Vocabulary::Vocabulary() : slots_(64) {
  // The splitter never yields these, since it cuts at "<".
  add("<unknown>");
  add("<boundary>");
}

Vocabulary Vocabulary::from_lines(std::string_view lines) {
  require_utf8(lines);
  Vocabulary vocabulary;
  vocabulary.reserve(std::count(lines.begin(), lines.end(), '\n') + kFirstWord);
  while (!lines.empty()) {
    const std::string_view word = lines.substr(0, lines.find('\n'));
    const int expected = vocabulary.size();
    if (word.empty() || vocabulary.add(word) != expected) {
      throw Error("word {} of the vocabulary is empty or a repeat", expected);
    }
    lines.remove_prefix(std::min(lines.size(), word.size() + 1));
  }
  return vocabulary;
}

int Vocabulary::add(std::string_view spelling) {
  reserve(key_ends_.size());
  append_folded(spelling, keys_);
  const std::uint64_t hash = hash_of(std::string_view(keys_).substr(key_ends_.back()));
  std::uint64_t& slot = slots_[slot_of(hash)];
  if (slot != 0) {
    keys_.resize(key_ends_.back());
  } else {
    slot = hash | size();
    spellings_ += spelling;
    spelling_ends_.push_back(spellings_.size());
    key_ends_.push_back(keys_.size());
  }
  return static_cast<int>(slot & kIdMask);
}

int Vocabulary::find(std::string_view folded_word) const {
  return static_cast<int>(slots_[slot_of(hash_of(folded_word))] & kIdMask);
}

void Vocabulary::find_all(std::span<const std::string_view> folded_words, std::span<int> ids) const {
  std::array<std::uint64_t, 64> hashes;
  for (std::size_t first = 0; first < ids.size(); first += hashes.size()) {
    const std::size_t count = std::min(hashes.size(), ids.size() - first);
    for (std::size_t index = 0; index < count; ++index) {
      hashes[index] = hash_of(folded_words[first + index]);
      __builtin_prefetch(&slots_[(hashes[index] >> kIdBits) & (slots_.size() - 1)]);
    }
    for (std::size_t index = 0; index < count; ++index)
      ids[first + index] = static_cast<int>(slots_[slot_of(hashes[index])] & kIdMask);
  }
}

std::string Vocabulary::lines() const {
  std::string lines;
  for (int id = kFirstWord; id < size(); ++id) lines.append(spelling(id)) += '\n';
  return lines;
}

std::size_t Vocabulary::slot_of(std::uint64_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = (hash >> kIdBits) & mask;
  while (slots_[slot] != 0 && (slots_[slot] & ~kIdMask) != hash) slot = (slot + 1) & mask;
  return slot;
}

void Vocabulary::reserve(std::size_t words) {
  if (words > kIdMask) throw Error("a vocabulary may have {} words at most", kIdMask);
  if (words * 2 <= slots_.size()) return;
  for (const std::uint64_t entry :
       std::exchange(slots_, std::vector<std::uint64_t>(std::bit_ceil(words * 2)))) {
    if (entry != 0) slots_[slot_of(entry & ~kIdMask)] = entry;
  }
}

}  // namespace mien
