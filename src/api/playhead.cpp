#include "api/playhead.h"

#include <algorithm>
#include <type_traits>
#include <utility>

namespace mien::api {
namespace {

void copy_pose(const Moment& moment, Frame& frame) {
  frame.time = static_cast<double>(moment.frame.number) / kFramesPerSecond;
  frame.values.assign(moment.frame.values[0].begin(), moment.frame.values[0].end());
}

}  // namespace

static_assert(kFramesPerSecond == mien::kFramesPerSecond);

Playhead::Playhead(mien::Performer& performer) : performer_(performer), shown_(1) {
  for (const mien::Channel& channel : performer.rigs()[0].channels) {
    shown_[0].frame.values.push_back(static_cast<float>(channel.rest));
  }
}

bool Playhead::next(Frame& frame, bool waits, const std::function<void()>& meanwhile) {
  const std::lock_guard lock(pulling_);
  if (!(waits ? performer_.render_queued(moment_, meanwhile) : performer_.next(moment_))) return false;
  samples_read_ = moment_.samples.size();
  copy_pose(moment_, frame);
  frame.samples = moment_.samples;
  show(moment_);
  return true;
}

template <class Sample>
bool Playhead::read(std::span<Sample> block, int channels) {
  const std::lock_guard lock(pulling_);
  const Clock::time_point now = Clock::now();
  const std::size_t length = block.size() / channels;
  forget_earlier_frames();
  std::size_t filled = 0;
  for (; filled < length; ++filled) {
    if (samples_read_ == moment_.samples.size()) {
      if (!performer_.next(moment_)) break;
      samples_read_ = 0;
      show(moment_, now + std::chrono::nanoseconds(filled * std::nano::den / performer_.sample_rate()));
    }
    Sample sample = moment_.samples[samples_read_++];
    if constexpr (std::is_floating_point_v<Sample>) sample /= 32768;
    std::fill_n(&block[filled * channels], channels, sample);
  }
  std::ranges::fill(block.subspan(filled * channels), 0);
  return filled > 0;
}

template bool Playhead::read(std::span<float>, int);
template bool Playhead::read(std::span<std::int16_t>, int);

void Playhead::forget_earlier_frames() {
  const std::lock_guard lock(showing_);
  shown_.erase(shown_.begin(), shown_.end() - 1);
}

void Playhead::show(const Moment& moment, Clock::time_point due) {
  Shown shown{due};
  copy_pose(moment, shown.frame);
  const std::lock_guard lock(showing_);
  shown_.push_back(std::move(shown));
  if (due == Clock::time_point()) shown_.erase(shown_.begin(), shown_.end() - 1);
}

Frame Playhead::current() const {
  const std::lock_guard lock(showing_);
  const auto later =
      std::ranges::upper_bound(shown_.begin() + 1, shown_.end(), Clock::now(), {}, &Shown::due);
  return std::prev(later)->frame;
}

}  // namespace mien::api
