#include "models/model.h"

#include "nn/cpu/kernels.h"

namespace mien {

void logits_to_scores(bool multi_label, std::span<float> values) {
  const nn::Kernels& kernels = nn::kernels();
  float* data = values.data();
  if (!multi_label)
    kernels.scale_and_shift(data, 1, -kernels.log_sum_exp(data, values.size()), values.size(), data);
  kernels.activate(multi_label ? nn::Activation::sigmoid : nn::Activation::exp, data, values.size(), data);
}

}  // namespace mien
