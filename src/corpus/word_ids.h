#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "text/vocabulary.h"
#include "text/words.h"

namespace mien {

// Many texts as word ids, at four bytes a word.
class WordIdCorpus {
 public:
  void add(std::string_view text);
  // Renumbers the words by falling frequency. Marks, and words seen fewer than `min_count` times, leave the
  // texts.
  void keep_frequent_words(int min_count);

  const Vocabulary& vocabulary() const { return vocabulary_; }
  // Valid until the corpus changes.
  std::vector<std::span<const int>> texts() const;

 private:
  WordSplitter splitter_;
  Vocabulary vocabulary_;
  std::vector<int> words_;
  std::vector<std::size_t> ends_;  // of each text in words_
};

}  // namespace mien
