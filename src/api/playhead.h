#pragma once

#include <deque>
#include <mutex>
#include <span>

#include "engine/performer.h"
#include "mien/api/performer.hpp"
#include "output/sound.h"

namespace mien::api {

// Where a caller is in a performer's frames and sound. Any thread may call it.
class Playhead {
 public:
  explicit Playhead(mien::Performer& performer);

  bool next(Frame& frame, bool waits, const std::function<void()>& meanwhile = {});
  // Sample is float or std::int16_t.
  template <class Sample>
  bool read(std::span<Sample> block, int channels);

  // Makes this the current frame from `due` on.
  void show(const Moment& moment, Clock::time_point due = {});
  Frame current() const;

 private:
  struct Shown {
    Clock::time_point due;
    Frame frame;
  };
  void forget_earlier_frames();

  mien::Performer& performer_;

  std::mutex pulling_;
  Moment moment_;
  std::size_t samples_read_ = 0;  // of moment_

  mutable std::mutex showing_;
  std::deque<Shown> shown_;  // never empty; the first is due
};

}  // namespace mien::api
