#include "motion/limiter.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace mien {

Limiter::Limiter(const Rig& rig, const Channel& channel)
    : ticks_per_unit_(rig.ticks_per_unit()),
      min_(std::round(channel.min * ticks_per_unit_)),
      max_(std::round(channel.max * ticks_per_unit_)),
      rest_(std::round(channel.rest * ticks_per_unit_)),
      step_(rig.ticks_per_frame(channel)),
      position_(rest_) {}

void Limiter::follow(std::span<double> values, const std::vector<bool>& at_rest) {
  const auto towards = [&](double from, double to) { return std::clamp(to, from - step_, from + step_); };
  const std::size_t count = values.size();
  for (double& value : values) value = std::clamp(value * ticks_per_unit_, min_, max_);

  // Backwards: the path that is early for every wish, and how far from rest each frame can afford to be.
  std::vector<double> early(count);
  std::vector<double> leeway(count);
  double slack = std::numeric_limits<double>::infinity();
  for (std::size_t frame = count; frame-- > 0;) {
    early[frame] = frame + 1 == count ? values[frame] : towards(early[frame + 1], values[frame]);
    slack = at_rest[frame] ? 0 : slack + step_;
    leeway[frame] = slack;
  }

  // Forwards: halfway between that and the path that is late, so a move that is too fast is centred on its
  // time.
  double late = position_;
  for (std::size_t frame = 0; frame < count; ++frame) {
    late = towards(late, values[frame]);
    const double wish = std::round((early[frame] + late) / 2);
    position_ = towards(position_, std::clamp(wish, rest_ - leeway[frame], rest_ + leeway[frame]));
    values[frame] = position_ / ticks_per_unit_ + 0.0;  // adding zero turns -0 into 0
  }
}

std::size_t Limiter::frames_to_rest() const {
  return static_cast<std::size_t>(std::ceil(std::abs(position_ - rest_) / step_));
}

}  // namespace mien
