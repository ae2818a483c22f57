#pragma once

#include <span>

#include "models/model.h"

namespace mien {

// A linear classifier over features that training does not change: `wmd` and `lexicon`. Its last two
// parameters are the linear layer's weight and bias, and the others are what the features are computed from.
class FeatureClassifier : public ClassifierModel {
 public:
  using ClassifierModel::ClassifierModel;

  int feature_count() const { return parameters_[output_.weight.index].cols; }
  // Fills `features`, which are zero. A model serves one set of weights, whichever back end holds them.
  virtual void measure(nn::Backend& backend, nn::Integers text, std::span<float> features) const = 0;
  nn::Tensor logits(nn::Backend& backend, const nn::TokenBatch& texts) const final;

 protected:
  void add_output(int feature_count);

 private:
  nn::Affine output_;
};

}  // namespace mien
