#include "speech/alignment.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace mien {
namespace {

constexpr int kHopsPerSecond = 100;
constexpr std::size_t kBands = 16;
using Bands = std::array<float, kBands>;
using Spectra = std::vector<Bands>;  // by hop

// The energy in band-pass filters that are evenly spaced in mels (the Audio EQ Cookbook's, with a peak of 1).
Spectra band_energies(std::span<const std::int16_t> samples, int rate) {
  const auto mel = [](double hertz) { return std::log1p(hertz / 700); };
  const double lowest = mel(150);
  const double spacing = (mel(std::min(6500.0, 0.42 * rate)) - lowest) / (kBands - 1);
  Bands gain{}, feedback1{}, feedback2{}, state1{}, state2{};
  for (std::size_t band = 0; band < kBands; ++band) {
    const double centre = 700 * std::expm1(lowest + band * spacing);
    const double angle = 2 * std::numbers::pi * centre / rate;
    const double alpha = std::sin(angle) * spacing * (700 + centre) / (2 * centre);
    gain[band] = static_cast<float>(alpha / (1 + alpha));
    feedback1[band] = static_cast<float>(2 * std::cos(angle) / (1 + alpha));
    feedback2[band] = static_cast<float>((alpha - 1) / (1 + alpha));
  }
  const std::size_t hop = rate / kHopsPerSecond;
  Spectra spectra((samples.size() + hop - 1) / hop);
  for (std::size_t index = 0; index < spectra.size(); ++index) {
    Bands energy{};
    for (std::size_t at = index * hop; at < std::min(samples.size(), (index + 1) * hop); ++at) {
      // A faint tone keeps the filters from decaying into denormal numbers, which are slow.
      const float input = static_cast<float>(samples[at]) + ((at & 2) != 0 ? 1e-3F : 0);
      for (std::size_t band = 0; band < kBands; ++band) {
        const float output = gain[band] * input + state1[band];
        state1[band] = feedback1[band] * output + state2[band];
        state2[band] = feedback2[band] * output - gain[band] * input;
        energy[band] += output * output;
      }
    }
    spectra[index] = energy;
  }
  return spectra;
}

// In log units, without what differs between voices and microphones: each band's loud level and noise.
Spectra features(std::span<const std::int16_t> samples, int rate) {
  constexpr float kFloor = 1e-3F;        // of a band's loud level
  constexpr float kNoiseMargin = 6;      // times its quiet level
  constexpr float kLevelRemoved = 0.5F;  // so that the shape of a spectrum counts as well as its loudness
  Spectra spectra = band_energies(samples, rate);
  std::vector<float> column(spectra.size());
  for (std::size_t band = 0; band < kBands; ++band) {
    std::ranges::transform(spectra, column.begin(), [&](const Bands& bands) { return bands[band]; });
    std::ranges::sort(column);
    const float loud = column[column.size() * 9 / 10] + 1;
    const float noise = std::min(kNoiseMargin * column[column.size() / 20], loud / 4);
    for (Bands& bands : spectra) bands[band] = std::log(std::max(bands[band] - noise, 0.0F) / loud + kFloor);
  }
  for (Bands& bands : spectra) {
    float level = 0;
    for (const float value : bands) level += value / kBands;
    for (float& value : bands) value -= kLevelRemoved * level;
  }
  return spectra;
}

float distance(const Bands& one, const Bands& other) {
  Bands squares;
  for (std::size_t band = 0; band < kBands; ++band)
    squares[band] = (one[band] - other[band]) * (one[band] - other[band]);
  for (std::size_t half = kBands / 2; half > 0; half /= 2) {
    for (std::size_t band = 0; band < half; ++band) squares[band] += squares[band + half];
  }
  return std::sqrt(squares[0] / kBands);
}

Spectra halved(const Spectra& spectra) {
  Spectra half((spectra.size() + 1) / 2);
  for (std::size_t index = 0; index < half.size(); ++index) {
    const Bands& second = spectra[std::min(2 * index + 1, spectra.size() - 1)];
    for (std::size_t band = 0; band < kBands; ++band)
      half[index][band] = (spectra[2 * index][band] + second[band]) / 2;
  }
  return half;
}

// The sound's hops from `first` to `last` that go with one hop of the guide.
struct Stretch {
  std::size_t first = 0;
  std::size_t last = 0;
};

// The cheapest path that stays within `allowed`.
std::vector<Stretch> warp_within(const Spectra& guide, const Spectra& sound,
                                 const std::vector<Stretch>& allowed) {
  enum Step : std::uint8_t { both, guide_alone, sound_alone };
  constexpr float kDiagonalWeight = 1.5F;
  constexpr float kStallCost = 0.3F;  // keeps the pace even where the spectra say little
  constexpr double kNever = std::numeric_limits<double>::infinity();
  std::vector<std::vector<Step>> steps(guide.size());
  std::vector<double> above;
  std::vector<double> costs;
  for (std::size_t row = 0; row < guide.size(); ++row) {
    const auto cost_above = [&](std::size_t column) {
      const std::size_t index =
          row == 0 ? 0 : column - allowed[row - 1].first;  // wraps round below the first
      return index < above.size() ? above[index] : kNever;
    };
    costs.clear();
    steps[row].reserve(allowed[row].last + 1 - allowed[row].first);
    for (std::size_t column = allowed[row].first; column <= allowed[row].last; ++column) {
      const double here = distance(guide[row], sound[column]);
      const std::array options{(row + column == 0 ? 0 : cost_above(column - 1)) + kDiagonalWeight * here,
                               cost_above(column) + here + kStallCost,
                               (costs.empty() ? kNever : costs.back()) + here + kStallCost};
      const auto* best = std::ranges::min_element(options);
      costs.push_back(*best);
      steps[row].push_back(static_cast<Step>(best - options.data()));
    }
    std::swap(above, costs);
  }

  std::vector<Stretch> path(guide.size());
  std::size_t column = sound.size() - 1;
  for (std::size_t row = guide.size(); row-- > 0;) {
    path[row].last = column;
    while (steps[row][column - allowed[row].first] == sound_alone) --column;
    path[row].first = column;
    if (row > 0 && steps[row][column - allowed[row].first] == both) --column;
  }
  return path;
}

// A long pair is first matched at half the resolution, and then only near that path.
std::vector<Stretch> warp(const Spectra& guide, const Spectra& sound) {
  constexpr std::size_t kMostCells = 1 << 22;
  constexpr std::size_t kRadius = 64;
  std::vector<Stretch> allowed(guide.size(), {0, sound.size() - 1});
  if (guide.size() * sound.size() > kMostCells) {
    const std::vector<Stretch> coarse = warp(halved(guide), halved(sound));
    for (std::size_t row = 0; row < guide.size(); ++row) {
      const std::size_t first = 2 * coarse[row / 2 - std::min(row / 2, kRadius / 2)].first;
      const std::size_t last = 2 * coarse[std::min(row / 2 + kRadius / 2, coarse.size() - 1)].last + 1;
      allowed[row] = {first - std::min(first, kRadius), std::min(last + kRadius, sound.size() - 1)};
    }
  }
  return warp_within(guide, sound, allowed);
}

// The hops that are within 30 dB of the loudest.
std::vector<std::size_t> sounding_hops(std::span<const std::int16_t> sound, std::size_t hop) {
  std::vector<int> peaks((sound.size() + hop - 1) / hop);
  for (std::size_t at = 0; at < sound.size(); ++at)
    peaks[at / hop] = std::max(peaks[at / hop], std::abs(sound[at]));
  const int floor = std::ranges::max(peaks) / 32;
  std::vector<std::size_t> hops;
  for (std::size_t index = 0; index < peaks.size(); ++index) {
    if (peaks[index] >= floor) hops.push_back(index);
  }
  return hops;
}

}  // namespace

