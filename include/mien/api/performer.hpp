// Include <mien/mien.hpp>, which states the rules for threads and errors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mien/export.h"

namespace mien::api {

struct Reply;

inline constexpr int kFramesPerSecond = 60;

struct Audio {
  std::vector<std::int16_t> samples;  // mono
  int sample_rate = 0;
};

// WAV, FLAC, Ogg or MP3 of up to 30 minutes, mixed down to mono.
MIEN_API Audio read_audio_file(const std::string& path);

// One servo, joint or blend shape of a rig.
struct Channel {
  std::string name;
  double min = 0;
  double max = 1;
  double rest = 0;
};

// A sixtieth of a second.
struct Frame {
  double time = 0;                    // seconds into the audio
  std::vector<float> values;          // one for each channel
  std::vector<std::int16_t> samples;  // its sound: all frames together are the audio, to the sample
};

struct Sentence {
  std::string text;  // without markup; empty for a stage direction that is shown by itself
  std::string emotion;
  std::string action;
  double intensity = 0;
  const char* language = "en";  // "en", "zh" or "und"; a literal
  double start = 0;             // of its sound, on the clock of Frame::time
  double end = 0;
};

// A whole text, from rest to rest.
struct Clip {
  Audio audio;
  std::size_t frame_count = 0;
  std::vector<float> frames;  // a row of channels for each frame; row n belongs at n / 60 seconds
  std::vector<Sentence> sentences;
};

// How much of a text reached the listener.
struct Heard {
  std::string text;  // without markup, and up to the last whole word when it was cancelled
  bool cancelled = false;
};

struct PerformanceOptions {
  std::string emotion;               // one emotion or action for every sentence; empty to let each choose
  std::optional<double> intensity;   // from 0 to 1, in place of the performer's
  std::vector<std::string> never;    // for tact: emotions or actions not to show, whatever asks for them
  std::string instead = "neutral";   // and the one to show in their place
  bool starts_in_reasoning = false;  // the text starts inside a reasoning block that has no opening tag
  std::optional<Audio> recording;    // the text being spoken, played in place of the voice once the text ends
  // Called as each sentence begins, on the thread that pulls or on one of the performer's. It should return
  // quickly, and must not pull. If it throws, the performance ends with that error.
  std::function<void(const Sentence&)> on_sentence;
};

// One text on its way through a Performer. Copies refer to the same one, and may outlive the Performer. When
// the last copy goes, the text is ended and plays on.
class MIEN_API Performance {
 public:
  // Takes more of the text, cut anywhere, even inside a character. It never waits. False once the performance
  // is over, as after a cancel.
  bool feed(std::string_view chunk) const;
  // True while much text is waiting to be spoken. To keep memory bounded, feed no more until it is false.
  bool full() const;
  // No more text will come. Later performances wait for this, or for a cancel.
  void end() const;
  // Stops the sound, drops the rest and eases the face to rest. It returns at once.
  void cancel() const;

  // The sentences that have begun since the last call, at most the latest 4,096.
  std::vector<Sentence> take_sentences() const;
  // Empty until the text has been performed or cancelled. Throws the error that broke it off, if any did.
  std::optional<Heard> outcome() const;
  // Waits for that. Unless the Performer plays by itself, another thread must be pulling.
  Heard wait() const;

 private:
  friend class Conversation;
  friend class Performer;
  struct MIEN_HIDDEN State;
  explicit Performance(std::shared_ptr<State> state);
  std::shared_ptr<State> state_;
};

struct PerformerOptions {
  std::string rig;        // ren-xin (the default), arkit, vrm, vtube-studio, three-servo, or a rig file
  std::string character;  // a character file, whose rig and voices stand in for those left empty here

  bool play = false;              // play by itself, to the speaker
  std::string device;             // the speaker, by a part of its name; empty for the default
  std::vector<std::string> send;  // play by itself, to these URLs, as `mien say --send`
  bool keep_alive = false;        // blink and breathe between texts, so that there is always a frame

