#include "motion/lips.h"

#include <algorithm>
#include <cmath>

#include "motion/action.h"
#include "motion/frames.h"

namespace mien {
namespace {

struct Mouth {
  double open, round, stretch, press;
};

constexpr std::array<Mouth, kVisemeCount> kMouths{{
    {0.00, 0.0, 0.0, 0.0},  // silence
    {0.00, 0.0, 0.0, 0.6},  // pp
    {0.06, 0.0, 0.2, 0.3},  // ff
    {0.20, 0.0, 0.1, 0.0},  // th
    {0.18, 0.0, 0.2, 0.0},  // dd
    {0.28, 0.0, 0.1, 0.0},  // kk
    {0.16, 0.5, 0.0, 0.0},  // ch
    {0.10, 0.0, 0.4, 0.0},  // ss
    {0.20, 0.0, 0.1, 0.0},  // nn
    {0.26, 0.4, 0.0, 0.0},  // rr
    {0.80, 0.0, 0.1, 0.0},  // aa
    {0.55, 0.0, 0.4, 0.0},  // e
    {0.38, 0.0, 0.6, 0.0},  // ih
    {0.60, 0.7, 0.0, 0.0},  // oh
    {0.30, 0.9, 0.0, 0.0},  // ou
}};

// A frame shows the mean of the shapes in this window, in seconds. It leans forward, as lips move before a
// sound.
constexpr double kBehind = 0.02;
constexpr double kAhead = 0.04;
constexpr double kReleaseSeconds = 0.15;

}  // namespace

std::vector<LipFrame> lip_frames(std::span<const LipShape> lips, std::size_t count) {
  std::vector<LipFrame> frames(count);
  if (lips.empty() || count == 0) return frames;
  const auto nearest = [&](double time) {
    return static_cast<std::size_t>(std::clamp(std::round(time * kFramesPerSecond), 0.0, count - 1.0));
  };
  const auto time_of = [](std::size_t frame) { return static_cast<double>(frame) / kFramesPerSecond; };
  for (const auto& [viseme, begin, end] : lips) {
    const Mouth& mouth = kMouths[static_cast<int>(viseme)];
    for (std::size_t frame = nearest(begin - kAhead); frame <= nearest(end + kBehind); ++frame) {
      const double overlap =
          std::min(end, time_of(frame) + kAhead) - std::max(begin, time_of(frame) - kBehind);
      const double share = std::max(overlap, 0.0) / (kBehind + kAhead);
      Controls& pose = frames[frame].pose;
      pose[kJawOpen] += share * mouth.open;
      pose[kLipsRound] += share * mouth.round;
      pose[kLipsStretch] += share * mouth.stretch;
      pose[kLipsPress] += share * mouth.press;
    }
    if (viseme != Viseme::pp) continue;
    for (std::size_t frame = nearest(begin); frame <= nearest(end); ++frame) frames[frame].closed = true;
  }
  for (std::size_t frame = 0; frame < count; ++frame) {
    frames[frame].speaking = 1 - ease((time_of(frame) - lips.back().end) / kReleaseSeconds);
  }
  return frames;
}

}  // namespace mien
