#pragma once

#include <string_view>
#include <vector>

#include "text/vocabulary.h"
#include "text/words.h"

namespace mien {

// Text to a model's ids. One tokenizer serves one thread.
class Tokenizer {
 public:
  virtual ~Tokenizer() = default;
  // Appends the ids of valid UTF-8.
  virtual void encode(std::string_view text, std::vector<int>& ids) = 0;
};

// One id for each word. `vocabulary` must outlive it.
class WordTokenizer final : public Tokenizer {
 public:
  WordTokenizer(const Vocabulary& vocabulary, ChineseUnit unit) : vocabulary_(vocabulary), splitter_(unit) {}

  void encode(std::string_view text, std::vector<int>& ids) override {
    for (const std::string_view word : splitter_.split(text)) ids.push_back(vocabulary_.find(word));
  }

 private:
  const Vocabulary& vocabulary_;
  WordSplitter splitter_;
};

}  // namespace mien
