// DESG: a sequence-to-sequence model that writes a reply in a given emotion. Its baselines Seq2Seq, EmoEmb,
// ECM and EmoDS are the same model with some mechanisms off. Equation numbers are the paper's.
#include <algorithm>
#include <cmath>

#include "models/generator.h"
#include "nn/layers.h"

namespace mien {
namespace {

using nn::Activation;
using nn::Backend;
using nn::Tensor;

struct Mechanisms {
  bool emotion_embedding;  // 13
  bool regulator;          // 14 to 19
  bool dictionary;         // 5 to 7
  bool word_gate;          // 8 to 11
  bool classifier;         // 20 to 23
};

Mechanisms read_mechanisms(const std::string& architecture, Options& options) {
  const bool desg = architecture == "desg";
  const bool ecm = architecture == "ecm";
  const bool lexical = desg || architecture == "emods";
  const bool regulator = options.flag("regulator", desg || ecm);
  // DESG without its regulator goes back to equation 13.
  return {options.flag("emotion_embedding", ecm || architecture == "emoemb" || (desg && !regulator)),
          regulator, options.flag("dictionary", lexical), options.flag("word_gate", lexical || ecm),
          options.flag("classifier", lexical)};
}

class Desg final : public Generator {
 public:
  explicit Desg(ModelSpec spec) : Generator(std::move(spec)) {
    Options& options = spec_.options;
    const Mechanisms has = read_mechanisms(spec_.architecture, options);
    const int embedding = options.integer("embedding", 192, 1, kMaxWidth);
    const int post = 2 * options.integer("encoder", 128, 1, kMaxWidth);
    const int hidden = options.integer("hidden", 256, 1, kMaxWidth);
    const int emotion = options.integer("emotion", 32, 1, kMaxWidth);
    additive_score_ = options.choice("dictionary_score", {"product", "additive"}) == "additive";
    dropout_ = options.number("dropout", 0.2, 0, 0.9);

    table_ = parameters_.add("embedding", spec_.vocabulary.size(), embedding, nn::Init::embedding);
    encoder_ = nn::RecurrentEncoder(parameters_, "encoder", nn::Cell::lstm, embedding, post / 2, 2);
    bridge_ = linear("bridge", post, hidden);
    int inputs = embedding + hidden;
    if (has.dictionary) {
      post_query_ = linear("dictionary.post", post, additive_score_ ? 1 : embedding);
      state_query_ = linear("dictionary.state", hidden, additive_score_ ? 1 : embedding);
      if (additive_score_) word_score_ = linear("dictionary.word", embedding, 1);
      inputs += embedding;
    }
    if (has.regulator) {
      first_emotion_ = emotion_table("regulator.start", emotion);
      read_gate_ = linear("regulator.read", inputs, emotion);
      write_gate_ = linear("regulator.write", hidden, emotion);
      inputs += emotion;
    }
    if (has.emotion_embedding) {
      static_emotion_ = emotion_table("emotion", emotion);
      inputs += emotion;
    }
    decoder_ = {parameters_.add("decoder.weight", 4 * hidden, inputs, nn::Init::fan_in),
                parameters_.add("decoder.bias", 1, 4 * hidden, nn::Init::lstm_bias)};

    int features = hidden;
    if (options.flag("post_attention", true)) {
      attention_ = linear("attention", hidden, post);
      features += post;
    }
    if (options.flag("emotion_in_head", spec_.architecture == "desg")) {
      head_emotion_ = emotion_table("head.emotion", emotion);
      features += emotion;
    }
    if (const int width = options.integer("head", 384, 0, kMaxWidth); width > 0) {
      head_layer_ = linear("head.layer", features, width);
      features = width;
    }
    if (options.flag("copying", true)) {
      copy_key_ = linear("copy.key", post + embedding, post / 2);
      copy_query_ = linear("copy.query", features, post / 2);
    }
    if (has.word_gate) word_gate_ = linear("head.gate", features, 1);
    words_ = WordLayer(parameters_, features, table_, options.flag("tied_embeddings", true));
    if (has.classifier) classifier_ = linear("classifier", embedding, spec_.labels.size());
  }

