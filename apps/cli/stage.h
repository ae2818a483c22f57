#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "cli/command.h"
#include "engine/classifier.h"

namespace mien {
struct SpokenSentence;
}

namespace mien::cli {

// The options that every command which performs has in common.
struct StageOptions {
  std::string rig = "ren-xin";
  std::string actions;
  std::string emotion_map;
  std::optional<double> intensity;
  std::string wav;
  std::string frames;
  bool no_play = false;
  bool json = false;
};

// Adds --rig, --actions, --emotion-map, --intensity, --wav, --frames, --no-play and --json.
void add_stage_options(Command command, StageOptions& options);

// Performs one text after another into the same speaker and files. While it lives, Ctrl-C and SIGTERM remove
// its unfinished files and end the program.
class Stage {
 public:
  // The classifier chooses the action of each sentence that is given no emotion; its `labels` are ignored.
  Stage(const StageOptions& options, const ClassifierOptions& classifier);
  ~Stage();

  // Loads the classifier now, and not when the first sentence needs it.
  void load_classifier();
  // Sound starts at once, and the call returns when the last sentence has started to play. `emotion` is any
  // name that --emotion takes, or empty to classify each sentence. `started` is called as each sentence
  // begins.
  void perform(std::string_view text, const std::string& emotion = {},
               const std::function<void(const SpokenSentence&)>& started = {});
  // Throws the Error that perform() would for this emotion. False from has_action() means the same.
  void require_action(const std::string& emotion) const;
  bool has_action(const std::string& emotion) const;
  // Brings the face to rest, as between two turns of a chat.
  void rest();
  // Rests, waits for the sound to end and puts the files in place. Without it no file is written.
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mien::cli
