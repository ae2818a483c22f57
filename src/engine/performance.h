#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "speech/audio.h"
#include "text/language.h"

namespace mien {

struct Action;

struct SpokenSentence {
  std::string text;  // without markup; empty for a stage direction that is shown by itself
  std::string emotion;
  std::string action;
  double intensity = 0;
  Language language = Language::english;
  bool supported = true;  // false when the classifier does not know the language
  double start = 0;       // of its sound, in seconds since the performer's first frame
  double end = 0;
};

// How much of a text reached the listener.
struct Heard {
  // Without markup, reasoning or code, and up to the last whole word when it was cancelled. Of a very long
  // text, the last 64 KiB or more.
  std::string text;
  bool cancelled = false;
};

struct PerformanceOptions {
  // One emotion or action for every sentence. When it is empty, each sentence's own tag, stage direction,
  // emoji or words decide.
  std::string emotion;
  // For tact: actions or emotions that this text never shows, whatever asks for them, and the one shown
  // instead.
  std::vector<std::string> never;
  std::string instead = "neutral";
  std::optional<double> intensity;  // from 0 to 1, in place of the performer's
  // The text starts inside a reasoning block that has no opening tag.
  bool starts_in_reasoning = false;
  // The text being spoken. It is played whole in place of the voice, once the text has ended.
  std::shared_ptr<const Audio> recording;
  // Shown in place of the performer's own actions, as by an editor.
  std::shared_ptr<const Action> action;
  double gesture_seconds = 1.2;  // of a tag or stage direction without a sentence
  // Called as each sentence begins, on the thread that pulls the frames or on the performer's own. It should
  // return quickly.
  std::function<void(const SpokenSentence&)> started;
};

// One text on its way through a Performer, such as an LLM's reply. Any thread may call any method.
class Performance {
 public:
  virtual ~Performance() = default;

  // Takes more of the text, cut anywhere, and never waits. False once the performance is over, as after a
  // cancel: the writer can then stop. Throws an Error on bytes that are not UTF-8, and keeps those before.
  virtual bool feed(std::string_view chunk) = 0;
  // True while much text is waiting to be spoken. To keep memory bounded, feed no more until it is false.
  virtual bool full() const = 0;
  virtual void wait_for_room() = 0;
  // Takes the rest of the text and says that no more will come. Later performances wait for this, or for
  // a cancel. Destroying the Performance ends it too.
  virtual void end(std::string_view last_chunk = {}) = 0;
  // Stops the sound, drops the rest and eases the face to rest. It works at any stage and returns at once.
  virtual void cancel() = 0;

  // Whether a tag with this name is shown, and so not spoken.
  virtual bool has_action(std::string_view name) const = 0;

  // Empty until the text has been performed or cancelled.
  virtual std::optional<Heard> outcome() const = 0;
  // Throws the Error that broke the performance off, if any did.
  virtual Heard wait() = 0;
};

}  // namespace mien
