#pragma once

#include <string_view>
#include <vector>

#include "emotion/labels.h"
#include "text/words.h"
#include "train/sources.h"

namespace mien {

// Dialogues, as examples for a reply model. The texts point into the sources' records.
struct Dialogues {
  struct HeardTurn {
    std::string_view text;
    int emotion;  // -1 when unknown
    int speaker;
  };

  // A reply to the turns from `first` to `post`.
  struct Pair {
    int first;
    int post;
    std::string_view reply;
    int emotion;
    int speaker;
    const SourceRecipe* source;
  };

  // The pairs' posts and replies, each turn once.
  std::vector<std::string_view> texts() const;

  std::vector<HeardTurn> turns;
  std::vector<Pair> pairs;
};

// Gives each turn its emotion, and picks the replies to learn from.
class PairMaker {
 public:
  // Reads task.labels, label_with, heard_emotions, min_confidence, reply_words and keep_profanity.
  // The emotions are those of task.labels, or else the `inherited` ones if the data's own all have a place
  // there.
  PairMaker(Options& task, const std::vector<Source>& sources, ChineseUnit unit, const LabelSet* inherited);

  const LabelSet& emotions() const { return emotions_; }
  // A long reply keeps its first sentences. The team shares the work, and so agrees on every label.
  void add(const Records& records, const SourceRecipe& source, const Team& team, Dialogues& dialogues);
  // Says on standard error what was left out.
  void report() const;

 private:
  class Judge;

  LabelSet emotions_;
  bool relabels_;
  bool hears_;
  std::string classifier_;
  float min_confidence_;
  int reply_words_;
  bool keeps_profanity_;
  ChineseUnit unit_;
  std::size_t too_long_ = 0;
  std::size_t profane_ = 0;
  std::size_t unlabelled_ = 0;
};

}  // namespace mien
