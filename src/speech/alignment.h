#pragma once

#include <span>
#include <vector>

#include "speech/voice.h"

namespace mien {

// Finds the phonemes and words in speech that came without their times. eSpeak NG speaks the same text as a
// guide, and dynamic time warping matches the two spectra. Time and memory are linear in their length.
//
// A mime's guide has nothing to match. It is spread evenly over the sound, less its pauses, and carries no
// lips.
class Alignment {
 public:
  // Both are at `rate`, and neither is empty.
  Alignment(std::span<const std::int16_t> guide, std::span<const std::int16_t> sound, int rate);

  // When the sound reaches a time of the guide, in seconds.
  double operator()(double guide_time) const;
  // The guide's lips and words at the sound's times. The guide's speech starts at `offset` seconds. Silence,
  // and a consonant beyond a natural length, leave gaps.
  void carry(const Speech& guide, double offset, Speech& sound) const;

 private:
  double hop_seconds_;
  bool is_mimed_;
  std::vector<double> times_;  // for each hop of the guide, and its end
};

}  // namespace mien
