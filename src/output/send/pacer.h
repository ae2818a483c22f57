#pragma once

#include <chrono>
#include <cstddef>
#include <deque>
#include <vector>

#include "motion/limiter.h"
#include "output/send/destination.h"

namespace mien {

// Decides what a live receiver is shown, and when. It delays frames, skips late ones, keeps each channel to
// its speed, and makes frames of its own until the channels have caught up or are at rest.
class Pacer {
 public:
  using Clock = std::chrono::steady_clock;

  struct Turn {
    enum class Kind { wait, show, keep_alive, end };
    Kind kind;
    Clock::time_point until;  // of a wait
    std::size_t skipped = 0;  // frames, before the one to show
  };

  // `delay` is in seconds. Hardware never gets more than 60 frames a second.
  Pacer(const Rig& rig, double delay, bool moves_hardware);

  const std::vector<double>& rest() const { return rest_; }
  // From the last frame to rest, with the delay.
  Clock::duration longest_ending() const { return delay_ + longest_move_; }

  void add(const Pose& pose, Clock::time_point now);
  void discard_frames() { queue_.clear(); }

  // For each new connection, with where the receiver's channels are.
  void resume(const std::vector<double>& shown, Clock::time_point now);
  // `ended` says that no more frames will be added.
  Turn next(Clock::time_point now, bool ended);
  // The one to show. Only resume() and next() change it.
  const Pose& pose() const { return pose_; }

 private:
  struct Queued {
    Clock::time_point due;
    Pose pose;
  };

  std::size_t skip_late_frames(int allowed_frames, Clock::time_point now);
  void step_towards_goal();

  Clock::duration delay_;
  bool moves_hardware_;
  Clock::duration longest_move_{};
  std::vector<double> rest_;
  std::vector<Limiter> limiters_;

  std::deque<Queued> queue_;
  Pose goal_;
  Pose pose_;
  Clock::time_point last_turn_;
  Clock::time_point earliest_;  // for the next frame to hardware
  bool made_own_frame_ = false;
};

}  // namespace mien
