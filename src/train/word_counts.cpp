#include "train/word_counts.h"

#include <algorithm>

#include "corpus/input/input.h"
#include "text/unicode.h"

namespace mien {

void WordCounts::add(std::string_view text) {
  for (const std::string_view word : splitter_.split(text)) ++entries_[std::string(word)].count;
  bool starts_sentence = true;
  for (const std::string_view word : splitter_.split_as_written(text)) {
    if (!starts_sentence || !is_word(word)) {
      const auto entry = entries_.find(folded(word));
      if (entry != entries_.end()) ++entry->second.spellings[std::string(word)];
    }
    if (is_word(word)) starts_sentence = false;
    if (word == "." || word == "!" || word == "?" || word == "\"") starts_sentence = true;
  }
}

std::vector<std::string> WordCounts::commonest(int min_count, int most, bool spelled) const {
  std::vector<const std::pair<const std::string, Entry>*> kept;
  for (const auto& entry : entries_) {
    if (entry.second.count >= min_count) kept.push_back(&entry);
  }
  std::sort(kept.begin(), kept.end(), [](const auto* a, const auto* b) {
    return std::tie(b->second.count, a->first) < std::tie(a->second.count, b->first);
  });
  kept.resize(std::min<std::size_t>(kept.size(), most));
  std::vector<std::string> words;
  for (const auto* entry : kept) {
    const std::map<std::string, int>& spellings = entry->second.spellings;
    const auto usual = std::max_element(spellings.begin(), spellings.end(),
                                        [](const auto& a, const auto& b) { return a.second < b.second; });
    words.push_back(spelled && usual != spellings.end() ? usual->first : entry->first);
  }
  return words;
}

VocabularySettings::VocabularySettings(Options& options, int default_size, int default_min_count,
                                       ChineseUnit default_unit)
    : size(options.integer("size", default_size, 1, 2'000'000)),
      min_count(options.integer("min_count", default_min_count, 1, 1'000'000)) {
  for (const std::string_view source : split_at(options.text("vectors"), ",")) {
    if (!source.empty()) vectors.emplace_back(trimmed(source));
  }
  options.text("chinese", default_unit == ChineseUnit::words ? "words" : "characters");
  const bool words = options.choice("chinese", {"words", "characters"}) == "words";
  chinese_unit = words ? ChineseUnit::words : ChineseUnit::characters;
  options.reject_unknown();
}

}  // namespace mien
