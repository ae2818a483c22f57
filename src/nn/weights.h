#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "nn/parameters.h"
#include "nn/tensor_file.h"

namespace mien::nn {

enum class Precision { float32, int8 };

// One parameter's values: floats, or int8 with a scale for each row.
struct Matrix {
  int rows = 0;
  int cols = 0;
  std::vector<float> values;
  std::span<const std::int8_t> quantised;  // points into the TensorFile
  std::vector<float> scales;

  void copy_row(int row, float* out) const;
};

// With int8, all but the small parameters are quantised.
void write_weights(const Parameters& parameters, const FloatWeights& weights, Precision precision,
                   TensorFileWriter& file);
// Throws when a tensor is missing or has another shape.
std::vector<Matrix> read_weights(const Parameters& parameters, const TensorFile& file);

std::vector<Matrix> as_matrices(const Parameters& parameters, const FloatWeights& weights);
std::vector<float> as_floats(const Matrix& matrix);

// Seeded starting values.
FloatWeights initial_weights(const Parameters& parameters, std::uint64_t seed);

}  // namespace mien::nn
