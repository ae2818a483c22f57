// Replies and conversations.
#include <utility>

#include "base/error.h"
#include "engine/result_json.h"
#include "engine/talk/turn.h"
#include "server/routes.h"
#include "text/unicode.h"

namespace mien::server {
namespace {

// Once the request has been checked, an Error while an LLM writes is that server's.
template <class Write>
auto blaming_llm(const Call& call, const Write& write) {
  try {
    return write();
  } catch (const Error& error) {
    if (!call.services.has_llm()) throw;
    throw Refusal(502, "{}", error.what());
  }
}

// Empty to leave it to the character.
std::string wanted_emotion(const Fields& fields, const Services& services) {
  std::string emotion = fields.text_or("emotion", services.options.emotion);
  if (!emotion.empty()) services.responder.emotions().require(emotion);
  return emotion;
}

// The speakers take turns, and the last is the user.
Conversation dialogue_in(const Fields& fields, Call& call) {
  if (fields.has("text") == fields.has("turns")) throw Error("give either `text` or `turns`");
  const std::vector<std::string_view> turns = fields.has("text")
                                                  ? std::vector<std::string_view>{fields.text("text")}
                                                  : fields.texts("turns", kMaxBatch);
  if (turns.empty()) throw Error("there is nothing to answer: `turns` is empty");
  Conversation conversation = call.services.options.opening;
  for (std::size_t turn = 0; turn < turns.size(); ++turn) {
    const std::size_t turns_after = turns.size() - 1 - turn;
    if (turns_after > 0 && trimmed(turns[turn]).empty()) continue;
    call.desk.responder().hear(conversation, std::string(turns[turn]), turns_after % 2 == 1);
  }
  return conversation;
}

void add_affect(std::string_view name, std::string_view text, Classifier& classifier, JsonObject& json) {
  const std::optional<Affect> affect = classifier.classify(text).affect;
  if (!affect) return;
  json.add(name, JsonObject()
                     .add("intensity", affect->intensity)
                     .add("valence", affect->valence)
                     .add("arousal", affect->arousal));
}

}  // namespace

Response reply(Call& call) {
  call.move_to_writer();
  const Fields fields = call.fields();
  fields.allow_only({"text", "turns", "emotion", "every_emotion", "n"});
  Responder& responder = call.desk.responder();
  const std::vector<std::string> emotions =
      fields.flag("every_emotion") || folded(fields.text_or("emotion")) == "all"
          ? responder.emotions().names()
          : std::vector{wanted_emotion(fields, call.services)};
  const WritingOptions writing{
      .count = static_cast<int>(fields.whole_number("n", 1, kMaxReplies).value_or(1)),
      .cancelled = [&] { return call.peer.gone(); }};
  const Conversation conversation = dialogue_in(fields, call);
  std::vector<JsonObject> replies;
  for (const std::string& emotion : emotions) {
    const Intent intent = responder.decide(conversation, emotion);
    for (const Reply& each :
         blaming_llm(call, [&] { return responder.write(conversation, intent, writing); })) {
      replies.push_back(reply_json(intent, each));
    }
    if (intent.writer == Writer::safeguard) break;  // it is the same in every emotion
  }
  return {JsonObject().add("replies", replies).text()};
}

Response create_conversation(Call& call) {
  const bool is_saved = !call.fields().empty();
  const std::string id = call.services.conversations.add(
      is_saved ? Conversation::from_json(call.request.body, "the body") : call.services.options.opening);
  Response response{JsonObject().add("id", id).text(), 201};
  response.add_header("Location", "/v1/conversations/" + id);
  return response;
}

Response read_conversation(Call& call) {
  call.move_to(Lane::work);
  return {call.services.conversations.find(call.id)->read(call.desk.responder()).to_json()};
}

Response delete_conversation(Call& call) {
  call.services.conversations.remove(call.id);
  return {.status = 204};
}

Response turn(Call& call) {
  call.move_to_writer();
  const std::shared_ptr<Session> session = call.services.conversations.find(call.id);
  const Fields fields = call.fields();
  fields.allow_only({"text", "emotion", "perform", "interrupt"});
  const std::string& text = fields.text("text");
  if (trimmed(text).empty()) throw Error("there is nothing to answer: the text is empty");

  Show& show = call.services.show;
  Act act;
  TurnOptions options{wanted_emotion(fields, call.services), call.services.options.candidates};
  options.waits = false;
  options.cancelled = [&] {
    if (!call.peer.gone()) return act.performance && act.performance->outcome() && !show.closed();
    if (act.performance) act.performance->cancel();
    return true;
  };
  if (fields.flag("perform")) {
    options.perform = [&](const Intent& intent) { return (act = show.begin_reply(intent.face)).performance; };
  }
  if (fields.flag("interrupt")) show.cancel();

  const auto lock = session->lock_for_turn();
  Responder& responder = call.desk.responder();
  Conversation conversation = session->read(responder);
  const TurnOutcome outcome =
      blaming_llm(call, [&] { return take_turn(responder, conversation, text, options); });
  session->write(std::move(conversation), act.performance);

  const Intent& intent = outcome.intent;
  const Reply written = outcome.reply.value_or(Reply{"", intent.emotion, intent.heard});
  JsonObject json = reply_json(intent, written);
  add_affect("heard_affect", text, call.labeller().classifier, json);
  add_affect("affect", written.text, call.labeller().classifier, json);
  if (act.performance) json.add("performance", act.id);
  return {json.text()};
}

}  // namespace mien::server