Alignment::Alignment(std::span<const std::int16_t> guide, std::span<const std::int16_t> sound, int rate)
    : hop_seconds_(std::floor(static_cast<double>(rate) / kHopsPerSecond) / rate),
      is_mimed_(std::ranges::all_of(guide, [](int sample) { return sample == 0; })) {
  if (is_mimed_) {
    const std::size_t hop = rate / kHopsPerSecond;
    const std::vector<std::size_t> sounding = sounding_hops(sound, hop);
    const std::size_t count = std::max<std::size_t>(guide.size() / hop, 1);
    for (std::size_t index = 0; index <= count; ++index) {
      times_.push_back(sounding[index * (sounding.size() - 1) / count] * hop_seconds_);
    }
    return;
  }
  for (const Stretch& stretch : warp(features(guide, rate), features(sound, rate))) {
    times_.push_back(stretch.first * hop_seconds_);
  }
  times_.push_back(static_cast<double>(sound.size()) / rate);
}

double Alignment::operator()(double guide_time) const {
  const double hop = std::clamp(guide_time / hop_seconds_, 0.0, times_.size() - 1.0);
  const auto before = std::min(static_cast<std::size_t>(hop), times_.size() - 2);
  return std::lerp(times_[before], times_[before + 1], hop - before);
}

void Alignment::carry(const Speech& guide, double offset, Speech& sound) const {
  constexpr double kLongestConsonant = 0.12;
  sound.estimated = true;
  for (const LipShape& shape : guide.lips) {
    if (is_mimed_ || shape.viseme == Viseme::silence) continue;
    const double begin = (*this)(offset + shape.begin);
    const double end = (*this)(offset + shape.end);
    sound.lips.push_back(
        {shape.viseme, is_vowel(shape.viseme) ? begin : std::max(begin, end - kLongestConsonant), end});
  }
  for (const WordEnd& word : guide.words) sound.words.push_back({(*this)(offset + word.time), word.bytes});
}

}  // namespace mien
