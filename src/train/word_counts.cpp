#include "train/word_counts.h"

#include <algorithm>
#include <unordered_map>

#include "corpus/input/input.h"
#include "text/unicode.h"
#include "train/blocks.h"

namespace mien {
namespace {

struct WordHash : std::hash<std::string_view> {
  using is_transparent = void;
};

using Counts = std::unordered_map<std::string, std::int64_t, WordHash, std::equal_to<>>;

void count(std::string_view word, Counts& counts) {
  const auto known = counts.find(word);
  ++(known == counts.end() ? counts[std::string(word)] : known->second);
}

// One thread's share.
struct Tally {
  explicit Tally(ChineseUnit unit) : splitter(unit) {}

  void add_words(std::string_view text) {
    for (const std::string_view word : splitter.split(text)) count(word, words);
  }

  void add_spellings(std::string_view text) {
    bool starts_sentence = true;
    for (const std::string_view word : splitter.split_as_written(text)) {
      if (!is_word(word) || !std::exchange(starts_sentence, false)) count(word, spellings);
      if (word == "." || word == "!" || word == "?" || word == "\"") starts_sentence = true;
    }
  }

  WordSplitter splitter;
  Counts words;
  Counts spellings;
};

// The commonest first.
std::vector<std::pair<std::string, std::int64_t>> ranked(const std::vector<Tally>& tallies,
                                                         Counts Tally::*kind) {
  Counts all;
  for (const Tally& tally : tallies) {
    for (const auto& [word, times] : tally.*kind) all[word] += times;
  }
  std::vector<std::pair<std::string, std::int64_t>> list(all.begin(), all.end());
  std::ranges::sort(list, [](const auto& a, const auto& b) {
    return std::tie(b.second, a.first) < std::tie(a.second, b.first);
  });
  return list;
}

}  // namespace

std::vector<std::string> commonest_words(std::span<const std::string_view> texts, ChineseUnit unit,
                                         int min_count, int most, bool spelled) {
  std::vector<Tally> tallies;
  while (std::ssize(tallies) < core_count()) tallies.emplace_back(unit);
  for_blocks(texts.size(), [&](const Block& block) {
    for (std::size_t text = block.begin; text < block.end; ++text) {
      tallies[block.worker].add_words(texts[text]);
      if (spelled) tallies[block.worker].add_spellings(texts[text]);
    }
  });
  std::unordered_map<std::string, std::string> usual;
  for (const auto& [spelling, times] : ranked(tallies, &Tally::spellings))
    usual.try_emplace(folded(spelling), spelling);
  std::vector<std::string> words;
  for (const auto& [word, times] : ranked(tallies, &Tally::words)) {
    if (times < min_count || std::ssize(words) == most) break;
    words.push_back(usual.contains(word) ? usual.at(word) : word);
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
