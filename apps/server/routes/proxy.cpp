// OpenAI's routes with --llm.
#include <nlohmann/json.hpp>
#include <utility>

#include "engine/talk/chat_stream.h"
#include "server/routes/chat.h"
#include "text/stream/stream_filter.h"
#include "text/unicode.h"

namespace mien::server {
namespace {

// A shorter key, such as "ollama", is no secret, and may well be a word of the answer.
constexpr std::size_t kShortestSecret = 8;

// A client that has only changed its URL still sends the key of its own model. Ours never goes on.
void lend_key(const Call& call, HttpClient& llm) {
  llm.lend_key(call.services.options.gate.has_key() ? "" : call.request.bearer());
}

// The other server's own status and error, where it has given one.
Response pass_failure_on(const HttpError& error, const HttpClient& llm) {
  if (error.status() < 400 || error.status() > 599) throw Refusal(502, "{}", error.what());
  Response response{llm.without_key(error.body(), kShortestSecret), error.status()};
  if (!nlohmann::json::accept(response.body))
    response.body = error_json(Protocol::openai, {502, "{}", error.what()});
  if (error.retry_after() > 0) response.add_header("Retry-After", std::to_string(error.retry_after()));
  return response;
}

// The length of the first server-sent event with its blank line, or 0 while there is none.
std::size_t event_length(std::string_view bytes) {
  for (std::size_t at = bytes.find('\n'); at != std::string_view::npos; at = bytes.find('\n', at + 1)) {
    if (bytes.substr(at).starts_with("\n\n")) return at + 2;
    if (bytes.substr(at).starts_with("\n\r\n")) return at + 3;
  }
  return 0;
}

// Of the last bytes of a stream. Half an event would hide from the client that the answer broke off.
bool is_whole_event(std::string_view rest) {
  constexpr std::string_view kField = "data:";
  return rest.starts_with(kField) &&
         (rest.ends_with("[DONE]") || nlohmann::json::accept(rest.substr(kField.size())));
}

// To the end of the object in `json`, which has fields already. Its other bytes stay as they are.
void add_fields(const JsonObject& fields, std::string& json) {
  json.replace(json.rfind('}'), 1, "," + fields.text().substr(1));
}

// Carries one answer from the LLM to the client and to the face.
class Relay {
 public:
  Relay(Call& call, const Intent& intent, bool streams)
      : call_(call), intent_(intent), llm_(call.desk.llm()), performance_(call, face()), streams_(streams) {}

  Response run(const std::string& body) {
    lend_key(call_, llm_);
    try {
      const auto on_bytes = [this](std::string_view bytes) { take(bytes); };
      llm_.post(body, on_bytes, [this] { return answer_.done() || call_.peer.gone(); });
    } catch (const HttpError& error) {
      return began_ ? break_off({502, "{}", error.what()}) : pass_failure_on(error, llm_);
    } catch (const std::exception&) {
      return break_off(Refusal::current());
    }
    if (!answer_.done() && call_.peer.gone()) {
      performance_.cancel();
      return break_off(Refusal::given_up());
    }
    // A server may answer a request for a stream with one object, and may leave out the last blank line.
    if (!streams_ || (!began_ && !trimmed(waiting_).starts_with("data:"))) return whole();
    if (!answer_.done() && is_whole_event(trimmed(waiting_))) take("\n\n");
    if (answer_.complete() || answer_.fault()) return event_stream();
    return break_off({502, "{} broke off its answer before the end", llm_.name()});
  }

 private:
  PerformanceOptions face() const {
    PerformanceOptions options = intent_.face;
    options.starts_in_reasoning = call_.services.options.starts_in_reasoning;
    return options;
  }

  void hear(int choice, std::string_view piece) {
    if (choice != 0) return;
    if (text_.size() < Llm::kMaxReplyBytes) text_ += piece;
    performance_.feed(piece);
  }

  // Whole events go on, so that a key in one cannot be cut in two.
  void take(std::string_view bytes) {
    waiting_ += bytes;
    if (!streams_ || bytes.find('\n') == std::string_view::npos) return;
    std::string_view rest = waiting_;
    std::string events;
    while (const std::size_t length = event_length(rest)) {
      const bool was_complete = answer_.complete();
      std::string event(rest.substr(0, length));
      answer_.feed(event);
      if (!was_complete && !answer_.finish_reason().empty()) add_emotions(event);
      events += event;
      rest.remove_prefix(length);
    }
    waiting_.erase(0, waiting_.size() - rest.size());
    if (!events.empty()) send(llm_.without_key(std::move(events), kShortestSecret));
  }

  Response whole() {
    if (!nlohmann::json::accept(waiting_))
      throw Refusal(502, "{} did not answer with a chat completion", llm_.name());
    answer_.feed(waiting_);
    answer_.end();
    if (!answer_.fault()) add_emotions(waiting_);
    return {llm_.without_key(std::move(waiting_), kShortestSecret)};
  }

  void add_emotions(std::string& json) {
    const std::string spoken = spoken_text(
        text_, [this](std::string_view name) { return call_.services.show.performer().has_action(name); });
    Conversation alone;
    if (!trimmed(spoken).empty()) call_.desk.responder().hear(alone, spoken, true);
    JsonObject fields;
    fields.add("emotion", alone.history().empty() ? "neutral" : alone.history().back().emotion);
    if (!intent_.heard.empty()) fields.add("heard", intent_.heard);
    add_fields(fields, json);
  }

  void send(std::string_view events) {
    if (!std::exchange(began_, true)) call_.peer.stream(event_stream());
    call_.peer.write(events);
  }

  Response break_off(const Refusal& refusal) {
    if (!began_) return refuse(Protocol::openai, refusal);
    send(event_of(error_json(Protocol::openai, refusal)));
    return event_stream();
  }

  Call& call_;
  const Intent& intent_;
  HttpClient& llm_;
  ChatPerformance performance_;
  bool streams_;
  ChatStream answer_{[this](int choice, std::string_view piece) { hear(choice, piece); }};
  std::string waiting_;  // bytes that have not gone on yet
  std::string text_;
  bool began_ = false;
};

}  // namespace

Response pass_chat_on(Call& call, const Fields& fields, const Intent& intent) {
  std::string body(call.request.body.substr(call.request.body.find('{')));  // without a byte order mark
  if (const std::string& model = call.services.options.responder.llm.model;
      !model.empty() && !fields.has("model")) {
    add_fields(JsonObject().add("model", model), body);
  }
  return Relay(call, intent, fields.flag("stream")).run(body);
}

Response pass_models_on(Call& call) {
  call.move_to(Lane::waiting);
  HttpClient llm = llm_client(call.services.options.responder.llm, "/models");
  lend_key(call, llm);
  std::string body;
  try {
    llm.get([&](std::string_view bytes) { body += bytes; }, [&] { return call.peer.gone(); });
  } catch (const HttpError& error) {
    return pass_failure_on(error, llm);
  }
  if (!nlohmann::json::accept(body))
    throw Refusal(502, "{} did not answer with a list of models", llm.name());
  return {llm.without_key(std::move(body), kShortestSecret)};
}

}  // namespace mien::server
