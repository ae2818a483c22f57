#include "motion/mixer.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace mien {
namespace {

constexpr double kRestSeconds = 0.5;
// The share of an emotion's mouth that gives way to speech.
constexpr double kGiveWay = 0.75;

}  // namespace

Mixer::Mixer(Rig rig) : rig_(std::move(rig)), expression_(rig_.channels.size()), faded_from_(expression_) {
  for (const Channel& channel : rig_.channels) limiters_.emplace_back(rig_, channel);
}

void Mixer::begin(const Action& action, double intensity) {
  intensity_ = intensity;
  fade_to(&action, action.fade);
}

std::size_t Mixer::frames_to_close_lips() const {
  std::size_t frames = 0;
  for (std::size_t channel = 0; channel < limiters_.size(); ++channel) {
    if (rig_.channels[channel].opens_lips()) frames = std::max(frames, limiters_[channel].frames_to_rest());
  }
  return frames;
}

Frames Mixer::play(std::span<const LipFrame> lips) { return mix(lips, false); }

Frames Mixer::rest() {
  fade_to(nullptr, kRestSeconds);
  std::size_t count = kRestSeconds * kFramesPerSecond + 1;
  for (const Limiter& limiter : limiters_) count = std::max(count, limiter.frames_to_rest());
  return mix(std::vector<LipFrame>(resting_ ? 0 : count), true);
}

void Mixer::fade_to(const Action* action, double seconds) {
  if (action != action_) action_time_ = 0;  // otherwise the gesture goes on, and only its intensity fades
  action_ = action;
  faded_from_ = expression_;
  fade_time_ = 0;
  fade_seconds_ = seconds;
}

void Mixer::advance_expression() {
  idle_.advance(action_ ? action_->blinks_per_minute : 0);
  if (action_) action_->sample(action_time_, rig_, expression_);
  const Controls idle_pose = idle_.pose();
  const double progress = ease(fade_time_ / fade_seconds_);
  for (std::size_t channel = 0; channel < expression_.size(); ++channel) {
    const double goal =
        action_ ? intensity_ * expression_[channel] + rig_.channels[channel].offset(idle_pose) : 0;
    expression_[channel] = std::lerp(faded_from_[channel], goal, progress);
  }
  action_time_ += 1.0 / kFramesPerSecond;
  fade_time_ += 1.0 / kFramesPerSecond;
}

double Mixer::wish(std::size_t index, const LipFrame& lips) const {
  const Channel& channel = rig_.channels[index];
  double offset = expression_[index];
  if (channel.shapes_speech()) offset *= 1 - kGiveWay * lips.speaking;
  offset += channel.offset(lips.pose);
  if (const double shut = channel.moves[kEyesClosed]; shut != 0)
    offset = std::lerp(offset, shut, idle_.blink());
  return channel.rest + offset;
}

Frames Mixer::mix(std::span<const LipFrame> lips, bool end_at_rest) {
  const std::size_t count = lips.size();
  const std::size_t channels = rig_.channels.size();
  Frames frames{next_frame_, channels, std::vector<double>(count * channels)};
  if (count == 0) return frames;
  for (std::size_t frame = 0; frame < count; ++frame) {
    advance_expression();
    for (std::size_t channel = 0; channel < channels; ++channel) {
      frames.values[frame * channels + channel] = wish(channel, lips[frame]);
    }
  }

  std::vector<double> path(count);
  std::vector<bool> at_rest(count);
  for (std::size_t channel = 0; channel < channels; ++channel) {
    for (std::size_t frame = 0; frame < count; ++frame) {
      path[frame] = frames.values[frame * channels + channel];
      at_rest[frame] = (lips[frame].closed && rig_.channels[channel].opens_lips()) ||
                       (resting_ && frame == 0) || (end_at_rest && frame + 1 == count);
    }
    limiters_[channel].follow(path, at_rest);
    for (std::size_t frame = 0; frame < count; ++frame)
      frames.values[frame * channels + channel] = path[frame];
  }
  next_frame_ += static_cast<std::int64_t>(count);
  resting_ = end_at_rest;
  return frames;
}

}  // namespace mien
