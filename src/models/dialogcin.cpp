// DialogCIN: it reads the whole dialogue and each speaker's part, predicts the emotion to answer in, and
// writes the reply. Equation numbers are the paper's.
#include <fmt/core.h>

#include <numeric>

#include "models/attention_blocks.h"
#include "models/hierarchical.h"

namespace mien {
namespace {

using nn::Backend;
using nn::Tensor;

// Equations 4 to 9.
class UnderstandUnit {
 public:
  UnderstandUnit(nn::Parameters& parameters, const std::string& name, int width, int rounds, float alpha)
      : start_(nn::add_linear(parameters, name + ".start", width, width)), alpha_(alpha) {
    for (int round = 0; round < rounds; ++round) {
      const std::string prefix = fmt::format("{}.round.{}", name, round);
      rounds_.push_back({nn::RecurrentEncoder(parameters, prefix, nn::Cell::lstm, width, width / 2, 2),
                         nn::add_layer_norm(parameters, prefix + ".norm", width)});
    }
  }

  Tensor operator()(Backend& backend, const nn::Sequences& x) const {
    const nn::Ranges own = nn::own_sequences(backend, x.lengths);
    Tensor q = backend.linear(x.values, start_);
    for (const Round& round : rounds_) {
      const Tensor reasoned = round.reasoning(backend, {q, x.lengths}).steps;  // 4
      const Tensor retrieved = backend.attend(reasoned, q, q, own, {});        // 5-7
      const Tensor fused =
          backend.add(nn::scaled(backend, reasoned, alpha_), nn::scaled(backend, retrieved, 1 - alpha_));
      q = backend.layer_norm(fused, round.norm, nn::kNormEpsilon);  // 8
    }
    return q;
  }

 private:
  struct Round {
    nn::RecurrentEncoder reasoning;
    nn::Affine norm;
  };

  nn::Affine start_;
  float alpha_;
  std::vector<Round> rounds_;
};

// One view of the dialogue: all of it, or one speaker's turns.
struct Level {
  std::optional<bool> own;  // the speaker who answers next, or the other; empty for both
  std::optional<MultiHeadAttention> representation;
  std::optional<UnderstandUnit> understanding;
};

class DialogCin final : public HierarchicalGenerator {
 public:
  explicit DialogCin(ModelSpec spec) : HierarchicalGenerator(std::move(spec), true) {
    Options& options = spec_.options;
    const BlockSettings settings(options, width_);
    const int emotion = options.integer("emotion", 32, 1, kMaxWidth);
    follows_prediction_ = options.choice("emotion_input", {"given", "predicted"}) == "predicted";
    add_levels(settings);
    predictor_layer_ = nn::add_linear(parameters_, "predictor.layer", width_, width_);
    predictor_ = parameters_.add("predictor", spec_.labels.size(), width_, nn::Init::fan_in);
    emotion_table_ = parameters_.add("emotion", spec_.labels.size(), emotion, nn::Init::embedding);
    reply_ = ReplyAttention(parameters_, settings);
    decoder_ = nn::add_recurrent(parameters_, "decoder", nn::Cell::gru, width_ + emotion, width_);
    add_head(2 * width_ + emotion);
  }

  Encoding encode(Backend& backend, const Prompts& prompts, DecoderState& state) const override {
    const nn::Sequences x = understand(backend, prompts);
    const Tensor features =
        backend.activate(backend.linear(x.values, predictor_layer_), nn::Activation::relu);
    const Tensor pooled =
        backend.dropout(nn::pool_whole(backend, {features, x.lengths}, nn::Pool::max), dropout_);  // 13
    state = {.prompts = nn::consecutive(backend, pooled.rows),
             .hidden = backend.filled(0, pooled.rows, width_)};
    return {.prompts = prompts,
            .emotion = follows_prediction_ ? predicted_emotion(backend, pooled)
                                           : embed_emotions(backend, emotion_table_, prompts),
            .context = reply_.remember(backend, x.values, nn::sequence_ranges(backend, x.lengths)),
            .emotion_logits = backend.linear(pooled, {predictor_})};  // 14
  }

  Tensor step(Backend& backend, const Encoding& encoding, DecoderState& state,
              nn::Integers previous_words) const override {
    return step_through(backend, encoding, state,
                        {previous_words, nn::repeated(backend, previous_words.size(), 1)});
  }

