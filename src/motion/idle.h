#pragma once

#include <random>

#include "motion/controls.h"

namespace mien {

// The small movements of a living face: breath, sway, glances and blinks. The same on every run.
class Idle {
 public:
  // Moves on by one frame.
  void advance(double blinks_per_minute);
  Controls pose() const;
  // How far a blink has shut the eyes, from 0 to 1.
  double blink() const;

 private:
  double random(double lowest, double highest);

  std::minstd_rand generator_;
  double time_ = 0;
  double blinks_owed_ = 0.7;  // a blink starts when this reaches 1
  double since_blink_ = 1;    // seconds
  double next_glance_ = 0.5;
  double gaze_left_ = 0;
  double gaze_up_ = 0;
};

}  // namespace mien
