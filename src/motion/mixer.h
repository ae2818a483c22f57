#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "motion/action.h"
#include "motion/frames.h"
#include "motion/idle.h"
#include "motion/limiter.h"
#include "motion/lips.h"
#include "motion/rig.h"

namespace mien {

// Mixes an action, lips, blinks and idle motion into frames, a stretch at a time. The first frame is at rest,
// and no frame breaks a channel's range or speed, within a stretch or between two.
class Mixer {
 public:
  explicit Mixer(Rig rig);

  const Rig& rig() const { return rig_; }

  // Fades from the present face to an action, which must live until the next begin() or rest().
  void begin(const Action& action, double intensity);
  // The frames that must pass before speech may start, since it may start with closed lips.
  std::size_t frames_to_close_lips() const;
  // One frame for each of `lips`.
  Frames play(std::span<const LipFrame> lips);
  // Eases every channel to rest. No frames if nothing was played since the last rest.
  Frames rest();

 private:
  void fade_to(const Action* action, double seconds);
  void advance_expression();
  double wish(std::size_t channel, const LipFrame& lips) const;
  Frames mix(std::span<const LipFrame> lips, bool end_at_rest);

  Rig rig_;
  std::vector<Limiter> limiters_;
  Idle idle_;
  std::int64_t next_frame_ = 0;
  bool resting_ = true;

  const Action* action_ = nullptr;  // null on the way to rest
  double intensity_ = 0;
  double action_time_ = 0;
  double fade_time_ = 0;
  double fade_seconds_ = 1;
  // The action with idle motion, as offsets from rest: now, and when the fade began.
  std::vector<double> expression_;
  std::vector<double> faded_from_;
};

}  // namespace mien
