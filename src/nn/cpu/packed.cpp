#include "nn/cpu/packed.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace mien::nn {
namespace {

int round_up(int value, int step) { return (value + step - 1) / step * step; }

template <class T>
hwy::AlignedFreeUniquePtr<T[]> zeros(std::size_t count) {
  auto values = hwy::AllocateAligned<T>(count);
  if (!values) throw std::bad_alloc();
  std::fill_n(values.get(), count, 0);
  return values;
}

}  // namespace

PackedMatrix::PackedMatrix(const Matrix& matrix)
    : outputs(matrix.rows),
      inputs(matrix.cols),
      padded_outputs(round_up(outputs, kBlock)),
      padded_inputs(round_up(inputs, kGroup)) {
  const std::size_t size = static_cast<std::size_t>(padded_inputs) * padded_outputs;
  if (matrix.quantised.empty()) {
    floats = zeros<float>(size);
    for (std::size_t output = 0; output < static_cast<std::size_t>(outputs); ++output) {
      float* column = &floats[start_of(output, 1)];
      for (int input = 0; input < inputs; ++input)
        column[input * kBlock] = matrix.values[output * inputs + input];
    }
    return;
  }
  quantised = zeros<std::int8_t>(size);
  scales = matrix.scales;
  scales.resize(padded_outputs);
  sums.resize(padded_outputs);
  const int whole = inputs - inputs % kGroup;
  for (std::size_t output = 0; output < static_cast<std::size_t>(outputs); ++output) {
    const std::int8_t* row = &matrix.quantised[output * inputs];
    std::int8_t* column = &quantised[start_of(output, kGroup)];
    for (int input = 0; input < whole; input += kGroup)
      std::memcpy(column + input * kBlock, row + input, kGroup);
    std::copy(row + whole, row + inputs, column + whole * kBlock);
    sums[output] = std::accumulate(row, row + inputs, 0);
  }
}

}  // namespace mien::nn
