#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mien {

// The unit of Chinese text: single characters, or the words of ICU's dictionary.
enum class ChineseUnit { characters, words };

// Cuts text into words, numbers and single marks. "Don’t" is one word and "3.5" one number. Spaces between
// Chinese characters mean nothing, so segmented text gives the same words as plain text.
// One splitter serves one thread, and does not allocate once it is warm.
class WordSplitter {
 public:
  explicit WordSplitter(ChineseUnit unit = ChineseUnit::words);
  WordSplitter(WordSplitter&&) noexcept;
  WordSplitter& operator=(WordSplitter&&) noexcept;
  ~WordSplitter();

  // The folded words (see text/unicode.h). They are valid until the next call.
  std::span<const std::string_view> split(std::string_view text);
  // The same without folding, to learn how words are capitalised.
  std::span<const std::string_view> split_as_written(std::string_view text);

 private:
  class Dictionary;
  std::span<const std::string_view> split_buffer();
  void add_chinese(std::string_view run);

  ChineseUnit unit_;
  std::unique_ptr<Dictionary> dictionary_;
  std::string buffer_;
  std::vector<std::string_view> words_;
};

// True for a word or number, false for punctuation, symbols and emoji.
bool is_word(std::string_view token);

// The reverse of splitting: spaces where English puts them, and a capital at the start of each sentence.
std::string join_words(std::span<const std::string_view> words);

}  // namespace mien