  Encoding encode(Backend& backend, const Prompts& prompts, DecoderState& state) const override {
    const nn::TokenBatch& posts = prompts.posts;
    const Tensor words = embed(backend, posts.ids);
    const auto [steps, last] = encoder_(backend, {words, posts.lengths});  // 1-3
    state = {.prompts = nn::consecutive(backend, posts.size()),
             .hidden = backend.activate(backend.linear(last, bridge_), Activation::tanh)};
    state.cell = backend.filled(0, posts.size(), state.hidden.cols);
    if (first_emotion_) state.emotion = embed_emotions(backend, first_emotion_, prompts);

    Encoding encoding{.prompts = prompts,
                      .context = {steps, steps, nn::sequence_ranges(backend, posts.lengths)}};
    if (static_emotion_) encoding.emotion = embed_emotions(backend, static_emotion_, prompts);
    if (post_query_.weight) {
      encoding.summary = backend.linear(last, post_query_);
      encoding.lexicon = lexicon_memory(backend, prompts.emotions);
    }
    if (copy_key_.weight) {
      encoding.copy_keys =
          backend.activate(backend.linear(backend.join({steps, words}), copy_key_), Activation::tanh);
      encoding.copy_columns = nn::generate(
          backend, posts.ids.size(), [&](int word) { return prompts.shortlist.column_of(posts.ids[word]); });
    }
    return encoding;
  }

  Tensor step(Backend& backend, const Encoding& encoding, DecoderState& state,
              nn::Integers previous_words) const override {
    const Tensor context = state_query_.weight ? dictionary_context(backend, encoding, state) : Tensor();
    const Tensor inputs = backend.join({embed(backend, previous_words), context, state.hidden});
    const Tensor read = state.emotion ? backend.multiply(gate(backend, inputs, read_gate_), state.emotion)
                                      : Tensor();  // 14, 16
    const Tensor fixed = encoding.emotion ? backend.take_rows(encoding.emotion, state.prompts) : Tensor();
    const nn::LstmState next = backend.lstm_step(
        backend.linear(backend.join({inputs, read, fixed}), decoder_), state.cell);  // 4, 13, 18
    state.hidden = next.hidden;
    state.cell = next.cell;
    if (state.emotion)
      state.emotion = backend.multiply(gate(backend, state.hidden, write_gate_), state.emotion);  // 15, 17
    return state.hidden;
  }

  // Equations 8 to 11. The other emotions' words count as generic, so that no word has probability zero.
  NextWord head(Backend& backend, const Encoding& encoding, Tensor states,
                nn::Integers prompts) const override {
    const Memory& post = encoding.context;
    const nn::Ranges post_rows = nn::pick(backend, post.rows, prompts);
    Tensor attended;
    if (attention_.weight)
      attended = backend.attend(backend.linear(states, attention_), post.keys, post.values, post_rows, {});
    Tensor emotion;
    if (head_emotion_)
      emotion = backend.take_rows(embed_emotions(backend, head_emotion_, encoding.prompts), prompts);
    Tensor features = backend.dropout(backend.join({states, attended, emotion}), dropout_);
    if (head_layer_.weight)
      features = backend.activate(backend.linear(features, head_layer_), Activation::relu);

    nn::WordHead head;
    if (word_gate_.weight) {
      head.gate = gate_logit(backend, features, encoding.prompts.strength);
      head.special = nn::pick(backend, lexicon_columns(backend, encoding.prompts), prompts);
    }
    if (copy_query_.weight)
      head.copying = {backend.linear(features, copy_query_), encoding.copy_keys, post_rows,
                      encoding.copy_columns};
    return {words_(backend, features, encoding.prompts.shortlist, head), head.gate};
  }

  // Equations 20 to 23. Averaging over steps comes before the product with the embeddings, which is equal and
  // far cheaper.
  EmotionLogits classify_replies(Backend& backend, const ForcedOutputs& forced) const override {
    if (!classifier_.weight) return {};
    const auto mean = [&](Tensor steps) {
      return nn::pool_whole(backend, {steps, forced.lengths}, nn::Pool::mean);
    };
    const Tensor expected =
        backend.matmul(mean(backend.activate(forced.words.log_probabilities, Activation::exp)),
                       backend.embed(table_, nn::consecutive(backend, spec_.vocabulary.size())));
    return {backend.linear(expected, classifier_),
            backend.linear(mean(backend.embed(table_, forced.targets)), classifier_)};
  }

