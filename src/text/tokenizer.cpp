#include "text/tokenizer.h"

#include <algorithm>

#include "text/byte_scans.h"
#include "text/characters.h"

namespace mien {
namespace {

bool is_alphabetic(std::string_view word) { return word[0] > '9' && is_word(word) && !starts_with_han(word); }

}  // namespace

WordTokenizer::WordTokenizer(const Vocabulary& vocabulary, const WordReading& reading)
    : vocabulary_(vocabulary), reading_(reading), splitter_(reading.chinese_unit), repair_(vocabulary) {
  constexpr std::int16_t kNegatedTokens = 8;
  const std::string_view lines = reading.negation;
  if (lines.empty()) return;
  scopes_.assign(vocabulary.size(), -1);
  const std::size_t line_end = std::min(lines.find('\n'), lines.size());
  for (const std::string_view word : splitter_.split(lines.substr(0, line_end)))
    scopes_[vocabulary.find(word)] = kNegatedTokens;
  for (const std::string_view word : splitter_.split(lines.substr(line_end)))
    scopes_[vocabulary.find(word)] = 0;
  scopes_[Vocabulary::kUnknown] = -1;
}

void WordTokenizer::encode(std::string_view text, std::vector<int>& ids) {
  const std::size_t first = ids.size();
  foreign_ = false;
  if (!encode_chinese(text, ids)) {
    ids.resize(first);
    const std::span<const std::string_view> words = splitter_.split(text);
    // A text in another language is full of unknown words, so most texts are spared the closer look.
    foreign_ = append_ids(words, ids) * 10 >= words.size() && !reading_.foreign_words.empty() &&
               looks_foreign(words, std::span(ids).subspan(first));
  }
  if (!scopes_.empty()) mark_negated(std::span(ids).subspan(first));
}

// Returns how many words the vocabulary lacks as they are spelt.
std::size_t WordTokenizer::append_ids(std::span<const std::string_view> words, std::vector<int>& ids) {
  ids.resize(ids.size() + words.size());
  const std::span<int> own = std::span(ids).last(words.size());
  vocabulary_.find_all(words, own);
  std::size_t unknown = 0;
  for (std::size_t index = 0; index < own.size(); ++index) {
    if (own[index] != Vocabulary::kUnknown) continue;
    own[index] = find_unknown(words[index]);
    ++unknown;
  }
  return unknown;
}

// Gives the ids that the whole text's words would, or false for a text that may not be Chinese. No word or
// folding reaches across a common Chinese character, so the pieces between them can be read alone.
bool WordTokenizer::encode_chinese(std::string_view text, std::vector<int>& ids) {
  if (reading_.chinese_unit != ChineseUnit::characters || is_ascii(text)) return false;
  std::size_t chinese = 0;
  std::size_t others = 0;
  for (std::string_view rest = text; !rest.empty();) {
    chinese += lone_.take_run(rest, ids);
    if (rest.empty()) break;
    const bool is_chinese = is_common_han_at(rest, 0);
    std::size_t end = is_chinese ? kCommonHanBytes : 1;
    while (!is_chinese && end < rest.size() && !is_common_han_at(rest, end)) ++end;
    if (end == text.size()) return false;
    const std::span<const std::string_view> words = splitter_.split(rest.substr(0, end));
    append_ids(words, ids);
    (is_chinese ? chinese : others) += words.size();
    if (words.size() == 1) lone_.learn(rest.substr(0, end), words[0], ids.back());
    rest.remove_prefix(end);
  }
  return others <= chinese;  // and so looks_foreign() would be false
}

void WordTokenizer::mark_negated(std::span<int> ids) const {
  const int mark = vocabulary_.size();
  int left = 0;
  for (int& id : ids) {
    const int scope = scopes_[id];
    // Without branches, which the processor could not predict.
    id += mark * static_cast<int>(left > 0) * static_cast<int>(scope != 0);
    left = scope + left * static_cast<int>(scope < 0);
  }
}

int WordTokenizer::find_unknown(std::string_view word) {
  if (starts_with_han(word)) return traditional().find(word);
  return reading_.repairs_spelling ? repair_.find(word) : Vocabulary::kUnknown;
}

const Aliases& WordTokenizer::traditional() {
  if (traditional_) return *traditional_;
  traditional_.emplace();
  WordSplitter splitter(ChineseUnit::characters);
  const std::span<const std::string_view> pairs = splitter.split(reading_.simplified);
  for (std::size_t index = 1; index < pairs.size(); index += 2)
    traditional_->add(pairs[index - 1], vocabulary_.find(pairs[index]));
  return *traditional_;
}

const Vocabulary& WordTokenizer::foreign_words() {
  if (foreign_words_) return *foreign_words_;
  foreign_words_.emplace();
  WordSplitter splitter;
  for (const std::string_view word : splitter.split(reading_.foreign_words)) foreign_words_->add(word);
  return *foreign_words_;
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
    } else if (foreign_words().find(word) != Vocabulary::kUnknown) {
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
