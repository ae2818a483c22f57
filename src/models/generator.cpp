#include "models/generator.h"

#include "nn/layers.h"

namespace mien {

void DecoderState::select(nn::Backend& backend, nn::Integers rows) {
  prompts = nn::pick(backend, prompts, rows);
  for (nn::Tensor* tensor : tensors()) {
    if (*tensor) *tensor = backend.take_rows(*tensor, rows);
  }
}

ForcedOutputs Generator::force(nn::Backend& backend, const Prompts& prompts,
                               const nn::TokenBatch& replies) const {
  ForcedOutputs outputs;
  outputs.lengths =
      nn::generate(backend, replies.size(), [&](int reply) { return replies.lengths[reply] + 1; });
  const nn::Integers first_word = nn::sequence_ranges(backend, replies.lengths).begins;
  const nn::Ranges output_rows = nn::sequence_ranges(backend, outputs.lengths);
  const auto word_at = [&](int reply, int position) {
    const bool inside = position >= 0 && position < replies.lengths[reply];
    return inside ? replies.ids[first_word[reply] + position] : Vocabulary::kBoundary;
  };

  DecoderState state;
  const Encoding encoding = encode(backend, prompts, state);
  std::vector<nn::Tensor> features;
  std::vector<nn::Tensor> emotions;
  // Steps are made position by position, and are put in reply order at the end.
  const std::span<int> made_at = backend.integers(output_rows.ends.back());
  const std::span<int> targets = backend.integers(made_at.size());
  std::vector<int> unfinished;
  for (int position = 0, made = 0; made < std::ssize(made_at); ++position) {
    unfinished.clear();
    for (int row = 0; row < std::ssize(state.prompts); ++row) {
      if (position < outputs.lengths[state.prompts[row]]) unfinished.push_back(row);
    }
    if (unfinished.size() < state.prompts.size()) state.select(backend, unfinished);
    const nn::Integers previous = nn::generate(
        backend, state.prompts.size(), [&](int row) { return word_at(state.prompts[row], position - 1); });
    features.push_back(step(backend, encoding, state, previous));
    emotions.push_back(state.emotion);
    for (const int reply : state.prompts) {
      made_at[output_rows.begins[reply] + position] = made++;
      targets[output_rows.begins[reply] + position] = word_at(reply, position);
    }
  }
  outputs.targets = targets;
  outputs.log_probabilities = head(backend, encoding, backend.take_rows(backend.stack(features), made_at),
                                   nn::sequence_of_rows(backend, outputs.lengths));
  if (state.emotion) {
    outputs.final_emotion =
        backend.take_rows(backend.stack(emotions), nn::generate(backend, replies.size(), [&](int reply) {
                            return made_at[output_rows.ends[reply] - 1];
                          }));
  }
  return outputs;
}

}  // namespace mien
