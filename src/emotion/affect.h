#pragma once

#include <optional>
#include <span>
#include <vector>

#include "emotion/labels.h"

namespace mien {

struct Affect {
  float intensity = 0;  // 0 (none) to 1 (strong)
  float valence = 0;    // -1 (unpleasant) to 1 (pleasant)
  float arousal = 0;    // -1 (listless) to 1 (agitated)
};

// Places scores on those three scales, as the mean of the labels' places in assets/affect.toml.
class AffectScale {
 public:
  explicit AffectScale(const LabelSet& labels);

  // Empty when no label is a known emotion.
  std::optional<Affect> operator()(std::span<const float> scores) const;

 private:
  std::vector<std::optional<Affect>> places_;
};

}  // namespace mien
