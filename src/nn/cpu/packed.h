#pragma once

#include <hwy/aligned_allocator.h>

#include <cstdint>
#include <vector>

#include "nn/weights.h"

namespace mien::nn {

// A weight matrix laid out for the product kernels, alike on every processor. Outputs come in panels of 16,
// and panels in blocks of 4. A float panel is [input][16]; an int8 panel is [input / 4][16][4].
struct PackedMatrix {
  static constexpr int kPanel = 16;
  static constexpr int kBlock = 4 * kPanel;
  static constexpr int kGroup = 4;

  explicit PackedMatrix(const Matrix& matrix);

  int outputs;
  int inputs;
  int padded_outputs;  // to whole blocks
  int padded_inputs;   // to whole groups
  hwy::AlignedFreeUniquePtr<float[]> floats;
  hwy::AlignedFreeUniquePtr<std::int8_t[]> quantised;
  std::vector<float> scales;
  std::vector<std::int32_t> sums;  // of each output's int8 weights, for kernels whose inputs are unsigned
};

}  // namespace mien::nn
