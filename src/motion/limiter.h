#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "motion/rig.h"

namespace mien {

// The last step of all motion: it keeps one channel within its range and speed, in values that are already
// rounded.
class Limiter {
 public:
  Limiter(const Rig& rig, const Channel& channel);

  // Replaces the wished values of the next frames by possible ones. It looks ahead, so that the channel is at
  // rest in each frame marked in `at_rest`, provided that the first leaves it frames_to_rest() to get there.
  void follow(std::span<double> values, const std::vector<bool>& at_rest);
  std::size_t frames_to_rest() const;

 private:
  double ticks_per_unit_;
  // All in whole ticks.
  double min_;
  double max_;
  double rest_;
  double step_;
  double position_;
};

}  // namespace mien
