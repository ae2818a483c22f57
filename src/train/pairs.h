#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "corpus/profanity.h"
#include "engine/classifier.h"
#include "train/sources.h"

namespace mien {

// Two adjacent turns, with their emotions. The texts point into the source's records.
struct Pair {
  std::string_view post;
  std::string_view reply;
  int heard;
  int emotion;
};

// Turns dialogues into pairs for a reply model to learn from.
class PairMaker {
 public:
  // Reads task.labels, task.label_with, task.reply_words and task.keep_profanity.
  PairMaker(Options& task, const std::vector<Source>& sources, ChineseUnit unit);

  const LabelSet& emotions() const { return emotions_; }
  // A long reply keeps its first sentences.
  std::vector<Pair> pairs_of(const std::vector<Record>& dialogues, const SourceRecipe& source);
  // Says on standard error what was left out.
  void report() const;

 private:
  std::string_view shortened(std::string_view reply);
  std::optional<int> emotion_of(const Turn& turn, std::string_view text);

  LabelSet emotions_;
  std::optional<Classifier> classifier_;  // without one, the turns' own labels count
  int reply_words_;
  std::optional<ProfanityFilter> profanity_;
  WordSplitter splitter_;
  std::size_t too_long_ = 0;
  std::size_t profane_ = 0;
  std::size_t unlabelled_ = 0;
};

}  // namespace mien
