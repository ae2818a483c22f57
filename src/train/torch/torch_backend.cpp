#include "train/torch/torch_backend.h"

#include <c10/core/GradMode.h>

#include <algorithm>

namespace mien {
namespace {

using nn::Integers;
using nn::Tensor;

// A copy from pinned memory lets the host go on, where a plain one waits for the GPU to catch up.
template <class Stored, class Value>
at::Tensor upload(std::span<const Value> values, at::Device device) {
  const at::Tensor staged =
      at::empty({std::ssize(values)}, at::dtype<Stored>().pinned_memory(device.is_cuda()));
  std::copy(values.begin(), values.end(), staged.data_ptr<Stored>());
  return staged.to(device, staged.scalar_type(), /*non_blocking=*/true);
}

}  // namespace

TorchBackend::TorchBackend(const nn::Parameters& parameters, const nn::FloatWeights& weights,
                           at::Device device, at::ScalarType compute)
    : device_(device), compute_(compute) {
  for (const nn::ParameterSpec& spec : parameters)
    weights_.push_back(floats(weights[weights_.size()], spec.rows, spec.cols).clone());  // not a view
}

Tensor TorchBackend::wrap(at::Tensor x) {
  at::Tensor& kept = tensors_.emplace_back(std::move(x));
  return {&kept, static_cast<int>(kept.size(0)), static_cast<int>(kept.size(1))};
}

at::Tensor TorchBackend::indices(Integers values) const { return upload<std::int64_t>(values, device_); }

at::Tensor TorchBackend::places(std::span<const std::int64_t> values) const {
  return upload<std::int64_t>(values, device_);
}

at::Tensor TorchBackend::floats(std::span<const float> values, std::int64_t rows, std::int64_t cols) const {
  return upload<float>(values, device_).view({rows, cols});
}

at::Tensor TorchBackend::gather(const at::Tensor& x, Integers rows) const {
  if (std::find(rows.begin(), rows.end(), -1) == rows.end()) return x.index_select(0, indices(rows));
  return at::constant_pad_nd(x, {0, 0, 1, 0}).index_select(0, indices(rows) + 1);
}

const at::Tensor& TorchBackend::weight(nn::Parameter parameter) {
  converted_.resize(weights_.size());
  at::Tensor& converted = converted_[parameter.index];
  if (!converted.defined()) converted = weights_[parameter.index].to(compute_);
  return converted;
}

void TorchBackend::reset() {
  converted_.clear();
  tensors_.clear();
  integers_.clear();
}

Tensor TorchBackend::constant(std::span<const float> values, int rows, int cols) {
  return wrap(floats(values, rows, cols).to(compute_));
}

Tensor TorchBackend::filled(float value, int rows, int cols) {
  return wrap(at::full({rows, cols}, value, options(compute_)));
}

std::span<const float> TorchBackend::read(Tensor x) {
  const at::Tensor& values = unwrap(wrap(unwrap(x).detach().to(at::kCPU, at::kFloat).contiguous()));
  return {values.data_ptr<float>(), static_cast<std::size_t>(values.numel())};
}

Tensor TorchBackend::embed(nn::Parameter table, Integers ids) {
  return wrap(gather(weights_[table.index], ids).to(compute_));
}

Tensor TorchBackend::linear(Tensor x, const nn::Affine& layer) {
  return wrap(at::linear(unwrap(x), weight(layer.weight), bias(layer.bias)));
}

Tensor TorchBackend::matmul(Tensor a, Tensor b) {
  return wrap(at::mm(unwrap(a).to(compute_), unwrap(b).to(compute_)));
}

Tensor TorchBackend::layer_norm(Tensor x, const nn::Affine& gain_and_bias, float epsilon) {
  return wrap(
      at::layer_norm(unwrap(x), {x.cols}, bias(gain_and_bias.weight), bias(gain_and_bias.bias), epsilon));
}

Tensor TorchBackend::activate(Tensor x, nn::Activation activation) {
  switch (activation) {
    case nn::Activation::relu:
      return wrap(unwrap(x).relu());
    case nn::Activation::sigmoid:
      return wrap(unwrap(x).sigmoid());
    case nn::Activation::tanh:
      return wrap(unwrap(x).tanh());
    case nn::Activation::gelu:
      return wrap(at::gelu(unwrap(x)));
    case nn::Activation::exp:
      break;
  }
  return wrap(unwrap(x).exp());
}

Tensor TorchBackend::dropout(Tensor x, float probability) {
  return c10::GradMode::is_enabled() && probability > 0 ? wrap(at::dropout(unwrap(x), probability, true)) : x;
}

Tensor TorchBackend::take_rows(Tensor x, Integers rows) { return wrap(gather(unwrap(x), rows)); }

Tensor TorchBackend::join(std::initializer_list<Tensor> parts) {
  std::vector<at::Tensor> present;
  for (const Tensor& part : parts) {
    if (part) present.push_back(unwrap(part));
  }
  return wrap(at::cat(present, 1));
}

Tensor TorchBackend::stack(std::span<const Tensor> parts) {
  std::vector<at::Tensor> tensors(parts.size());
  std::transform(parts.begin(), parts.end(), tensors.begin(), unwrap);
  return wrap(at::cat(tensors, 0));
}

}  // namespace mien
