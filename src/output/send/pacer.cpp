#include "output/send/pacer.h"

#include <algorithm>
#include <utility>

namespace mien {
namespace {

using namespace std::chrono_literals;
using Duration = Pacer::Clock::duration;

constexpr Duration kFrame = Duration(1s) / kFramesPerSecond;
constexpr Duration kKeepAlive = 250ms;
constexpr std::size_t kMaxQueued = (kMaxDelaySeconds + 2) * kFramesPerSecond;

Duration from_seconds(double seconds) {
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
}

}  // namespace

Pacer::Pacer(const Rig& rig, double delay, bool moves_hardware)
    : delay_(from_seconds(delay)), moves_hardware_(moves_hardware) {
  for (const Channel& channel : rig.channels) {
    rest_.push_back(limiters_.emplace_back(rig, channel).follow(channel.rest));
    longest_move_ = std::max(longest_move_, from_seconds((channel.max - channel.min) / channel.speed));
  }
  goal_.values = rest_;
}

void Pacer::add(const Pose& pose, Clock::time_point now) {
  if (queue_.size() == kMaxQueued) queue_.pop_front();
  queue_.push_back({now + delay_, pose});
}

void Pacer::resume(const std::vector<double>& shown, Clock::time_point now) {
  pose_.values = shown;
  for (std::size_t channel = 0; channel < shown.size(); ++channel) limiters_[channel].jump_to(shown[channel]);
  skip_late_frames(1, now);
  last_turn_ = now;
}

Pacer::Turn Pacer::next(Clock::time_point now, bool ended) {
  using enum Turn::Kind;
  const bool going_to_rest = ended && queue_.empty();
  if (going_to_rest && pose_.values == rest_) return {end};

  const bool own_frame = queue_.empty() && (going_to_rest || pose_.values != goal_.values);
  Clock::time_point due = Clock::time_point::max();
  // The first frame of its own waits longer, as the next real one may only be late.
  if (own_frame) due = last_turn_ + (going_to_rest || made_own_frame_ ? kFrame : 3 * kFrame);
  if (!queue_.empty()) due = std::max(queue_.front().due, earliest_);
  if (const auto until = std::min(due, last_turn_ + kKeepAlive); now < until) return {wait, until};
  last_turn_ = now;
  if (now < due) return {keep_alive};

  Turn turn{show};
  if (own_frame) {
    goal_.time += 1.0 / kFramesPerSecond;
    if (going_to_rest) goal_ = {goal_.time, {}, rest_};
  } else {
    turn.skipped = skip_late_frames(moves_hardware_ ? 3 : 15, now);
    goal_ = std::move(queue_.front().pose);
    queue_.pop_front();
  }
  made_own_frame_ = own_frame;
  if (moves_hardware_) earliest_ = std::max(earliest_ + kFrame, now);
  step_towards_goal();
  return turn;
}

// Keeps the newest frame that is due.
std::size_t Pacer::skip_late_frames(int allowed_frames, Clock::time_point now) {
  const Clock::time_point limit = now - allowed_frames * kFrame;
  std::size_t skipped = 0;
  for (; queue_.size() > 1 && queue_[0].due < limit && queue_[1].due <= now; ++skipped) queue_.pop_front();
  return skipped;
}

void Pacer::step_towards_goal() {
  pose_ = goal_;
  for (std::size_t channel = 0; channel < limiters_.size(); ++channel) {
    pose_.values[channel] = limiters_[channel].follow(goal_.values[channel]);
  }
}

}  // namespace mien
