#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "engine/talk/responder.h"

namespace mien {

struct TurnOptions {
  std::string emotion;  // empty for the character's own choice
  int candidates = 1;   // replies to write, of which the best is said
  // Starts the reply's performance, as Intent::face says. Cancelling that also stops the writing. Without it,
  // the reply is only written.
  std::function<std::shared_ptr<Performance>(const Intent&)> perform;
  // Called once the reply is written, while it may still be sounding.
  std::function<void(const Intent&, const Reply&)> on_written;
  // Stops an LLM's writing, in place of the performance's cancel. See WritingOptions::cancelled.
  std::function<bool()> cancelled;
  // False to return once the reply is written. All of it is then kept, until keep_as_heard() says otherwise.
  bool waits = true;
  // As in WritingOptions. The performance gets each piece first.
  std::function<void(std::string_view piece)> on_text;
};

struct TurnOutcome {
  Intent intent;
  std::optional<Reply> reply;  // empty when it was interrupted before any of it was written
  Heard heard;
};

// One round of a conversation: hears the user's text, answers it, and waits for the performance. The
// conversation keeps as much of the reply as was heard.
//
// Throws an Error when the text is refused or the writer fails. What had been written is first spoken; if
// that is nothing, the user's text is taken back, so that it can be said again.
TurnOutcome take_turn(Responder& responder, Conversation& conversation, std::string text,
                      const TurnOptions& options = {});

// Cuts the reply that ends the conversation down to what was heard of it.
void keep_as_heard(Responder& responder, Conversation& conversation, const Heard& heard);

}  // namespace mien
