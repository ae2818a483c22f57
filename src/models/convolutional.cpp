// The Emotional Trigger paper's CNN and CNN_LSTM (its figure 5). They differ in what reads the pooled steps.
#include "models/model.h"
#include "nn/layers.h"

namespace mien {
namespace {

class Convolutional final : public ClassifierModel {
 public:
  explicit Convolutional(ModelSpec spec) : ClassifierModel(std::move(spec)) {
    Options& options = spec_.options;
    const int embedding = options.integer("embedding", 128, 1, kMaxWidth);
    const int filters = options.integer("filters", 256, 1, kMaxWidth);
    const int width = options.integer("width", 3, 1, 15);
    pool_ = options.integer("pool", 4, 1, window());
    dropout_ = options.number("dropout", 0.3, 0, 0.9);
    output_dropout_ = options.number("output_dropout", 0.3, 0, 0.9);
    table_ = parameters_.add("embedding", spec_.vocabulary.size(), embedding, nn::Init::embedding);
    taps_ = {parameters_.add("convolution.weight", width * filters, embedding, nn::Init::fan_in),
             parameters_.add("convolution.bias", 1, filters, nn::Init::zeros)};

    int features = 0;
    if (spec_.architecture == "cnn_lstm") {
      features = options.integer("hidden", 64, 1, kMaxWidth);
      lstm_ = nn::add_recurrent(parameters_, "lstm", nn::Cell::lstm, filters, features);
    }
    max_over_time_ = options.flag("max_over_time", true);
    if (max_over_time_) features += filters;
    if (features == 0) {
      slots_ = (window() - 1) / pool_ + 1;
      features = slots_ * filters;
    }
    output_ = nn::add_linear(parameters_, "output", features, spec_.labels.size());
  }

  bool reads_marked_words() const override { return true; }

  nn::Tensor logits(nn::Backend& backend, const nn::TokenBatch& texts) const override {
    const nn::Sequences pooled = backend.embed_convolve(table_, taps_, texts, pool_, dropout_);
    nn::Tensor features;
    if (lstm_.hidden)
      features = nn::last_steps(backend, {backend.recur(pooled, lstm_, false, {}), pooled.lengths});
    if (max_over_time_) features = backend.join({features, nn::pool_whole(backend, pooled, nn::Pool::max)});
    if (!features) features = flatten(backend, pooled);
    return backend.linear(backend.dropout(features, output_dropout_), output_);
  }

 private:
  // The paper pads each text at the front to a whole window, so its steps fill the last slots.
  nn::Tensor flatten(nn::Backend& backend, const nn::Sequences& pooled) const {
    const nn::Ranges rows = nn::sequence_ranges(backend, pooled.lengths);
    const int texts = pooled.lengths.size();
    const nn::Integers padded = nn::generate(backend, texts * slots_, [&](int slot) {
      const int row = rows.ends[slot / slots_] - slots_ + slot % slots_;
      return row < rows.begins[slot / slots_] ? -1 : row;
    });
    return backend.reshape(backend.take_rows(pooled.values, padded), texts, slots_ * pooled.values.cols);
  }

  int pool_;
  int slots_ = 0;
  bool max_over_time_;
  float dropout_;
  float output_dropout_;
  nn::Parameter table_;
  nn::Affine taps_;
  nn::RecurrentWeights lstm_{};
  nn::Affine output_;
};

}  // namespace

std::unique_ptr<Model> make_convolutional(ModelSpec spec) {
  return std::make_unique<Convolutional>(std::move(spec));
}

}  // namespace mien
