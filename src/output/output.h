#pragma once

#include <cstdint>
#include <memory>
#include <ostream>
#include <vector>

#include "base/files.h"
#include "motion/frames.h"
#include "motion/rig.h"

namespace mien {

// A stretch of a performance. Its audio and frames start together and last equally long, to the sample.
struct Clip {
  std::vector<std::int16_t> samples;  // mono
  Frames frames;
};

// Somewhere for a performance to go. Each takes what it needs from the same clips, in order.
class Output {
 public:
  virtual ~Output() = default;
  // Returns shortly before all that was written has been played. Only outputs that run in real time wait.
  virtual void wait_for_turn() {}
  // Never waits for playing.
  virtual void write(const Clip& clip) = 0;
  // Returns once everything is played or written.
  virtual void finish() {}
};

// These three throw an Error with the cause when they cannot open their destination.

// The default sound device.
std::unique_ptr<Output> open_speaker(int sample_rate);
// 16-bit WAV. The caller commits the file after finish().
std::unique_ptr<Output> open_wav(OutputFile& file, int sample_rate);
// A header with `time` and the channels, then one row for each frame.
std::unique_ptr<Output> open_csv(std::ostream& stream, const Rig& rig);

}  // namespace mien
