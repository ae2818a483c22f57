#pragma once

#include <span>

#include "models/model.h"

namespace mien {

inline constexpr int kWmdSeeds = 1800;  // the Emotional Trigger paper's
inline constexpr int kMaxWmdSeeds = 8192;

// A linear classifier over features that training does not change: `wmd` and `lexicon`.
class FeatureClassifier : public ClassifierModel {
 public:
  static constexpr int kWindow = 200;
  using ClassifierModel::ClassifierModel;

  int window() const final { return kWindow; }
  const nn::Affine& output() const { return output_; }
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
