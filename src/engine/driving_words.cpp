#include "engine/driving_words.h"

#include <algorithm>

#include "text/sentences.h"
#include "text/unicode.h"
#include "text/words.h"

namespace mien {
namespace {

constexpr std::size_t kMostWords = 5;
// A word counts when it has this share of the strongest word's weight.
constexpr float kLeastShare = 0.2F;

std::string_view strongest_passage(Classifier& classifier, std::string_view text, int label) {
  if (text.size() <= Classifier::kPassageBytes) return text;
  std::string_view strongest;
  float best = -1;
  for (const std::string_view sentence : split_sentences(text)) {
    const float score = classifier.classify(sentence).scores[label];
    if (score > best) strongest = sentence;
    best = std::max(best, score);
  }
  return strongest;
}

// Finds a text's words in it again, one after another. The splitter has straightened their quotes and dropped
// some spaces.
class WordFinder {
 public:
  // The words begin at `offset`.
  WordFinder(std::string_view text, std::size_t offset) : text_(text) {
    while (offset_ < offset) next();
  }

  void place(DrivingWord& driver) {
    for (std::size_t offset = 0; offset < driver.word.size();) {
      const bool is_first = offset == 0;
      const char32_t wanted = next_code_point(driver.word, offset);
      while (offset_ < text_.size() && next() != wanted) {
      }
      if (is_first) driver.start = count_ - 1;
    }
    driver.end = count_;
  }

 private:
  char32_t next() {
    ++count_;
    const char32_t code_point = next_code_point(text_, offset_);
    if (code_point == U'‘' || code_point == U'’') return '\'';
    return code_point == U'“' || code_point == U'”' ? '"' : code_point;
  }

  std::string_view text_;
  std::size_t offset_ = 0;
  std::size_t count_ = 0;
};

}  // namespace

std::vector<DrivingWord> driving_words(Classifier& classifier, std::string_view text) {
  const int label = classifier.classify(text).label;
  const std::string_view passage = strongest_passage(classifier, text, label);
  WordSplitter splitter;
  const std::span<const std::string_view> words = splitter.split_as_written(passage);
  if (words.empty()) return {};
  // The words lie in one buffer, in order.
  const std::string_view whole(words.front().begin(), words.back().end());
  const float score = classifier.classify(whole).scores[label];
  std::vector<DrivingWord> drivers;
  WordFinder finder(text, passage.data() - text.data());
  for (const std::string_view word : words) {
    const std::string without =
        std::string(whole.begin(), word.begin()).append(" ").append(word.end(), whole.end());
    drivers.push_back({std::string(word), score - classifier.classify(without).scores[label]});
    finder.place(drivers.back());
  }
  std::stable_sort(drivers.begin(), drivers.end(),
                   [](const auto& a, const auto& b) { return a.weight > b.weight; });
  const float least = std::max(0.0F, kLeastShare * drivers.front().weight);
  std::erase_if(drivers, [&](const DrivingWord& driver) { return driver.weight <= least; });
  drivers.resize(std::min(drivers.size(), kMostWords));
  return drivers;
}

}  // namespace mien
