// The recurrent classifiers: the Emotional Trigger paper's LSTM, and the RNN, LSTM and Bi-LSTM of DESG's
// Table 2.
#include "models/model.h"
#include "nn/layers.h"

namespace mien {
namespace {

class Recurrent final : public ClassifierModel {
 public:
  explicit Recurrent(ModelSpec spec) : ClassifierModel(std::move(spec)) {
    Options& options = spec_.options;
    const int embedding = options.integer("embedding", 128, 1, kMaxWidth);
    const int hidden = options.integer("hidden", 128, 1, kMaxWidth);
    const int directions = spec_.architecture == "bilstm" ? 2 : 1;
    const nn::Cell cell = spec_.architecture == "rnn" ? nn::Cell::rnn : nn::Cell::lstm;
    max_over_time_ = options.flag("max_over_time", true);
    dropout_ = options.number("dropout", 0.3, 0, 0.9);
    output_dropout_ = options.number("output_dropout", 0.3, 0, 0.9);
    table_ = parameters_.add("embedding", spec_.vocabulary.size(), embedding, nn::Init::embedding);
    encoder_ = nn::RecurrentEncoder(parameters_, "encoder", cell, embedding, hidden, directions);
    output_ = nn::add_linear(parameters_, "output", directions * hidden, spec_.labels.size());
  }

  nn::Tensor logits(nn::Backend& backend, const nn::TokenBatch& texts) const override {
    const nn::Tensor words = backend.dropout(backend.embed(table_, texts.ids), dropout_);
    const auto [steps, last] = encoder_(backend, {words, texts.lengths});
    const nn::Tensor features =
        max_over_time_ ? nn::pool_whole(backend, {steps, texts.lengths}, nn::Pool::max) : last;
    return backend.linear(backend.dropout(features, output_dropout_), output_);
  }

 private:
  bool max_over_time_;
  float dropout_;
  float output_dropout_;
  nn::Parameter table_;
  nn::RecurrentEncoder encoder_;
  nn::Affine output_;
};

}  // namespace

std::unique_ptr<Model> make_recurrent(ModelSpec spec) { return std::make_unique<Recurrent>(std::move(spec)); }

}  // namespace mien
