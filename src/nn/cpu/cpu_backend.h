#pragma once

#include <memory>

#include "nn/backend.h"
#include "nn/cpu/cpu_weights.h"

namespace mien::nn {

// Inference on one thread, without allocating once it is warm. `weights` must outlive it.
std::unique_ptr<Backend> make_cpu_backend(const CpuWeights& weights);

}  // namespace mien::nn
