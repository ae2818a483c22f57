#include "engine/driving_words.h"

#include <algorithm>

#include "text/sentences.h"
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
  for (const std::string_view word : words) {
    const std::string without =
        std::string(whole.begin(), word.begin()).append(" ").append(word.end(), whole.end());
    drivers.push_back({std::string(word), score - classifier.classify(without).scores[label]});
  }
  std::stable_sort(drivers.begin(), drivers.end(),
                   [](const auto& a, const auto& b) { return a.weight > b.weight; });
  const float least = std::max(0.0F, kLeastShare * drivers.front().weight);
  std::erase_if(drivers, [&](const DrivingWord& driver) { return driver.weight <= least; });
  drivers.resize(std::min(drivers.size(), kMostWords));
  return drivers;
}

}  // namespace mien
