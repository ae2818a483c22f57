#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "models/model.h"

namespace mien {

// Counts words, and how each is capitalised inside a sentence.
class WordCounts {
 public:
  explicit WordCounts(ChineseUnit unit) : splitter_(unit) {}

  void add(std::string_view text);
  // At most `most` words that occur `min_count` times or more, the commonest first. They are folded, or with
  // `spelled` in their usual spelling.
  std::vector<std::string> commonest(int min_count, int most, bool spelled) const;

 private:
  struct Entry {
    int count = 0;
    std::map<std::string, int> spellings;
  };

  WordSplitter splitter_;
  std::unordered_map<std::string, Entry> entries_;
};

inline constexpr std::size_t kFewTexts = 5000;  // too few to do without the words seen once

// The [vocabulary] settings that all tasks share.
struct VocabularySettings {
  VocabularySettings(Options& options, int default_size, int default_min_count, ChineseUnit default_unit);

  int size;
  int min_count;
  ChineseUnit chinese_unit;
  std::vector<std::string> vectors;
};

}  // namespace mien
