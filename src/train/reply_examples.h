#pragma once

#include "models/generator.h"
#include "train/pairs.h"
#include "train/token_store.h"

namespace mien {

// What training hides from a model, each with a probability.
struct PromptNoise {
  double word = 0;      // a word of the dialogue becomes unknown
  double dialogue = 0;  // the whole dialogue is hidden
  std::uint64_t seed = 0;
};

TokenStore encode_replies(const Dialogues& dialogues, const Vocabulary& words, const WordReading& reading);

// Dialogues as ids. Each pair is an example.
class ReplyExamples {
 public:
  ReplyExamples() = default;
  // `replies` are those of the pairs, from encode_replies().
  ReplyExamples(const Dialogues& dialogues, const Generator& model, TokenStore replies);

  int size() const { return replies_.size(); }
  const TokenStore& replies() const { return replies_; }
  int emotion(int example) const { return examples_[example].emotion; }

  std::size_t hash() const;

  ForcedOutputs force(nn::Backend& backend, const Generator& model, Batch batch,
                      const PromptNoise& noise = {}) const;

 private:
  struct Example {
    int first;
    int post;
    int emotion;
    int speaker;
  };

  TokenStore turns_;  // and after them one that stands for a hidden dialogue
  std::vector<int> turn_emotions_;
  std::vector<int> speakers_;
  TokenStore replies_;
  std::vector<Example> examples_;
};

}  // namespace mien
