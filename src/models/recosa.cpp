// ReCoSa (Zhang et al., 2019), one of DialogCIN's baselines: self-attention over the turns, and a decoder of
// attention alone.
#include "models/attention_blocks.h"
#include "models/hierarchical.h"

namespace mien {
namespace {

class Recosa final : public HierarchicalGenerator {
 public:
  explicit Recosa(ModelSpec spec) : HierarchicalGenerator(std::move(spec), false) {
    const BlockSettings settings(spec_.options, width_);
    positions_ = add_turn_positions();
    attention_ = MultiHeadAttention(parameters_, "context", positioned_width(), settings);
    feed_forward_ = FeedForward(parameters_, "context.feed_forward", settings);
    reply_ = ReplyAttention(parameters_, settings);
    add_head(width_);
  }

  Encoding encode(nn::Backend& backend, const Prompts& prompts, DecoderState& state) const override {
    const nn::Sequences& turns = prompts.turns;
    const nn::Tensor context = feed_forward_(
        backend, attention_.over_itself(backend, {with_positions(backend, turns, positions_), turns.lengths},
                                        turns.values));
    state = {.prompts = nn::consecutive(backend, turns.lengths.size())};
    return {.prompts = prompts,
            .context = reply_.remember(backend, context, nn::sequence_ranges(backend, turns.lengths))};
  }

  nn::Tensor step(nn::Backend& backend, const Encoding& encoding, DecoderState& state,
                  nn::Integers previous_words) const override {
    return step_through(backend, encoding, state,
                        {previous_words, nn::repeated(backend, previous_words.size(), 1)});
  }

 private:
  nn::Tensor step_through(nn::Backend& backend, const Encoding& encoding, DecoderState& state,
                          const nn::TokenBatch& previous_words) const override {
    return reply_(backend, encoding.context, state,
                  {embed(backend, previous_words.ids), previous_words.lengths});
  }

  nn::Parameter positions_;
  MultiHeadAttention attention_;
  FeedForward feed_forward_;
  ReplyAttention reply_;
};

}  // namespace

std::unique_ptr<Model> make_recosa(ModelSpec spec) { return std::make_unique<Recosa>(std::move(spec)); }

}  // namespace mien
