// OpenAI's chat completions.
#include "server/routes/chat.h"

#include <algorithm>
#include <ctime>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/error.h"
#include "server/encoding.h"
#include "text/unicode.h"
#include "text/words.h"

namespace mien::server {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kModel = "mien";

struct Said {
  std::string text;
  bool own;
};

// Content is a text, or a list of parts of which some have one.
std::string text_of(const Json& content) {
  if (content.is_string()) return content;
  if (content.contains("text") && content["text"].is_string()) return content["text"];
  std::string text;
  if (!content.is_array()) return text;
  for (const Json& part : content) text.append(text.empty() ? "" : " ") += text_of(part);
  return text;
}

// What the user and the assistant have said, up to the user's last words. Programs put system messages,
// results of tools and the start of an answer after those.
std::vector<Said> dialogue_in(const Fields& fields) {
  const Json* messages = fields.find("messages");
  if (!messages || !messages->is_array() || messages->empty())
    throw Error("`messages` must be a list of messages");
  std::vector<Said> dialogue;
  for (const Json& message : *messages) {
    if (!message.contains("role") || !message["role"].is_string()) throw Error("each message needs a `role`");
    const std::string role = folded(message["role"].get_ref<const std::string&>());
    if ((role != "user" && role != "assistant") || !message.contains("content")) continue;
    std::string text = text_of(message["content"]);
    // A message of the user's without words, such as a picture, still closes the turn before it.
    if (role == "user" || !trimmed(text).empty()) dialogue.push_back({std::move(text), role == "assistant"});
  }
  while (!dialogue.empty() && dialogue.back().own) dialogue.pop_back();
  return dialogue;
}

// Empty when the user has said nothing since the last answer.
Conversation hear_all(std::vector<Said> dialogue, Responder& responder) {
  const auto unanswered = std::ranges::find(dialogue.rbegin(), dialogue.rend(), true, &Said::own).base();
  const auto earlier = std::min<std::ptrdiff_t>(unanswered - dialogue.begin(), Conversation::kWindow);
  Conversation conversation;
  for (auto said = unanswered - earlier; said != dialogue.end(); ++said) {
    if (trimmed(said->text).empty()) continue;
    responder.hear(conversation, std::move(said->text), said->own);
    // So that no number of later messages can push it out of the window.
    if (said >= unanswered && conversation.history().back().at_risk == true) break;
  }
  return conversation.history().empty() || conversation.history().back().own ? Conversation() : conversation;
}

// In words and Chinese characters.
std::size_t tokens_in(std::string_view text) {
  return WordSplitter(ChineseUnit::characters).split(text).size();
}

Json usage_of(const Conversation& conversation, const std::vector<Reply>& replies) {
  std::size_t read = 0;
  std::size_t written = 0;
  for (const HistoryTurn& turn : conversation.history()) read += tokens_in(turn.text);
  for (const Reply& reply : replies) written += tokens_in(reply.text);
  return {{"prompt_tokens", read}, {"completion_tokens", written}, {"total_tokens", read + written}};
}

Json message_of(const Reply& reply) { return {{"role", "assistant"}, {"content", reply.text}}; }

// `completion` has the fields that a whole answer and each chunk have in common.
std::string as_whole(Json completion, const std::vector<Reply>& replies, const Json& usage) {
  completion["object"] = "chat.completion";
  completion["usage"] = usage;
  for (std::size_t index = 0; index < replies.size(); ++index) {
    completion["choices"][index] = {
        {"index", index}, {"message", message_of(replies[index])}, {"finish_reason", "stop"}};
  }
  return completion.dump();
}

// A null `usage` is left out.
std::string as_events(Json chunk, const std::vector<Reply>& replies, const Json& usage) {
  chunk["object"] = "chat.completion.chunk";
  std::string events;
  for (std::size_t index = 0; index < replies.size(); ++index) {
    chunk["choices"][0] = {
        {"index", index}, {"delta", message_of(replies[index])}, {"finish_reason", nullptr}};
    events += event_of(chunk.dump());
    chunk["choices"][0] = {{"index", index}, {"delta", Json::object()}, {"finish_reason", "stop"}};
    events += event_of(chunk.dump());
  }
  chunk["choices"].clear();
  chunk["usage"] = usage;
  return events + (usage.is_null() ? "" : event_of(chunk.dump())) + event_of("[DONE]");
}

bool wants_usage(const Fields& fields) {
  const Json* options = fields.find("stream_options");
  return options && options->contains("include_usage") && (*options)["include_usage"] == true;
}

}  // namespace

ChatPerformance::ChatPerformance(const Call& call, PerformanceOptions face)
    : show_(call.services.show),
      face_(std::move(face)),
      wanted_(is_on("X-Mien-Perform", call.request.perform)) {}

ChatPerformance::~ChatPerformance() {
  if (performance_) performance_->end();
}

void ChatPerformance::feed(std::string_view piece) {
  if (!wanted_ || piece.empty() || (bytes_ += piece.size()) > kMaxPerformedBytes) return;
  try {
    if (!performance_) performance_ = show_.begin_reply(face_).performance;
    performance_->feed(piece);
  } catch (const Refusal&) {
    wanted_ = false;
  }
}

void ChatPerformance::cancel() {
  if (performance_) performance_->cancel();
}

Response chat_completions(Call& call) {
  call.move_to_writer();
  const Fields fields = call.fields();
  const bool has_llm = call.services.has_llm();
  const bool streams = fields.flag("stream");
  Responder& responder = call.desk.responder();
  const Conversation conversation = hear_all(dialogue_in(fields), responder);
  if (conversation.history().empty()) {
    if (has_llm) return pass_chat_on(call, fields, {});
    throw Error("there is nothing to answer: the user's last message has no text");
  }
  const std::string& usual = call.services.options.emotion;
  const Intent intent = responder.decide(conversation, has_llm ? usual : fields.text_or("emotion", usual));
  if (intent.writer == Writer::llm) return pass_chat_on(call, fields, intent);

  const int count = has_llm ? 1 : static_cast<int>(fields.whole_number("n", 1, kMaxReplies).value_or(1));
  const std::vector<Reply> replies = responder.write(conversation, intent, {.count = count});
  const Json common{{"id", "chatcmpl-" + random_id()},
                    {"created", std::time(nullptr)},
                    {"model", fields.text_or("model", kModel)},
                    {"emotion", intent.emotion},
                    {"heard", intent.heard}};
  const Json usage = usage_of(conversation, replies);
  ChatPerformance(call, intent.face).feed(replies.front().text);
  if (!streams) return {as_whole(common, replies, usage)};
  return {.body = as_events(common, replies, wants_usage(fields) ? usage : Json()),
          .type = event_stream().type};
}

Response models(Call& call) {
  if (call.services.has_llm()) return pass_models_on(call);
  const JsonObject model =
      JsonObject().add("id", kModel).add("object", "model").add("created", 0).add("owned_by", kModel);
  return {JsonObject().add("object", "list").add("data", std::vector{model}).text()};
}

}  // namespace mien::server
