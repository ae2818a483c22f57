#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "motion/action.h"
#include "motion/frames.h"
#include "motion/idle.h"
#include "motion/limiter.h"
#include "motion/lips.h"
#include "motion/rig.h"

namespace mien {

// Mixes an action, lips, blinks and idle motion into frames for several rigs at once. Nothing is worked out
// before next() asks for it, so every other call takes effect from the frame that was last shown:
//
//   mixer.begin(action, 0.8);
//   const std::size_t wait = mixer.speak(lip_frames(speech.lips));  // start the sound `wait` frames from now
//   while (...) show(mixer.next());  // without lips it holds the action
//   mixer.rest();                    // at the end, or to cancel
//   while (!mixer.at_rest()) show(mixer.next());
//
// The first frame is at rest, and no frame breaks a channel's range or speed. A copy goes on independently.
class Mixer {
 public:
  explicit Mixer(std::vector<Rig> rigs);

  const std::vector<Rig>& rigs() const { return rigs_; }

  // Fades from the present face to an action, which must live until the next begin(), idle() or rest().
  void begin(const Action& action, double intensity);
  // Moves the lips, in place of any that are left. Gives the number of frames that must pass before the
  // sound starts: 0, unless the speech begins with an m, b or p that an open mouth could not close for.
  std::size_t speak(std::vector<LipFrame> lips);
  // Lets go of the lips that are left. The action goes on.
  void hush();
  // Hushes, and fades to a face without emotion that still blinks, glances and breathes.
  void idle();
  // Hushes, and eases every channel to rest, where it stays. This is also how a Mixer starts.
  void rest();
  // Whether rest() has arrived.
  bool at_rest() const;

  // Valid until the next call.
  const Frame& next();
  std::int64_t next_number() const { return next_number_; }

 private:
  // One rig's state, by channel.
  struct Body {
    std::vector<Limiter> limiters;
    std::vector<bool> shapes_speech;
    // The action with idle motion, as offsets from rest: now, and when the fade began.
    std::vector<double> expression;
    std::vector<double> faded_from;
  };

  void fade_to(const Action* action, double intensity, double seconds, bool alive);
  void mix_expression(const Rig& rig, Body& body) const;
  void mix_frame(const Rig& rig, Body& body, std::vector<double>& values) const;
  std::optional<std::size_t> frames_to_closure() const;

  std::vector<Rig> rigs_;
  std::vector<Body> bodies_;
  Idle idle_;
  Frame frame_;
  std::int64_t next_number_ = 0;

  bool alive_ = false;
  const Action* action_ = nullptr;
  double intensity_ = 0;
  double action_time_ = 0;
  double fade_time_ = 1;
  double fade_seconds_ = 1;

  std::vector<LipFrame> lips_;
  std::size_t next_lips_ = 0;
  double speaking_ = 0;  // how far the action's mouth has given way, from 0 to 1
};

}  // namespace mien
