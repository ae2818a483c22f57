#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace mien::nn {

// Names one weight matrix of a model. Back ends hold the values.
struct Parameter {
  int index = -1;
  explicit operator bool() const { return index >= 0; }
};

// How training starts a parameter.
enum class Init { zeros, ones, fan_in, embedding, lstm_bias };

struct ParameterSpec {
  std::string name;
  int rows;
  int cols;
  Init init;
  std::size_t size() const { return static_cast<std::size_t>(rows) * cols; }
};

// The one description of a model's weights, for the trainer, the writer and the loader.
class Parameters {
 public:
  Parameter add(std::string name, int rows, int cols, Init init) {
    specs_.push_back({std::move(name), rows, cols, init});
    return {size() - 1};
  }
  int size() const { return static_cast<int>(specs_.size()); }
  const ParameterSpec& operator[](int index) const { return specs_[index]; }
  auto begin() const { return specs_.begin(); }
  auto end() const { return specs_.end(); }

 private:
  std::vector<ParameterSpec> specs_;
};

// Each parameter's values, row by row, in the order of its Parameters.
using FloatWeights = std::vector<std::vector<float>>;

}  // namespace mien::nn
