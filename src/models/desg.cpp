// DESG: a sequence-to-sequence model that writes a reply in a given emotion. Equation numbers are the
// paper's.
#include <algorithm>

#include "models/generator.h"
#include "models/registry.h"
#include "nn/layers.h"

namespace mien {
namespace {

using nn::Activation;
using nn::Backend;
using nn::Tensor;

class Desg final : public Generator {
 public:
  explicit Desg(ModelSpec spec) : Generator(std::move(spec)) {
    Options& options = spec_.options;
    const int embedding = options.integer("embedding", 192, 1, kMaxWidth);
    const int encoder = options.integer("encoder", 128, 1, kMaxWidth);
    const int hidden = options.integer("hidden", 256, 1, kMaxWidth);
    const int emotion = options.integer("emotion", 32, 1, kMaxWidth);
    additive_score_ = options.choice("dictionary_score", {"product", "additive"}) == "additive";
    const bool attends = options.flag("post_attention", true);
    const bool tied = options.flag("tied_embeddings", true);
    dropout_ = options.number("dropout", 0.2, 0, 0.9);

    const int words = spec_.vocabulary.size();
    const auto linear = [&](const char* name, int inputs, int outputs) {
      return nn::add_linear(parameters_, name, inputs, outputs);
    };
    table_ = parameters_.add("embedding", words, embedding, nn::Init::embedding);
    encoder_ = nn::RecurrentEncoder(parameters_, "encoder", nn::Cell::lstm, embedding, encoder, 2);
    bridge_ = linear("bridge", 2 * encoder, hidden);
    post_query_ = linear("dictionary.post", 2 * encoder, additive_score_ ? 1 : embedding);
    state_query_ = linear("dictionary.state", hidden, additive_score_ ? 1 : embedding);
    if (additive_score_) word_score_ = linear("dictionary.word", embedding, 1);
    emotion_table_ = parameters_.add("regulator.start", spec_.labels.size(), emotion, nn::Init::embedding);
    read_gate_ = linear("regulator.read", 2 * embedding + hidden, emotion);
    write_gate_ = linear("regulator.write", hidden, emotion);
    decoder_ = {
        parameters_.add("decoder.weight", 4 * hidden, 2 * embedding + emotion + hidden, nn::Init::fan_in),
        parameters_.add("decoder.bias", 1, 4 * hidden, nn::Init::lstm_bias)};

    int features = hidden;
    if (attends) {
      attention_ = linear("attention", hidden, 2 * encoder);
      features += 2 * encoder;
    }
    if (options.flag("emotion_in_head", true)) {
      head_emotion_ = parameters_.add("head.emotion", spec_.labels.size(), emotion, nn::Init::embedding);
      features += emotion;
    }
    word_gate_ = linear("head.gate", features, 1);
    if (tied) {
      projection_ = linear("head.projection", features, embedding);
      words_ = {table_, parameters_.add("head.words.bias", 1, words, nn::Init::zeros)};
    } else {
      words_ = linear("head.words", features, words);
    }
    classifier_ = linear("classifier", embedding, spec_.labels.size());
  }

  int window() const override { return 48; }

  Encoding encode(Backend& backend, const Prompts& prompts, DecoderState& state) const override {
    const int count = prompts.posts.size();
    const auto [steps, last] =
        encoder_(backend, {embed(backend, prompts.posts.ids), prompts.posts.lengths});  // 1-3
    state.prompts = nn::generate(backend, count, [](int prompt) { return prompt; });
    state.hidden = backend.activate(backend.linear(last, bridge_), Activation::tanh);
    state.cell = backend.filled(0, count, state.hidden.cols);
    state.emotion = backend.embed(emotion_table_, prompts.emotions);

    Encoding encoding{.emotions = prompts.emotions,
                      .summary = backend.linear(last, post_query_),
                      .words = steps,
                      .word_rows = nn::sequence_ranges(backend, prompts.posts.lengths)};
    add_lexicons(backend, encoding);
    return encoding;
  }

  Tensor step(Backend& backend, const Encoding& encoding, DecoderState& state,
              nn::Integers previous_words) const override {
    const Tensor word = embed(backend, previous_words);
    const Tensor inputs = backend.join({word, dictionary_context(backend, encoding, state), state.hidden});
    const Tensor read = backend.multiply(gate(backend, inputs, read_gate_), state.emotion);  // 14, 16
    const nn::LstmState next =
        backend.lstm_step(backend.linear(backend.join({inputs, read}), decoder_), state.cell);  // 18
    state.hidden = next.hidden;
    state.cell = next.cell;
    state.emotion = backend.multiply(gate(backend, state.hidden, write_gate_), state.emotion);  // 15, 17
    return state.hidden;
  }

