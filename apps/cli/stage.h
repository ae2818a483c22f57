#pragma once

#include <functional>
#include <memory>
#include <ostream>
#include <string>
#include <string_view>

#include "cli/stage_options.h"
#include "engine/classifier.h"
#include "engine/performance.h"

namespace mien {
struct Moment;
class Performer;
struct PerformerOptions;
}  // namespace mien

namespace mien::cli {

// Performs one text after another into the same speaker, files and destinations:
//
//   const auto performance = stage.begin({.emotion = "joy"});
//   while (more && performance->feed(chunk)) ...
//   performance->end();
//   const Heard heard = performance->wait();
//
// The face goes to rest after each. While a Stage lives, Ctrl-C and SIGTERM cancel, bring the robot to rest,
// keep the files of what was performed and end the program, whatever the other threads are waiting for.
class Stage {
 public:
  // The classifier chooses the action of each sentence that is given no emotion; its `labels` are ignored.
  Stage(const StageOptions& options, const ClassifierOptions& classifier);
  ~Stage();

  // Loads the classifier now, and not when the first sentence needs it.
  void load_classifier();
  // Throws the Error that begin() would for this emotion. False from has_action() means the same.
  void require_action(const std::string& emotion) const;
  bool has_action(const std::string& emotion) const;

  // Where the command should print: standard output, unless frames go there.
  std::ostream& results() const;
  // Keeps the face blinking and breathing between texts, if anything shows it live.
  void keep_alive();

  // Queues a text that is still to be fed. Its first sentence sounds as soon as it is complete.
  std::shared_ptr<Performance> begin(PerformanceOptions options = {});
  // Performs a whole text, and returns when it is over.
  Heard perform(std::string_view text, PerformanceOptions options = {});
  // Cancels every performance that is not over, from any thread. False when there was none.
  bool cancel();
  // Ctrl-C then calls `handle` first, on an ordinary thread of its own, and ends the program only when that
  // returns false. `[&] { return stage.cancel(); }` makes it interrupt a reply, and quit at the prompt.
  void on_interrupt(std::function<bool()> handle);
  // The same for every signal that would end the program.
  void on_signal(std::function<bool()> handle);

  // For a caller that keeps the queue itself.
  Performer& performer();
  const PerformerOptions& performer_options() const;
  bool has_speaker() const;
  // Also gives it each moment, on the player's thread. Once this returns, an earlier one is no longer called.
  void watch(std::function<void(const Moment&)> show);
  // Throws what has stopped the player, such as a full disk.
  void check() const;

  // Waits for the performances and the way to rest, and puts the files in place. False when the frames had
  // places to go, and all of them stayed dead.
  bool finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mien::cli
