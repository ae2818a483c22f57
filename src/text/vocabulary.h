#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mien {

// Numbers words. A word is found by its folded form and written in the spelling that it was added with,
// so "london" finds "London".
class Vocabulary {
 public:
  static constexpr int kUnknown = 0;
  static constexpr int kBoundary = 1;  // starts and ends a reply
  static constexpr int kFirstWord = 2;

  Vocabulary();
  // The reverse of lines().
  static Vocabulary from_lines(std::string_view lines);

  // The word's id, new or existing.
  int add(std::string_view spelling);
  // kUnknown when the word is missing.
  int find(std::string_view folded_word) const;
  // The same for a whole text, with the reads from memory overlapped.
  void find_all(std::span<const std::string_view> folded_words, std::span<int> ids) const;
  std::string_view spelling(int id) const { return slice(spellings_, spelling_ends_, id); }
  std::string_view folded_word(int id) const { return slice(keys_, key_ends_, id); }
  int size() const { return static_cast<int>(key_ends_.size()) - 1; }
  // The spellings from kFirstWord on, each ended by a line feed.
  std::string lines() const;

 private:
  static std::string_view slice(const std::string& text, const std::vector<std::uint32_t>& ends, int id) {
    return {text.data() + ends[id], ends[id + 1] - ends[id]};
  }
  std::size_t slot_of(std::uint64_t hash) const;
  void reserve(std::size_t words);

  // Flat storage and open addressing: a model's start-up builds this without one allocation per word.
  std::string spellings_;
  std::string keys_;
  std::vector<std::uint32_t> spelling_ends_{0};
  std::vector<std::uint32_t> key_ends_{0};
  // Each is a word's hash with its id in the low bits, or zero. The other 42 bits are trusted without
  // comparing letters, so a look-up reads one place in memory.
  std::vector<std::uint64_t> slots_;
};

}  // namespace mien
