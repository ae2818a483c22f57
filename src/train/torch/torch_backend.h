#pragma once

#include <ATen/ATen.h>

#include <deque>
#include <vector>

#include "nn/backend.h"

namespace mien {

// The tensor interface on libtorch, so that autograd follows a model's ordinary code.
class TorchBackend final : public nn::Backend {
 public:
  // Activations have type `compute`, apart from log-probabilities.
  TorchBackend(const nn::Parameters& parameters, const nn::FloatWeights& weights, at::Device device,
               at::ScalarType compute);

  const std::vector<at::Tensor>& weights() const { return weights_; }
  static const at::Tensor& unwrap(nn::Tensor x) { return *static_cast<at::Tensor*>(x.handle); }
  nn::Tensor wrap(at::Tensor x);

  // Every tensor is made with one of these, and so is on the device. Only read() waits for it.
  at::TensorOptions options(at::ScalarType type) const { return at::device(device_).dtype(type); }
  at::Tensor indices(nn::Integers values) const;
  at::Tensor places(std::span<const std::int64_t> values) const;
  at::Tensor floats(std::span<const float> values, std::int64_t rows, std::int64_t cols) const;
  // Row -1 gives zeros.
  at::Tensor gather(const at::Tensor& x, nn::Integers rows) const;

  void reset() override;
  std::span<int> integers(std::size_t count) override { return integers_.emplace_back(count); }
  nn::Tensor constant(std::span<const float> values, int rows, int cols) override;
  nn::Tensor filled(float value, int rows, int cols) override;
  std::span<const float> read(nn::Tensor x) override;

  nn::Tensor embed(nn::Parameter table, nn::Integers ids) override;
  nn::Tensor linear(nn::Tensor x, const nn::Affine& layer) override;
  nn::Tensor matmul(nn::Tensor a, nn::Tensor b) override;
  nn::Sequences embed_convolve(nn::Parameter table, const nn::Affine& taps, const nn::TokenBatch& tokens,
                               int window, float dropout) override;
  nn::Tensor convolve_whole(const nn::WordConvolution& layer, const nn::TokenBatch& tokens,
                            nn::Integers extra_rows, float dropout) override;
  nn::Sequences pool(const nn::Sequences& x, nn::Pool kind, int window) override;
  nn::Tensor recur(const nn::Sequences& x, const nn::RecurrentWeights& weights, bool reverse,
                   nn::Tensor start) override;
  nn::LstmState lstm_step(nn::Tensor gates, nn::Tensor cell) override;
  nn::Tensor attend(nn::Tensor queries, nn::Tensor keys, nn::Tensor values, const nn::Ranges& ranges,
                    const nn::AttentionOptions& options) override;
  nn::Tensor layer_norm(nn::Tensor x, const nn::Affine& gain_and_bias, float epsilon) override;
  nn::Tensor word_distribution(nn::Tensor features, const nn::WordHead& head) override;

  nn::Tensor add(nn::Tensor a, nn::Tensor b) override { return wrap(unwrap(a) + unwrap(b)); }
  nn::Tensor multiply(nn::Tensor a, nn::Tensor b) override { return wrap(unwrap(a) * unwrap(b)); }
  nn::Tensor activate(nn::Tensor x, nn::Activation activation) override;
  nn::Tensor dropout(nn::Tensor x, float probability) override;

  nn::Tensor take_rows(nn::Tensor x, nn::Integers rows) override;
  nn::Tensor join(std::initializer_list<nn::Tensor> parts) override;
  nn::Tensor stack(std::span<const nn::Tensor> parts) override;
  nn::Tensor reshape(nn::Tensor x, int rows, int cols) override {
    return wrap(unwrap(x).reshape({rows, cols}));
  }

 private:
  nn::Tensor gru(const nn::Sequences& x, const nn::RecurrentWeights& weights, bool reverse, nn::Tensor start);
  // The logits of a head's columns.
  at::Tensor word_logits(nn::Tensor features, const nn::WordHead& head);
  // Before the ReLU.
  at::Tensor convolve(nn::Parameter table, const nn::Affine& taps, const nn::TokenBatch& tokens,
                      float dropout);
  // In the compute type, converted once between resets.
  const at::Tensor& weight(nn::Parameter parameter);
  at::Tensor bias(nn::Parameter parameter) { return parameter ? weight(parameter).view({-1}) : at::Tensor(); }

  at::Device device_;
  at::ScalarType compute_;
  std::vector<at::Tensor> weights_;
  std::vector<at::Tensor> converted_;
  std::deque<at::Tensor> tensors_;
  std::deque<std::vector<int>> integers_;
};

}  // namespace mien
