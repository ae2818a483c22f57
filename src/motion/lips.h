#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "motion/controls.h"
#include "speech/voice.h"

namespace mien {

// What speech asks of the mouth in one frame.
struct LipFrame {
  Controls pose{};
  bool closed = false;  // for m, b and p: a demand, where the pose is a wish
  double speaking = 0;  // 1 during the sentence, easing to 0 after it
};

// `count` frames, of which the first is at the speech's time 0.
std::vector<LipFrame> lip_frames(std::span<const LipShape> lips, std::size_t count);

}  // namespace mien