 private:
  nn::Affine linear(const char* name, int inputs, int outputs) {
    return nn::add_linear(parameters_, name, inputs, outputs);
  }

  nn::Parameter emotion_table(const char* name, int width) {
    return parameters_.add(name, spec_.labels.size(), width, nn::Init::embedding);
  }

  Tensor embed(Backend& backend, nn::Integers words) const {
    return backend.dropout(backend.embed(table_, words), dropout_);
  }

  static Tensor gate(Backend& backend, Tensor x, const nn::Affine& layer) {
    return backend.activate(backend.linear(x, layer), Activation::sigmoid);
  }

  // Equation 10. The odds of an emotion word grow with the square of the strength.
  Tensor gate_logit(Backend& backend, Tensor features, float strength) const {
    const Tensor logit = backend.linear(features, word_gate_);
    if (strength == 1) return logit;
    return backend.add(logit, backend.filled(2 * std::log(std::max(strength, 0.01F)), logit.rows, 1));
  }

  // Each prompt's lexicon, which is one run of the shortlist's columns.
  nn::Ranges lexicon_columns(Backend& backend, const Prompts& prompts) const {
    const auto first = [&](int prompt) { return spec_.lexicon_bounds[prompts.emotions[prompt]]; };
    const nn::Integers begins = nn::generate(backend, prompts.emotions.size(), [&](int prompt) {
      return std::max(0, prompts.shortlist.column_of(first(prompt)));
    });
    return {begins, nn::generate(backend, begins.size(), [&](int prompt) {
              return begins[prompt] + spec_.lexicon_bounds[prompts.emotions[prompt] + 1] - first(prompt);
            })};
  }

  Memory lexicon_memory(Backend& backend, nn::Integers emotions) const {
    const std::vector<int>& bounds = spec_.lexicon_bounds;
    const auto [lowest, highest] = std::ranges::minmax(emotions);
    const int first = bounds[lowest];
    const auto rows = [&](int side) {
      return nn::generate(backend, emotions.size(),
                          [&](int prompt) { return bounds[emotions[prompt] + side] - first; });
    };
    const Tensor words = backend.embed(table_, nn::consecutive(backend, bounds[highest + 1] - first, first));
    const Tensor keys =
        additive_score_ ? backend.join({backend.filled(1, words.rows, 1), backend.linear(words, word_score_)})
                        : words;
    return {keys, words, {rows(0), rows(1)}};
  }

  // Equations 5 to 7. The paper's additive score is the product of [post term + state term, 1] and
  // [1, word term]. It leaves the attention nearly uniform, so the default lets state and word interact.
  Tensor dictionary_context(Backend& backend, const Encoding& encoding, const DecoderState& state) const {
    Tensor query = backend.add(backend.take_rows(encoding.summary, state.prompts),
                               backend.linear(state.hidden, state_query_));
    if (additive_score_) query = backend.join({query, backend.filled(1, query.rows, 1)});
    const Memory& lexicon = encoding.lexicon;
    const Tensor context =
        backend.attend(query, lexicon.keys, lexicon.values, nn::pick(backend, lexicon.rows, state.prompts),
                       {.weighting = additive_score_ ? nn::Weighting::squashed : nn::Weighting::softmax});
    return nn::scaled(backend, context, std::min(encoding.prompts.strength, 1.0F));
  }

  bool additive_score_;
  float dropout_;
  nn::Parameter table_;
  nn::RecurrentEncoder encoder_;
  nn::Affine bridge_;
  nn::Affine post_query_, state_query_, word_score_;  // alpha, beta and gamma of equation 7
  nn::Parameter first_emotion_, static_emotion_, head_emotion_;
  nn::Affine read_gate_, write_gate_;
  nn::Affine decoder_;
  nn::Affine attention_;
  nn::Affine head_layer_;
  nn::Affine copy_key_, copy_query_;
  nn::Affine word_gate_;  // eta of equation 10
  WordLayer words_;       // the rows of W_g and W_e
  nn::Affine classifier_;
};

}  // namespace

std::unique_ptr<Model> make_desg(ModelSpec spec) { return std::make_unique<Desg>(std::move(spec)); }

}  // namespace mien
