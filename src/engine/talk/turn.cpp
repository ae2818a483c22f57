#include "engine/talk/turn.h"

#include <exception>

#include "text/unicode.h"

namespace mien {

TurnOutcome take_turn(Responder& responder, Conversation& conversation, std::string text,
                      const TurnOptions& options) {
  responder.hear(conversation, std::move(text));
  TurnOutcome outcome;
  std::shared_ptr<Performance> performance;
  std::exception_ptr failure;
  try {
    outcome.intent = responder.decide(conversation, options.emotion);
    WritingOptions writing{options.candidates, options.on_text, options.cancelled};
    if (options.perform) {
      performance = options.perform(outcome.intent);
      writing.on_text = [&](std::string_view piece) {
        if (options.waits) performance->wait_for_room();
        performance->feed(piece);
        if (options.on_text) options.on_text(piece);
      };
      if (!writing.cancelled) writing.cancelled = [&] { return performance->outcome().has_value(); };
      writing.is_action = [&](std::string_view name) { return performance->has_action(name); };
    }
    std::vector<Reply> replies = responder.write(conversation, outcome.intent, writing);
    if (!replies.empty()) outcome.reply = std::move(replies.front());
    if (performance) performance->end();
    if (outcome.reply && options.on_written) options.on_written(outcome.intent, *outcome.reply);
  } catch (...) {
    failure = std::current_exception();
    if (performance && !outcome.reply) performance->end();
  }

  outcome.heard =
      performance && options.waits ? performance->wait() : Heard{outcome.reply ? outcome.reply->text : ""};
  if (outcome.reply) conversation.remember_as_said(outcome.reply->text);
  if (!trimmed(outcome.heard.text).empty()) {
    responder.hear(conversation, outcome.heard.text, true);
  } else if (failure) {
    conversation.take_back_last();
  }
  if (failure) std::rethrow_exception(failure);
  return outcome;
}

void keep_as_heard(Responder& responder, Conversation& conversation, const Heard& heard) {
  if (!heard.cancelled || conversation.history().empty() || !conversation.history().back().own) return;
  conversation.take_back_last();
  if (!trimmed(heard.text).empty()) responder.hear(conversation, heard.text, true);
}

}  // namespace mien
