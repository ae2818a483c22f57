#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "speech/voice.h"

namespace mien {
struct Character;
}  // namespace mien

namespace mien::cli {

// The options that every command which performs has in common.
struct StageOptions {
  std::string rig;  // empty for ren-xin, or for the rig that a destination needs
  std::string actions;
  std::string emotion_map;
  std::optional<double> intensity;
  double hold = 1;
  std::string voice;  // a name of eSpeak NG's or of the speech server's; empty for the default
  std::string chinese_voice;
  std::string styles;
  std::string tts;
  std::string tts_model = VoiceOptions().model;
  double tts_timeout = VoiceOptions().timeout;
  std::string device;
  double sound_buffer = 10;  // milliseconds
  std::string wav;
  std::string frames;
  std::vector<std::string> send;
  bool no_play = false;
  bool json = false;
  std::string recording;  // only `say` has this option
  // Only `serve` sets this: a rig for Stage::watch(), which comes last in each frame. Frames are then live.
  std::string watched_rig;
};

void add_stage_options(Command command, StageOptions& options);
// With the character's rig and voices, where the command line names none.
StageOptions cast(StageOptions options, const Character& character);

}  // namespace mien::cli
