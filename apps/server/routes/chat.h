#pragma once

#include <string>
#include <string_view>

#include "server/fields.h"
#include "server/routes.h"

// What the two ways of answering OpenAI's routes share.
namespace mien::server {

// The performance of a chat's answer. It is queued with the first text, so that a model that is slow to begin
// holds up nobody. A full queue costs the answer its face, and nothing more.
class ChatPerformance {
 public:
  ChatPerformance(const Call& call, PerformanceOptions face);
  ChatPerformance(const ChatPerformance&) = delete;
  ChatPerformance& operator=(const ChatPerformance&) = delete;
  // Ends the text.
  ~ChatPerformance();

  void feed(std::string_view piece);
  void cancel();

 private:
  Show& show_;
  PerformanceOptions face_;
  bool wanted_;
  std::shared_ptr<Performance> performance_;
  std::size_t bytes_ = 0;
};

// The head of a stream of server-sent events, and what the handler returns after it.
inline Response event_stream() { return {.type = "text/event-stream", .streamed = true}; }
inline std::string event_of(std::string_view data) { return fmt::format("data: {}\n\n", data); }

// Hands the request to --llm, and its answer back. `intent` is for the user's last message, if it has text.
Response pass_chat_on(Call& call, const Fields& fields, const Intent& intent);
Response pass_models_on(Call& call);

}  // namespace mien::server
