// Three of DialogCIN's baselines, which differ in what a GRU decoder is told of the turns:
//   hred    the last state of a GRU over the turns (Serban et al., 2016)
//   wseq    that GRU's states, weighed by each turn's cosine with the last turn (Tian et al., 2017)
//   dshred  attention over the turns: once from the last turn, and at each step from the decoder's state
//           (Zhang et al., 2018)
#include <cmath>

#include "models/hierarchical.h"

namespace mien {
namespace {

using nn::Backend;
using nn::Tensor;

class Hred final : public HierarchicalGenerator {
 public:
  explicit Hred(ModelSpec spec)
      : HierarchicalGenerator(std::move(spec), false),
        weighs_(spec_.architecture == "wseq"),
        attends_(spec_.architecture == "dshred"),
        attention_{.scale = 1 / std::sqrt(static_cast<float>(width_))} {
    if (attends_) {
      static_query_ = nn::add_linear(parameters_, "attention.static", width_, width_);
      dynamic_query_ = nn::add_linear(parameters_, "attention.dynamic", width_, width_);
    } else {
      context_ = nn::add_recurrent(parameters_, "context", nn::Cell::gru, width_, width_);
    }
    bridge_ = nn::add_linear(parameters_, "bridge", width_, width_);
    decoder_ = nn::add_recurrent(parameters_, "decoder", nn::Cell::gru, (attends_ ? 3 : 2) * width_, width_);
    add_head(width_);
  }

  Encoding encode(Backend& backend, const Prompts& prompts, DecoderState& state) const override {
    const nn::Sequences& turns = prompts.turns;
    Encoding encoding{.prompts = prompts,
                      .context = {turns.values, turns.values, nn::sequence_ranges(backend, turns.lengths)}};
    encoding.summary = summarise(backend, turns, encoding.context.rows);
    state = {.prompts = nn::consecutive(backend, turns.lengths.size()),
             .hidden = backend.activate(backend.linear(encoding.summary, bridge_), nn::Activation::tanh)};
    return encoding;
  }

  Tensor step(Backend& backend, const Encoding& encoding, DecoderState& state,
              nn::Integers previous_words) const override {
    Tensor attended;
    if (attends_) {
      const Memory& turns = encoding.context;
      attended = backend.attend(backend.linear(state.hidden, dynamic_query_), turns.keys, turns.values,
                                nn::pick(backend, turns.rows, state.prompts), attention_);
    }
    const nn::TokenBatch words{previous_words, nn::repeated(backend, previous_words.size(), 1)};
    return state.hidden = decode(backend, encoding, state, words, attended);
  }

 private:
  Tensor step_through(Backend& backend, const Encoding& encoding, DecoderState& state,
                      const nn::TokenBatch& previous_words) const override {
    return attends_ ? Generator::step_through(backend, encoding, state, previous_words)
                    : decode(backend, encoding, state, previous_words, {});
  }

  Tensor summarise(Backend& backend, const nn::Sequences& turns, const nn::Ranges& rows) const {
    const Tensor last = nn::last_steps(backend, turns);
    if (attends_)
      return backend.attend(backend.linear(last, static_query_), turns.values, turns.values, rows,
                            attention_);
    const Tensor states = backend.recur(turns, context_, false, {});
    return weighs_ ? backend.attend(last, turns.values, states, rows, {.weighting = nn::Weighting::cosine})
                   : nn::last_steps(backend, {states, turns.lengths});
  }

  Tensor decode(Backend& backend, const Encoding& encoding, const DecoderState& state,
                const nn::TokenBatch& words, Tensor attended) const {
    const nn::Integers prompts =
        nn::pick(backend, state.prompts, nn::sequence_of_rows(backend, words.lengths));
    const Tensor inputs =
        backend.join({embed(backend, words.ids), backend.take_rows(encoding.summary, prompts), attended});
    return backend.recur({inputs, words.lengths}, decoder_, false, state.hidden);
  }

  bool weighs_;
  bool attends_;
  nn::AttentionOptions attention_;
  nn::Affine static_query_, dynamic_query_;
  nn::RecurrentWeights context_{};
  nn::Affine bridge_;
  nn::RecurrentWeights decoder_{};
};

}  // namespace

std::unique_ptr<Model> make_hred(ModelSpec spec) { return std::make_unique<Hred>(std::move(spec)); }

}  // namespace mien
