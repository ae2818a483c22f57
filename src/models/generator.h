#pragma once

#include <array>

#include "models/model.h"

namespace mien {

// Posts to answer, each with the emotion to answer in.
struct Prompts {
  nn::TokenBatch posts;
  nn::Integers emotions;
};

// What a generator has made of its prompts. It stays the same while the replies are written.
struct Encoding {
  nn::Integers emotions;
  nn::Tensor summary;  // a row for each prompt
  nn::Tensor words;    // a row for each word of the posts
  nn::Ranges word_rows;
  nn::Tensor lexicon_keys;  // a row for each word of the emotions' lexicons
  nn::Tensor lexicon_values;
  nn::Ranges lexicon_rows;
};

// Where each of several replies has got to, a row for each.
struct DecoderState {
  nn::Integers prompts;  // the prompt that each row answers
  nn::Tensor hidden;
  nn::Tensor cell;
  nn::Tensor emotion;  // what is left to express

  std::array<nn::Tensor*, 3> tensors() { return {&hidden, &cell, &emotion}; }
  // Repeats, drops or reorders rows.
  void select(nn::Backend& backend, nn::Integers rows);
};

// Named results on replies that are given, for losses and likelihoods. Those that a model lacks are empty.
struct ForcedOutputs {
  nn::Tensor log_probabilities;  // [words, vocabulary]: a row for each word of the replies and for each end
  nn::Integers targets;          // the word that each row should predict
  nn::Integers lengths;          // rows for each reply
  nn::Tensor final_emotion;      // [replies, width], after the last word
};

class Generator : public Model {
 public:
  using Model::Model;

  // Gives one state row for each prompt.
  virtual Encoding encode(nn::Backend& backend, const Prompts& prompts, DecoderState& state) const = 0;
  // Reads each row's previous word, and returns what head() needs.
  virtual nn::Tensor step(nn::Backend& backend, const Encoding& encoding, DecoderState& state,
                          nn::Integers previous_words) const = 0;
  // Log-probabilities of the next word. `prompts` names each row's prompt.
  virtual nn::Tensor head(nn::Backend& backend, const Encoding& encoding, nn::Tensor features,
                          nn::Integers prompts) const = 0;

  // The logits of the model's own emotion classifier, [replies, emotions]: on the words that it expects, and
  // on those that were given.
  struct EmotionLogits {
    nn::Tensor expected;
    nn::Tensor given;
  };
  virtual EmotionLogits classify_replies(nn::Backend& backend, const ForcedOutputs& forced) const = 0;

  // Teacher forcing: steps through one given reply for each prompt, and applies head() once to all steps.
  ForcedOutputs force(nn::Backend& backend, const Prompts& prompts, const nn::TokenBatch& replies) const;
};

}  // namespace mien
