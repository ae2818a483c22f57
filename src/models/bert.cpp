// BERT's encoder (Devlin et al. 2019), which RoBERTa, XLM-R and MiniLM share, under a mean over the tokens.
#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "models/model.h"
#include "nn/layers.h"
#include "text/subwords.h"

namespace mien {
namespace {

constexpr int kPositions = 128;
constexpr int kMarkers = 2;  // the start and end tokens
constexpr int kMaxLayers = 96;

struct Layer {
  nn::Affine query, key, value, mix, attention_norm;
  nn::Affine expand, contract, norm;
};

class Bert final : public ClassifierModel {
 public:
  explicit Bert(ModelSpec spec) : ClassifierModel(std::move(spec)) {
    Options& options = spec_.options;
    const int width = options.integer("hidden", 64, 1, kMaxWidth);
    const int heads = options.integer("heads", 4, 1, width);
    const int inner = options.integer("feed_forward", 4 * width, 1, 4 * kMaxWidth);
    const int layers = options.integer("layers", 2, 1, kMaxLayers);
    if (width % heads != 0) throw Error("model.heads is {}; it must divide model.hidden, {}", heads, width);
    attention_ = {.heads = heads, .scale = std::sqrt(static_cast<float>(heads) / width)};
    epsilon_ = options.number("epsilon", 1e-5, 1e-30, 1);
    dropout_ = options.number("dropout", 0.1, 0, 0.9);

    if (!spec_.subwords.empty()) subwords_ = std::make_unique<Subwords>(spec_.subwords);
    const int words = subwords_ ? subwords_->size() : spec_.vocabulary.size();
    table_ = parameters_.add("embedding", words, width, nn::Init::embedding);
    positions_ = parameters_.add("positions", kPositions, width, nn::Init::embedding);
    input_norm_ = nn::add_layer_norm(parameters_, "input_norm", width);
    for (int index = 0; index < layers; ++index) add_layer(fmt::format("layer.{}.", index), width, inner);
    output_ = nn::add_linear(parameters_, "output", width, spec_.labels.size());
  }

  std::unique_ptr<Tokenizer> make_tokenizer() const override {
    return subwords_ ? subwords_->make_tokenizer() : ClassifierModel::make_tokenizer();
  }

  int window() const override { return kPositions - kMarkers; }

  nn::Tensor logits(nn::Backend& backend, const nn::TokenBatch& texts) const override {
    const nn::TokenBatch tokens = with_markers(backend, texts);
    const nn::Ranges own_text = nn::own_sequences(backend, tokens.lengths);
    const nn::Integers positions =
        nn::generate(backend, tokens.ids.size(), [&](int row) { return row - own_text.begins[row]; });

    const std::size_t mark = backend.mark();
    nn::Tensor x = add_and_norm(backend, backend.embed(table_, tokens.ids),
                                backend.embed(positions_, positions), input_norm_);
    // Only here and before the output: on a CPU, drawing masks in every layer slows training too much.
    x = backend.dropout(x, dropout_);
    for (const Layer& layer : layers_) {
      x = transform(backend, layer, x, own_text);
      backend.rewind(mark, std::array{&x});
    }
    const nn::Tensor mean = nn::pool_whole(backend, {x, tokens.lengths}, nn::Pool::mean);
    return backend.linear(backend.dropout(mean, dropout_), output_);
  }

 private:
  void add_layer(const std::string& prefix, int width, int inner) {
    layers_.push_back({nn::add_linear(parameters_, prefix + "query", width, width),
                       nn::add_linear(parameters_, prefix + "key", width, width),
                       nn::add_linear(parameters_, prefix + "value", width, width),
                       nn::add_linear(parameters_, prefix + "mix", width, width),
                       nn::add_layer_norm(parameters_, prefix + "attention_norm", width),
                       nn::add_linear(parameters_, prefix + "expand", width, inner),
                       nn::add_linear(parameters_, prefix + "contract", inner, width),
                       nn::add_layer_norm(parameters_, prefix + "norm", width)});
  }

  nn::TokenBatch with_markers(nn::Backend& backend, const nn::TokenBatch& texts) const {
    const std::span<int> ids = backend.integers(texts.ids.size() + kMarkers * texts.lengths.size());
    auto from = texts.ids.begin();
    auto to = ids.begin();
    for (const int length : texts.lengths) {
      if (length > window()) throw Error("bert reads {} tokens at once, and was given {}", window(), length);
      *to++ = subwords_ ? subwords_->spec().start : Vocabulary::kBoundary;
      to = std::copy_n(from, length, to);
      *to++ = subwords_ ? subwords_->spec().end : Vocabulary::kBoundary;
      from += length;
    }
    return {ids,
            nn::generate(backend, texts.size(), [&](int text) { return texts.lengths[text] + kMarkers; })};
  }

  nn::Tensor transform(nn::Backend& backend, const Layer& layer, nn::Tensor x,
                       const nn::Ranges& own_text) const {
    const nn::Tensor attended = backend.attend(backend.linear(x, layer.query), backend.linear(x, layer.key),
                                               backend.linear(x, layer.value), own_text, attention_);
    x = add_and_norm(backend, x, backend.linear(attended, layer.mix), layer.attention_norm);
    const nn::Tensor expanded = backend.activate(backend.linear(x, layer.expand), nn::Activation::gelu);
    return add_and_norm(backend, x, backend.linear(expanded, layer.contract), layer.norm);
  }

  nn::Tensor add_and_norm(nn::Backend& backend, nn::Tensor a, nn::Tensor b, const nn::Affine& norm) const {
    return backend.layer_norm(backend.add(a, b), norm, epsilon_);
  }

  std::unique_ptr<const Subwords> subwords_;  // null when it reads the plain vocabulary
  nn::AttentionOptions attention_;
  float epsilon_;
  float dropout_;
  nn::Parameter table_;
  nn::Parameter positions_;
  nn::Affine input_norm_;
  std::vector<Layer> layers_;
  nn::Affine output_;
};

}  // namespace

std::unique_ptr<Model> make_bert(ModelSpec spec) { return std::make_unique<Bert>(std::move(spec)); }

}  // namespace mien
