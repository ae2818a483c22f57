#include "motion/idle.h"

#include <cmath>
#include <numbers>

#include "motion/action.h"
#include "motion/frames.h"

namespace mien {

void Idle::advance(double blinks_per_minute) {
  constexpr double kFrame = 1.0 / kFramesPerSecond;
  time_ += kFrame;
  since_blink_ += kFrame;
  blinks_owed_ += blinks_per_minute / 60 * kFrame;
  if (blinks_owed_ >= 1) {
    blinks_owed_ = random(-0.5, 0.5);
    since_blink_ = 0;
  }
  if (time_ >= next_glance_) {
    next_glance_ = time_ + random(0.8, 2.5);
    gaze_left_ = random(-0.08, 0.08);
    gaze_up_ = random(-0.05, 0.05);
  }
}

Controls Idle::pose() const {
  const auto wave = [&](double period) { return std::sin(2 * std::numbers::pi * time_ / period); };
  Controls pose{};
  pose[kShrug] = 0.02 + 0.02 * wave(4.1);
  pose[kLeanForward] = 0.025 * wave(4.1);
  pose[kTurnLeft] = 0.035 * wave(7.3) + 0.015 * wave(2.9);
  pose[kTiltLeft] = -0.04 * wave(9.7);
  pose[kHeadUp] = 0.03 * wave(5.3);
  pose[kGazeLeft] = gaze_left_;
  pose[kGazeUp] = gaze_up_;
  return pose;
}

double Idle::blink() const {
  static const Track kLids{{{0, 0}, {0.08, 1}, {0.12, 1}, {0.27, 0}}};
  return kLids.at(since_blink_);
}

// The standard distributions differ between libraries; the generator does not.
double Idle::random(double lowest, double highest) {
  return std::lerp(lowest, highest, static_cast<double>(generator_()) / std::minstd_rand::max());
}

}  // namespace mien
