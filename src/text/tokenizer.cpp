#include "text/tokenizer.h"

#include <algorithm>
#include <cstring>

#include "text/spelling.h"
#include "text/unicode.h"

namespace mien {
namespace {

// Several times faster than std::string_view::find on these lists, whose separators match at every step.
const char* find_in(const std::string& list, const std::string& piece) {
  return static_cast<const char*>(::memmem(list.data(), list.size(), piece.data(), piece.size()));
}

bool starts_with_han(std::string_view word) {
  std::size_t offset = 0;
  return is_han(next_code_point(word, offset));
}

bool is_alphabetic(std::string_view word) { return word[0] > '9' && is_word(word) && !starts_with_han(word); }

}  // namespace

void WordTokenizer::encode(std::string_view text, std::vector<int>& ids) {
  const std::span<const std::string_view> words = splitter_.split(text);
  std::size_t unknown = 0;
  for (const std::string_view word : words) {
    const int id = vocabulary_.find(word);
    unknown += id == Vocabulary::kUnknown;
    ids.push_back(id == Vocabulary::kUnknown ? find_unknown(word) : id);
  }
  // A text in another language is full of unknown words, so most texts are spared the closer look.
  foreign_ = unknown * 10 >= words.size() && !reading_.foreign_words.empty() &&
             looks_foreign(words, std::span(ids).last(words.size()));
}

int WordTokenizer::find_unknown(std::string_view word) {
  if (starts_with_han(word)) {
    const char* entry = find_in(reading_.simplified, scratch_.assign(word) += '=');
    if (!entry) return Vocabulary::kUnknown;
    const std::string_view rest(entry + scratch_.size());
    std::size_t length = 0;
    if (!rest.empty()) next_code_point(rest, length);
    return vocabulary_.find(rest.substr(0, length));
  }
  return reading_.repairs_spelling ? find_misspelt(vocabulary_, word, scratch_) : Vocabulary::kUnknown;
}

// Weighs listed and unknown words against the model's commonest ones. Names and jargon are unknown too, so
// without a listed word nearly every word has to be.
bool WordTokenizer::looks_foreign(std::span<const std::string_view> words, std::span<const int> ids) {
  constexpr int kCommonWords = 5000;
  int listed = 0;
  int unknown = 0;
  int common = 0;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string_view word = words[index];
    if (!is_alphabetic(word)) {
      common += starts_with_han(word);
    } else if (find_in(reading_.foreign_words, scratch_.assign(" ").append(word) += ' ')) {
      ++listed;
    } else if (ids[index] == Vocabulary::kUnknown) {
      ++unknown;
    } else {
      // A repaired word has another spelling than its entry, and says nothing either way.
      common += ids[index] < kCommonWords && word.size() > 1 && vocabulary_.folded_word(ids[index]) == word;
    }
  }
  return listed > 0 ? 2 * listed + unknown > 2 * common + 1 : unknown > 3 * common + 1;
}

}  // namespace mien
