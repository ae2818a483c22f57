#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/files.h"
#include "motion/rig.h"
#include "speech/voice.h"

namespace mien {

constexpr double kUsualBlinksPerMinute = 17;

struct Keyframe {
  double time = 0;
  double value = 0;
};

// Eases from each keyframe to the next, and holds the first and last values.
struct Track {
  std::vector<Keyframe> keyframes;  // in order, never empty
  double at(double time) const;
};

// Words that call for an action whatever the classifier says.
struct Cues {
  std::vector<std::string> words;
  std::vector<std::string> except;  // longer phrases in which the words mean something else
};

// How one emotion looks and sounds. docs/rigs.md describes the file.
struct Action {
  std::string name;
  double fade = 0.3;  // seconds to take over from the previous action
  double loop_start = 0;
  double loop_end = 0;  // when the time jumps back to loop_start; 0 for never
  double blinks_per_minute = kUsualBlinksPerMinute;
  VoiceStyle voice;
  Cues cues;
  std::vector<std::pair<Control, Track>> controls;
  std::vector<std::pair<std::string, Track>> channels;  // for the rigs that have channels of these names

  // Each channel that the file names must be in one of `rigs`.
  static Action load(const Path& path, std::span<const Rig> rigs);
  // The same for a file's text. `path` only names the action, and the file in messages.
  static Action parse(std::string_view text, const Path& path, std::span<const Rig> rigs);

  // How far from rest each of the rig's channels is, `time` seconds into the action at full intensity.
  void sample(double time, const Rig& rig, std::span<double> offsets) const;
};

// The shipped actions, sorted by name. The .toml files in `folder`, unless it is empty, replace or add to
// them.
std::vector<Action> load_actions(std::span<const Rig> rigs, const Path& folder = {});
inline std::vector<Action> load_actions(const Rig& rig, const Path& folder = {}) {
  return load_actions(std::span(&rig, 1), folder);
}

// A table with the keys of an action's [voice]. Those left out stay as in `base`.
class Setting;
VoiceStyle read_voice(const Setting& voice, const VoiceStyle& base = {});

// From 0 to 1 as `progress` goes from 0 to 1, starting and ending at no speed.
double ease(double progress);

}  // namespace mien