  int sample_rate = 0;        // from 8,000 to 192,000; 0 for the voice's own
  bool silent = false;        // use no voice: lips follow the text, and the samples are zero
  std::string voice;          // of eSpeak NG, such as "en-gb+f3", or of the speech server
  std::string chinese_voice;  // another for Chinese sentences
  std::string tts_url;        // an OpenAI-compatible speech server; its key, if any, is MIEN_TTS_KEY
  std::string tts_model;      // the model to ask it for
  double tts_timeout = 20;    // seconds without a byte from it
  std::string styles;         // a file that says how each emotion sounds

  std::string classifier;           // a model's name or file; empty for the shipped one
  std::string language;             // "en" or "zh"; empty to detect it in each sentence
  std::string actions;              // a folder of actions that replace or add to the shipped ones
  std::string emotion_map;          // a label set file that says which emotions get which action
  std::optional<double> intensity;  // from 0 to 1; empty to follow the classifier's score
  double hold = 1;                  // seconds for which an action stays at least, up to 10

  // Takes one-line notes for the user, such as that a receiver is gone, on any thread but never on two at
  // once. What it throws is dropped.
  std::function<void(const std::string&)> on_note;
};

// Text to speech with the face and body that fit it. There are three ways to use one:
//
//   render()                          gives a whole text at once;
//   say() or begin(), then pulling    next() or read_audio(), on the caller's clock;
//   say() or begin() alone            with `play` or `send`, where it keeps its own clock.
//
// Texts are performed in the order in which they were begun.
class MIEN_API Performer {
 public:
  explicit Performer(const PerformerOptions& options = {});
  Performer(Performer&&) noexcept;
  Performer& operator=(Performer&&) noexcept;
  // Cancels what is left. One that plays by itself first brings the robot to rest.
  ~Performer();

  const std::vector<Channel>& channels() const;
  int sample_rate() const;
  // Empty when there is sound. Otherwise why there is none, such as that eSpeak NG is not installed or that
  // no speaker could be opened. The frames come all the same.
  const std::string& why_silent() const;

  // As fast as it can, and apart from whatever is queued or playing. Throws past an hour of sound.
  // `meanwhile` is called on this thread after each frame and every 10 ms of a wait. It may end the call by
  // throwing, as after Ctrl-C.
  Clip render(std::string_view text, const PerformanceOptions& options = {},
              const std::function<void()>& meanwhile = {}) const;
  Clip render(const Reply& reply, const std::function<void()>& meanwhile = {}) const;

  // Queues a whole text, and returns at once.
  Performance say(std::string_view text, const PerformanceOptions& options = {});
  Performance say(const Reply& reply);
  // Queues a text that is still to be fed. Its first sentence sounds as soon as it is complete.
  Performance begin(const PerformanceOptions& options = {});
  // Cancels every performance that is not over. False when there was none.
  bool cancel();
  // True while any performance is not over.
  bool busy() const;
  // Waits until all that has been begun is over. Unless it plays by itself, another thread must be pulling.
  void wait();

  // Pull in one of these three ways. They throw std::invalid_argument on a Performer that plays by itself.

  // Sixty times a second. It never waits: where a sentence is late, the face goes on in silence. False while
  // the face is at rest with nothing to say; no time passes then.
  bool next(Frame& frame);
  // As fast as the caller likes. It waits for each sentence, and for the end of a text that is being fed.
  // False once all is performed and the face is at rest.
  bool wait_next(Frame& frame);
  // The same, calling `meanwhile` every 10 ms of the wait. That may throw, which loses no frame, but must not
  // pull.
  bool wait_next(Frame& frame, const std::function<void()>& meanwhile);
  // From an audio callback. Fills `length` samples for each of `channels` interleaved channels, with silence
  // where there is nothing to say. It never waits for a voice. False when all of the block was such rest.
  bool read_audio(float* samples, std::size_t length, int channels = 1);
  bool read_audio(std::int16_t* samples, std::size_t length, int channels = 1);

  // The frame to draw now, without its samples: the last that was pulled or played. After read_audio() it
  // moves through that block's frames as the time passes, so that large blocks still give even motion.
  Frame current_frame() const;

 private:
  friend class Conversation;
  // Leaves out an emotion that has no action, as one of a user's own reply model may not.
  Performance begin_reply(PerformanceOptions face);

  struct MIEN_HIDDEN State;
  std::unique_ptr<State> state_;
};

}  // namespace mien::api
