#pragma once

#include <vector>

namespace mien {

// outputs = weights * features + bias
struct LinearMap {
  std::vector<float> weights;  // [outputs, features]
  std::vector<float> bias;

  // Maps [rows, features] to [rows, outputs].
  std::vector<float> operator()(const std::vector<float>& rows) const;
  // The one map that applies `first`, then this.
  LinearMap after(const LinearMap& first) const;
};

struct RidgeFit {
  LinearMap map;
  std::vector<float> held_out;  // [rows, outputs]: each row's outputs from a fit that did not see it
};

// Ridge regression of `targets` [rows, outputs] on the standardised `features` [rows, columns], with the
// penalty chosen by five-fold cross-validation. The outputs are scaled to a spread of one.
RidgeFit fit_ridge(std::vector<float> features, const std::vector<float>& targets, int rows);

}  // namespace mien
