#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text/lone_characters.h"
#include "text/spelling.h"
#include "text/words.h"

namespace mien {

// Text to a model's ids. One tokenizer serves one thread.
class Tokenizer {
 public:
  virtual ~Tokenizer() = default;
  // Appends the ids of valid UTF-8.
  virtual void encode(std::string_view text, std::vector<int>& ids) = 0;
  // True when the words of the last text show a language that the model has not learnt, in a script that it
  // has.
  virtual bool last_was_foreign() const { return false; }
};

// How a model reads words.
struct WordReading {
  ChineseUnit chinese_unit = ChineseUnit::characters;
  bool repairs_spelling = false;
  std::string simplified;     // each traditional character, followed by its simplified form
  std::string foreign_words;  // common words of other languages, with spaces between
  // A line of words that start a negation, and a line of words that end one. A word in between is marked: its
  // id has the vocabulary's size added.
  std::string negation;
};

// One id for each word. Its arguments must outlive it.
class WordTokenizer final : public Tokenizer {
 public:
  WordTokenizer(const Vocabulary& vocabulary, const WordReading& reading);

  void encode(std::string_view text, std::vector<int>& ids) override;
  bool last_was_foreign() const override { return foreign_; }

 private:
  std::size_t append_ids(std::span<const std::string_view> words, std::vector<int>& ids);
  bool encode_chinese(std::string_view text, std::vector<int>& ids);
  int find_unknown(std::string_view word);
  void mark_negated(std::span<int> ids) const;
  const Aliases& traditional();
  const Vocabulary& foreign_words();
  bool looks_foreign(std::span<const std::string_view> words, std::span<const int> ids);

  const Vocabulary& vocabulary_;
  const WordReading& reading_;
  WordSplitter splitter_;
  LoneCharacters lone_;
  SpellingRepair repair_;
  std::vector<std::int16_t> scopes_;  // for each word: how many after it are negated, or -1 for no change
  // Made when an unknown word first calls for them.
  std::optional<Aliases> traditional_;
  std::optional<Vocabulary> foreign_words_;
  bool foreign_ = false;
};

}  // namespace mien
