#include "nn/weights.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "base/error.h"

namespace mien::nn {
namespace {

// Below this, quantising saves neither time nor space worth its error.
constexpr std::size_t kSmallestQuantised = 4096;

std::vector<std::size_t> shape_of(const ParameterSpec& spec) {
  return {static_cast<std::size_t>(spec.rows), static_cast<std::size_t>(spec.cols)};
}

void write_quantised(const ParameterSpec& spec, std::span<const float> values, TensorFileWriter& file) {
  std::vector<std::int8_t> quantised;
  std::vector<float> scales;
  for (; !values.empty(); values = values.subspan(spec.cols)) {
    float largest = 0;
    for (const float value : values.first(spec.cols)) largest = std::max(largest, std::abs(value));
    const float scale = scales.emplace_back(largest > 0 ? largest / 127 : 1);
    for (const float value : values.first(spec.cols)) quantised.push_back(std::lround(value / scale));
  }
  file.add(spec.name, shape_of(spec), quantised);
  file.add(spec.name + ".scale", {scales.size()}, scales);
}

}  // namespace

void Matrix::copy_row(int row, float* out) const {
  const std::size_t start = static_cast<std::size_t>(row) * cols;
  if (quantised.empty()) {
    std::copy_n(values.begin() + start, cols, out);
    return;
  }
  const std::int8_t* __restrict source = quantised.data() + start;
  const float scale = scales[row];
  for (int col = 0, count = cols; col < count; ++col) out[col] = source[col] * scale;
}

void write_weights(const Parameters& parameters, const FloatWeights& weights, Precision precision,
                   TensorFileWriter& file) {
  for (int index = 0; index < parameters.size(); ++index) {
    const ParameterSpec& spec = parameters[index];
    if (precision == Precision::int8 && spec.rows > 1 && spec.size() >= kSmallestQuantised) {
      write_quantised(spec, weights[index], file);
    } else {
      file.add(spec.name, shape_of(spec), weights[index]);
    }
  }
}

std::vector<Matrix> read_weights(const Parameters& parameters, const TensorFile& file) {
  std::vector<Matrix> matrices;
  for (const ParameterSpec& spec : parameters) {
    const StoredTensor& stored = file.tensor(spec.name);
    if (stored.shape != shape_of(spec)) {
      throw Error("tensor {} is {}, but the architecture needs {} x {}", spec.name,
                  fmt::join(stored.shape, " x "), spec.rows, spec.cols);
    }
    Matrix& matrix = matrices.emplace_back(Matrix{spec.rows, spec.cols});
    if (stored.type == "I8" && spec.rows > 1) {
      matrix.quantised = {reinterpret_cast<const std::int8_t*>(stored.bytes.data()), stored.bytes.size()};
      matrix.scales = file.floats(spec.name + ".scale", spec.rows);
    } else {
      matrix.values = file.floats(spec.name, spec.size());
    }
  }
  return matrices;
}

std::vector<Matrix> as_matrices(const Parameters& parameters, const FloatWeights& weights) {
  std::vector<Matrix> matrices;
  for (const ParameterSpec& spec : parameters)
    matrices.push_back({spec.rows, spec.cols, weights[matrices.size()]});
  return matrices;
}

std::vector<float> as_floats(const Matrix& matrix) {
  std::vector<float> values(static_cast<std::size_t>(matrix.rows) * matrix.cols);
  for (int row = 0; row < matrix.rows; ++row) {
    matrix.copy_row(row, &values[static_cast<std::size_t>(row) * matrix.cols]);
  }
  return values;
}

FloatWeights initial_weights(const Parameters& parameters, std::uint64_t seed) {
  std::mt19937 random(seed);
  FloatWeights weights;
  for (const ParameterSpec& spec : parameters) {
    std::vector<float>& values = weights.emplace_back(spec.size(), spec.init == Init::ones ? 1.0F : 0.0F);
    if (spec.init == Init::lstm_bias) {
      std::fill_n(values.begin() + spec.cols / 4, spec.cols / 4, 1.0F);  // the forget gate starts open
    } else if (spec.init == Init::fan_in || spec.init == Init::embedding) {
      const float bound = spec.init == Init::embedding ? 0.1F : 1 / std::sqrt(static_cast<float>(spec.cols));
      std::uniform_real_distribution<float> uniform(-bound, bound);
      for (float& value : values) value = uniform(random);
    }
  }
  return weights;
}

}  // namespace mien::nn
