#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/performance.h"
#include "engine/replier.h"
#include "engine/talk/character.h"
#include "engine/talk/conversation.h"
#include "engine/talk/llm.h"
#include "engine/talk/tact.h"

namespace mien {

struct ResponderOptions {
  Character character = Character::load();
  ReplierOptions replier;
  LlmOptions llm;  // with a URL, it writes the replies in place of the reply model
};

// Who writes a reply.
enum class Writer { model, llm, script, safeguard };
std::string_view writer_name(Writer writer);

// What is decided about a reply before a word of it is written.
struct Intent {
  std::string heard;    // the emotion of the turn that it answers
  std::string emotion;  // one of Responder::emotions()
  Language language = Language::english;
  Writer writer = Writer::model;
  std::optional<News> news;  // empty when tact is off, or the emotion was asked for
  PerformanceOptions face;   // how to perform it
};

struct WritingOptions {
  int count = 1;
  // Gets the best reply as its writer gave it, with any markup: in pieces as it arrives when one is asked of
  // an LLM, otherwise whole.
  std::function<void(std::string_view piece)> on_text;
  // Asked at least every 10 ms while an LLM writes. After a cancel there may be no reply.
  std::function<bool()> cancelled;
  // Which names in an LLM's tags are actions; by default the built-in ones.
  std::function<bool(std::string_view name)> is_action;
};

// A character's side of a conversation: it hears, decides how to feel, and writes. It keeps nothing of any
// conversation. One Responder serves one thread; copies share the weights. See take_turn() for the whole
// loop.
class Responder {
 public:
  explicit Responder(const ResponderOptions& options = {});
  Responder(const Responder& other);
  Responder(Responder&&) noexcept;
  ~Responder();

  // Adds a turn, the user's unless it is `own`. Throws an Error on an empty one and on invalid UTF-8.
  void hear(Conversation& conversation, std::string text, bool own = false);
  // How to answer the last turn, in `emotion` unless that is empty. Nothing overrides the safeguard.
  Intent decide(const Conversation& conversation, std::string_view emotion = {});
  // From 1 to `count` different replies as they would be spoken, best first. Throws an Error when the LLM
  // fails, and on a language that the reply model does not know.
  std::vector<Reply> write(const Conversation& conversation, const Intent& intent,
                           const WritingOptions& options = {});

  // Loads now what the first reply in this language would otherwise wait for.
  void warm_up(Language language);
  const LabelSet& emotions() const;
  const Character& character() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mien
