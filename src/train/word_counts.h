#pragma once

#include <span>
#include <string>
#include <vector>

#include "models/model.h"

namespace mien {

// At most `most` words that occur `min_count` times or more, the commonest first. They are folded, or with
// `spelled` written as they usually are inside a sentence.
std::vector<std::string> commonest_words(std::span<const std::string_view> texts, ChineseUnit unit,
                                         int min_count, int most, bool spelled);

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
