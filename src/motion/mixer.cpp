#include "motion/mixer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace mien {
namespace {

constexpr double kFrameSeconds = 1.0 / kFramesPerSecond;
constexpr double kRestSeconds = 0.5;
constexpr double kIdleSeconds = 0.8;
constexpr std::size_t kGiveWayFrames = 3;
constexpr std::size_t kReleaseFrames = 9;
constexpr std::size_t kLookAheadFrames = 8;

}  // namespace

Mixer::Mixer(std::vector<Rig> rigs) : rigs_(std::move(rigs)) {
  for (const Rig& rig : rigs_) {
    Body& body = bodies_.emplace_back();
    for (const Channel& channel : rig.channels) {
      body.limiters.emplace_back(rig, channel);
      body.shapes_speech.push_back(channel.shapes_speech());
    }
    body.expression = body.faded_from = frame_.values.emplace_back(rig.channels.size());
  }
}

void Mixer::begin(const Action& action, double intensity) { fade_to(&action, intensity, action.fade, true); }

std::size_t Mixer::speak(std::vector<LipFrame> lips) {
  lips_ = std::move(lips);
  next_lips_ = 0;
  const std::optional<std::size_t> closure = frames_to_closure();
  if (!closure) return 0;
  std::size_t needed = 0;
  for (std::size_t rig = 0; rig < rigs_.size(); ++rig) {
    for (std::size_t channel = 0; channel < rigs_[rig].channels.size(); ++channel) {
      if (!rigs_[rig].channels[channel].opens_lips) continue;
      needed = std::max(needed, bodies_[rig].limiters[channel].frames_to_rest());
    }
  }
  const std::size_t wait = needed - std::min(needed, *closure + 1);
  lips_.insert(lips_.begin(), wait, LipFrame{});
  return wait;
}

void Mixer::hush() {
  if (next_lips_ == lips_.size()) return;
  std::vector<LipFrame> release;
  for (std::size_t frame = 1; next_lips_ > 0 && frame <= kReleaseFrames; ++frame) {
    Visemes& visemes = release.emplace_back().visemes = lips_[next_lips_ - 1].visemes;
    for (double& weight : visemes) weight *= 1 - ease(static_cast<double>(frame) / kReleaseFrames);
  }
  lips_ = std::move(release);
  next_lips_ = 0;
}

void Mixer::idle() {
  hush();
  if (action_ || !alive_) fade_to(nullptr, 0, kIdleSeconds, true);
}

void Mixer::rest() {
  hush();
  if (alive_) fade_to(nullptr, 0, kRestSeconds, false);
}

bool Mixer::at_rest() const {
  if (alive_ || fade_time_ < fade_seconds_ || next_lips_ < lips_.size() || idle_.blink() > 0) return false;
  return std::ranges::all_of(bodies_, [](const Body& body) {
    return std::ranges::all_of(body.limiters,
                               [](const Limiter& limiter) { return limiter.frames_to_rest() == 0; });
  });
}

const Frame& Mixer::next() {
  const bool speaks = next_lips_ < lips_.size();
  speaking_ = std::clamp(speaking_ + (speaks ? 1.0 / kGiveWayFrames : -1.0 / kReleaseFrames), 0.0, 1.0);
  idle_.advance(action_ ? action_->blinks_per_minute : alive_ ? kUsualBlinksPerMinute : 0);
  fade_time_ += kFrameSeconds;
  for (std::size_t rig = 0; rig < rigs_.size(); ++rig) {
    mix_expression(rigs_[rig], bodies_[rig]);
    mix_frame(rigs_[rig], bodies_[rig], frame_.values[rig]);
  }
  action_time_ += kFrameSeconds;

  frame_.number = next_number_++;
  frame_.doing.viseme = Viseme::silence;
  if (speaks) {
    const Visemes& visemes = lips_[next_lips_].visemes;
    const auto strongest = static_cast<Viseme>(std::ranges::max_element(visemes) - visemes.begin());
    frame_.doing.viseme = lips_[next_lips_++].closed ? Viseme::pp : strongest;
  }
  return frame_;
}

void Mixer::fade_to(const Action* action, double intensity, double seconds, bool alive) {
  if (action != action_) action_time_ = 0;  // otherwise the gesture goes on, and only its intensity fades
  action_ = action;
  intensity_ = intensity;
  alive_ = alive;
  fade_time_ = 0;
  fade_seconds_ = seconds;
  for (Body& body : bodies_) body.faded_from = body.expression;
  frame_.doing = {action ? action->name : "", intensity};
}

void Mixer::mix_expression(const Rig& rig, Body& body) const {
  if (action_) action_->sample(action_time_, rig, body.expression);
  const Controls idle_pose = alive_ ? idle_.pose() : Controls{};
  const double progress = ease(fade_time_ / fade_seconds_);
  for (std::size_t index = 0; index < rig.channels.size(); ++index) {
    const double idling = body.shapes_speech[index] ? 0 : rig.channels[index].offset(idle_pose);
    const double goal = intensity_ * body.expression[index] + idling;
    body.expression[index] = std::lerp(body.faded_from[index], goal, progress);
  }
}

void Mixer::mix_frame(const Rig& rig, Body& body, std::vector<double>& values) const {
  const std::size_t ahead = std::min(kLookAheadFrames, lips_.size() - next_lips_);
  const std::optional<std::size_t> closure = frames_to_closure();
  const double blink = idle_.blink();
  for (std::size_t index = 0; index < rig.channels.size(); ++index) {
    const Channel& channel = rig.channels[index];
    double offset = body.expression[index] * std::lerp(1.0, channel.while_speaking, ease(speaking_));
    std::array<double, kLookAheadFrames> wishes{};
    std::size_t count = 1;
    if (body.shapes_speech[index]) {
      count = std::max(count, ahead);
      for (std::size_t frame = 0; frame < ahead; ++frame)
        wishes[frame] = channel.offset(lips_[next_lips_ + frame].visemes);
    } else if (const double shut = channel.moves[kEyesClosed]; shut != 0) {
      offset = std::lerp(offset, shut, blink);
    }
    for (double& wish : wishes) wish += channel.rest + offset;
    std::optional<std::size_t> rest_in = channel.opens_lips ? closure : std::nullopt;
    if (next_number_ == 0) rest_in = 0;
    values[index] = body.limiters[index].follow({wishes.data(), count}, rest_in);
  }
}

std::optional<std::size_t> Mixer::frames_to_closure() const {
  // Keeps a long recording from being searched each frame.
  constexpr std::size_t kHorizon = 10 * kFramesPerSecond;
  const auto left = std::span(lips_).subspan(next_lips_, std::min(kHorizon, lips_.size() - next_lips_));
  const auto found = std::ranges::find_if(left, &LipFrame::closed);
  if (found == left.end()) return std::nullopt;
  return found - left.begin();
}

}  // namespace mien