 private:
  Tensor step_through(Backend& backend, const Encoding& encoding, DecoderState& state,
                      const nn::TokenBatch& words) const override {
    const Tensor attended =
        reply_(backend, encoding.context, state, {embed(backend, words.ids), words.lengths});
    const nn::Integers prompts =
        nn::pick(backend, state.prompts, nn::sequence_of_rows(backend, words.lengths));
    const Tensor fused = backend.join({attended, backend.take_rows(encoding.emotion, prompts)});  // 17
    const Tensor states = backend.recur({fused, words.lengths}, decoder_, false, state.hidden);   // 18
    state.hidden = nn::last_steps(backend, {states, words.lengths});
    return backend.join({fused, states});  // for 19
  }

  // The switches are the columns of the paper's Table 5. A level with neither unit is left out, unless that
  // would leave none: then the turns' vectors go on as they are.
  void add_levels(const BlockSettings& settings) {
    Options& options = spec_.options;
    const int rounds = options.integer("rounds", 2, 1, 16);
    const float alpha = options.number("alpha", 0.5, 0, 1);
    const auto add = [&](const std::string& name, const std::string& kind, std::optional<bool> own) {
      Level level{own};
      if (options.flag("represent_" + kind, true)) {
        if (!positions_) positions_ = add_turn_positions();
        level.representation.emplace(parameters_, name + ".attention", positioned_width(), settings);
      }
      if (options.flag("understand_" + kind, true))
        level.understanding.emplace(parameters_, name, width_, rounds, alpha);
      if (level.representation || level.understanding) levels_.push_back(std::move(level));
    };
    add("context", "context", std::nullopt);
    add("other", "speakers", false);
    add("own", "speakers", true);
    if (levels_.empty()) levels_.emplace_back();
  }

  // Equation 12: each dialogue's levels, joined along the turns.
  nn::Sequences understand(Backend& backend, const Prompts& prompts) const {
    const nn::Integers dialogue_of_turn = nn::sequence_of_rows(backend, prompts.turns.lengths);
    std::vector<Tensor> parts;
    std::vector<int> dialogue_of_row;
    for (const Level& level : levels_) {
      std::vector<int> turns;
      std::vector<int> lengths;  // of the dialogues in which the speaker has said anything
      for (int turn = 0; turn < std::ssize(dialogue_of_turn); ++turn) {
        if (level.own && *level.own != (prompts.own[turn] != 0)) continue;
        if (turns.empty() || dialogue_of_turn[turns.back()] != dialogue_of_turn[turn]) lengths.push_back(0);
        ++lengths.back();
        turns.push_back(turn);
        dialogue_of_row.push_back(dialogue_of_turn[turn]);
      }
      if (!turns.empty())
        parts.push_back(read(backend, level, {backend.take_rows(prompts.turns.values, turns), lengths}));
    }
    const std::span<int> order = backend.integers(dialogue_of_row.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int row) { return dialogue_of_row[row]; });
    const nn::Integers lengths = nn::generate(backend, prompts.turns.lengths.size(), [&](int dialogue) {
      return std::ranges::count(dialogue_of_row, dialogue);
    });
    return {backend.take_rows(backend.stack(parts), order), lengths};
  }

  Tensor read(Backend& backend, const Level& level, nn::Sequences turns) const {
    if (level.representation) {  // 1-3
      turns.values = level.representation->over_itself(
          backend, {with_positions(backend, turns, positions_), turns.lengths}, turns.values);
    }
    return level.understanding ? (*level.understanding)(backend, turns) : turns.values;  // 9-11
  }

  // Equation 17's E. The softmax of equation 14 times a matrix is attention over the emotions.
  Tensor predicted_emotion(Backend& backend, Tensor pooled) const {
    const int count = spec_.labels.size();
    const nn::Integers all = nn::consecutive(backend, count);
    return backend.attend(pooled, backend.embed(predictor_, all), backend.embed(emotion_table_, all),
                          {nn::repeated(backend, pooled.rows, 0), nn::repeated(backend, pooled.rows, count)},
                          {});
  }

  bool follows_prediction_;
  nn::Parameter positions_;
  std::vector<Level> levels_;
  nn::Affine predictor_layer_;
  nn::Parameter predictor_;
  nn::Parameter emotion_table_;
  ReplyAttention reply_;
  nn::RecurrentWeights decoder_{};
};

}  // namespace

std::unique_ptr<Model> make_dialogcin(ModelSpec spec) { return std::make_unique<DialogCin>(std::move(spec)); }

}  // namespace mien
