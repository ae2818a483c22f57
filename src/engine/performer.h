#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "engine/classifier.h"
#include "engine/performance.h"
#include "output/destinations.h"
#include "speech/voice.h"

namespace mien {

struct ScriptQueue;

struct PerformerOptions {
  std::vector<Rig> rigs;            // each frame has values for all of them; empty for ren-xin
  Path actions;                     // a folder of actions that replace or add to the shipped ones
  Path styles;                      // see apply_voice_styles()
  std::string emotion_map;          // see ActionChooser
  std::optional<double> intensity;  // from 0 to 1; empty to follow the classifier's score
  double hold = 1;                  // seconds for which an action stays at least; the next sentence waits
  ClassifierOptions classifier;     // its language, if set, is also the voice's
  VoiceOptions voice;
  Report report;  // takes notes for the user, such as a failed request to the speech server, on any thread
};

// A sixtieth of a second of a performance.
struct Moment {
  Frame frame;
  Samples samples;  // its sound, so that all moments together are the audio, to the sample
  // The whole of a sound that begins here, for a caller that hands it to a device at once.
  std::shared_ptr<const Samples> sound;
  // A sound that was only the opening of a sentence, now whole.
  std::shared_ptr<const Samples> whole_sound;
};

// Texts in, audio and frames out, on the caller's clock:
//
//   performer.begin()->end("Hello there!");
//   for (Moment moment; performer.next(moment);) ...  // sixty times a second, or let a Player do it
//
// Texts are performed in the order in which they were begun. A thread of its own prepares a few sentences
// ahead, so pulling a frame never waits for a voice. Any thread may call any method, but only one should
// pull.
class Performer {
 public:
  // Without a `voice`, the options choose one.
  explicit Performer(const PerformerOptions& options = {}, std::unique_ptr<Voice> voice = nullptr);
  Performer(const Performer&) = delete;
  Performer& operator=(const Performer&) = delete;
  // Cancels what is left.
  ~Performer();

  int sample_rate() const;
  const std::vector<Rig>& rigs() const;
  bool has_action(std::string_view emotion) const;
  // Throws an Error that lists the actions where has_action() is false.
  void require_action(std::string_view emotion) const;
  // Loads the classifier now, and not when the first sentence needs it. Not while a performance is under way.
  void load_classifier();

  // Queues a text that is still to be fed. Throws an Error on an emotion without an action.
  std::shared_ptr<Performance> begin(PerformanceOptions options = {});
  // The performances that are not over.
  std::size_t queued() const;
  // Cancels them all. False when there was none.
  bool cancel();
  // Between texts the face then blinks and breathes, and next() always has a frame.
  void keep_alive();
  // Ends all texts, after which the face goes to rest for good. Later performances are cancelled at once.
  void close();

  // For real time. It does not wait: where a sentence is late, the face goes on in silence. False while the
  // face is at rest with nothing to say; no time passes then.
  bool next(Moment& moment);
  // For files. It waits for each sentence, so the result does not depend on any timing. False once closed and
  // at rest. `meanwhile` is called every 10 ms of the wait, and may end that by throwing.
  bool render(Moment& moment, const std::function<void()>& meanwhile = {});
  // The same for a performer that stays open: false once nothing is queued, and the face is at rest or kept
  // alive.
  bool render_queued(Moment& moment, const std::function<void()>& meanwhile = {});

  enum class Wake {
    deadline,
    start,   // next() has something new to begin at once
    cut,     // a cancel has broken off the sound
    closed,  // and at rest
  };
  // Sleeps between two calls of next().
  Wake wait(std::optional<std::chrono::steady_clock::time_point> deadline);

 private:
  std::shared_ptr<ScriptQueue> queue_;  // shared with each Performance
  std::thread worker_;
};

}  // namespace mien