  // Equations 8 to 11. The other emotions' words count as generic, so that no word has probability zero.
  Tensor head(Backend& backend, const Encoding& encoding, Tensor states,
              nn::Integers prompts) const override {
    const nn::Integers emotions = nn::pick(backend, encoding.emotions, prompts);
    Tensor attended;
    if (attention_.weight) {
      attended = backend.attend(backend.linear(states, attention_), encoding.words, encoding.words,
                                nn::pick(backend, encoding.word_rows, prompts), {});
    }
    const Tensor emotion = head_emotion_ ? backend.embed(head_emotion_, emotions) : Tensor();
    const Tensor features = backend.dropout(backend.join({states, attended, emotion}), dropout_);
    return backend.word_distribution(projection_.weight ? backend.linear(features, projection_) : features,
                                     words_, backend.linear(features, word_gate_),
                                     nn::pick(backend, lexicons(), emotions));
  }

  // Equations 20 to 23. Averaging over steps comes before the product with the embeddings, which is equal and
  // far cheaper.
  EmotionLogits classify_replies(Backend& backend, const ForcedOutputs& forced) const override {
    const auto mean = [&](Tensor steps) {
      return nn::pool_whole(backend, {steps, forced.lengths}, nn::Pool::mean);
    };
    const nn::Integers all_words =
        nn::generate(backend, spec_.vocabulary.size(), [](int word) { return word; });
    const Tensor expected = backend.matmul(mean(backend.activate(forced.log_probabilities, Activation::exp)),
                                           backend.embed(table_, all_words));
    return {backend.linear(expected, classifier_),
            backend.linear(mean(backend.embed(table_, forced.targets)), classifier_)};
  }

 private:
  Tensor embed(Backend& backend, nn::Integers words) const {
    return backend.dropout(backend.embed(table_, words), dropout_);
  }

  static Tensor gate(Backend& backend, Tensor x, const nn::Affine& layer) {
    return backend.activate(backend.linear(x, layer), Activation::sigmoid);
  }

  // Each emotion's range of word ids.
  nn::Ranges lexicons() const {
    const nn::Integers bounds = spec_.lexicon_bounds;
    return {bounds.first(bounds.size() - 1), bounds.subspan(1)};
  }

  void add_lexicons(Backend& backend, Encoding& encoding) const {
    const nn::Ranges ids = nn::pick(backend, lexicons(), encoding.emotions);
    const int first = *std::min_element(ids.begins.begin(), ids.begins.end());
    const int count = *std::max_element(ids.ends.begin(), ids.ends.end()) - first;
    const auto rows = [&](nn::Integers bounds) {
      return nn::generate(backend, bounds.size(), [&](int prompt) { return bounds[prompt] - first; });
    };
    encoding.lexicon_rows = {rows(ids.begins), rows(ids.ends)};
    const Tensor words =
        backend.embed(table_, nn::generate(backend, count, [&](int row) { return first + row; }));
    encoding.lexicon_values = words;
    encoding.lexicon_keys =
        additive_score_ ? backend.join({backend.filled(1, count, 1), backend.linear(words, word_score_)})
                        : words;
  }

  // Equations 5 to 7. The paper's additive score is the product of [post term + state term, 1] and
  // [1, word term]. It leaves the attention nearly uniform, so the default lets state and word interact.
  Tensor dictionary_context(Backend& backend, const Encoding& encoding, const DecoderState& state) const {
    Tensor query = backend.add(backend.take_rows(encoding.summary, state.prompts),
                               backend.linear(state.hidden, state_query_));
    if (additive_score_) query = backend.join({query, backend.filled(1, query.rows, 1)});
    return backend.attend(query, encoding.lexicon_keys, encoding.lexicon_values,
                          nn::pick(backend, encoding.lexicon_rows, state.prompts),
                          {.squash = additive_score_});
  }

  bool additive_score_;
  float dropout_;
  nn::Parameter table_;
  nn::RecurrentEncoder encoder_;
  nn::Affine bridge_;
  nn::Affine post_query_, state_query_, word_score_;  // alpha, beta and gamma of equation 7
  nn::Parameter emotion_table_;
  nn::Affine read_gate_, write_gate_;
  nn::Affine decoder_;
  nn::Affine attention_;
  nn::Parameter head_emotion_;
  nn::Affine word_gate_;  // eta of equation 10
  nn::Affine projection_;
  nn::Affine words_;  // the rows of W_g and W_e
  nn::Affine classifier_;
};

}  // namespace

std::unique_ptr<Model> make_desg(ModelSpec spec) { return std::make_unique<Desg>(std::move(spec)); }

}  // namespace mien
