// The shipped classifier: a convolution that is pooled over the whole text, and one hidden layer. Each pair
// of Chinese characters adds a row of its own to the convolution.
#include "models/model.h"
#include "nn/layers.h"
#include "text/chinese_pairs.h"

namespace mien {
namespace {

class PairCnn final : public ClassifierModel {
 public:
  explicit PairCnn(ModelSpec spec) : ClassifierModel(std::move(spec)), chinese_(spec_.vocabulary) {
    constexpr int kMostRows = 1 << 22;
    Options& options = spec_.options;
    const int embedding = options.integer("embedding", 128, 1, kMaxWidth);
    const int filters = options.integer("filters", 128, 1, kMaxWidth);
    const int width = options.integer("width", 3, 1, 15);
    const int hidden = options.integer("hidden", 96, 1, kMaxWidth);
    const int pairs = options.integer("pairs", spec_.knows(Language::chinese) ? 16384 : 0, 0, kMostRows);
    dropout_ = options.number("dropout", 0.2, 0, 0.9);
    output_dropout_ = options.number("output_dropout", 0.1, 0, 0.9);

    convolution_ = {parameters_.add("embedding", spec_.vocabulary.size(), embedding, nn::Init::embedding),
                    {parameters_.add("convolution.weight", width * filters, embedding, nn::Init::fan_in),
                     parameters_.add("convolution.bias", 1, filters, nn::Init::zeros)}};
    if (pairs > 0) convolution_.extra = parameters_.add("pairs", pairs, filters, nn::Init::zeros);
    hidden_ = nn::add_linear(parameters_, "hidden", 2 * filters, hidden);
    output_ = nn::add_linear(parameters_, "output", 2 * filters + hidden, spec_.labels.size());
  }

  bool reads_marked_words() const override { return true; }

  nn::Tensor logits(nn::Backend& backend, const nn::TokenBatch& texts) const override {
    const nn::Tensor pooled = backend.dropout(
        backend.convolve_whole(convolution_, texts, pair_rows(backend, texts), dropout_), output_dropout_);
    const nn::Tensor hidden = backend.activate(backend.linear(pooled, hidden_), nn::Activation::relu);
    return backend.linear(backend.join({pooled, hidden}), output_);
  }

 private:
  nn::Integers pair_rows(nn::Backend& backend, const nn::TokenBatch& texts) const {
    if (!convolution_.extra || !chinese_.any_in(texts.ids)) return {};
    const std::span<int> rows = backend.integers(texts.ids.size());
    int begin = 0;
    for (const int length : texts.lengths) {
      chinese_.find(texts.ids.subspan(begin, length), parameters_[convolution_.extra.index].rows,
                    rows.subspan(begin));
      begin += length;
    }
    return rows;
  }

  ChinesePairs chinese_;
  float dropout_;
  float output_dropout_;
  nn::WordConvolution convolution_;
  nn::Affine hidden_;
  nn::Affine output_;
};

}  // namespace

std::unique_ptr<Model> make_pair_cnn(ModelSpec spec) { return std::make_unique<PairCnn>(std::move(spec)); }

}  // namespace mien
