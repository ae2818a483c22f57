#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/http.h"
#include "engine/history.h"

namespace mien {

struct LlmOptions {
  std::string url;      // of an OpenAI-compatible server; empty for none
  std::string model;    // empty to leave it to the server
  double timeout = 60;  // seconds of silence
  // Each is left to the server when empty.
  std::optional<double> temperature;
  std::optional<int> seed;
  std::optional<int> max_tokens;
};

// A client for a route of that server, with its key and time limits.
HttpClient llm_client(const LlmOptions& options, std::string_view route = "/chat/completions");

struct LlmRequest {
  std::string system_prompt;
  History history;
  int count = 1;
  // Gets a single reply as it arrives.
  std::function<void(std::string_view piece)> on_text;
  HttpClient::Cancelled cancelled;
};

// Has a language model's server write replies. The key is read from MIEN_LLM_KEY. One Llm serves one thread;
// a copy has a connection of its own.
class Llm {
 public:
  static constexpr std::size_t kMaxReplyBytes = 1 << 20;

  explicit Llm(const LlmOptions& options);
  Llm(const Llm& other) : Llm(other.options_) {}

  // From 1 to `count` texts as the model wrote them, in several requests where the server ignores or refuses
  // `n`. After a cancel, what had arrived. Throws an Error that names the server on a failure and when all
  // are empty.
  std::vector<std::string> write(const LlmRequest& request);
  // The server's URL, for messages.
  const std::string& name() const { return client_.name(); }

 private:
  std::string body_of(const LlmRequest& request, int count, int earlier) const;
  // Adds up to `count` texts. False when it was cancelled.
  bool ask(const LlmRequest& request, int count, std::vector<std::string>& texts);

  LlmOptions options_;
  HttpClient client_;
  bool takes_n_ = true;
  std::string finish_reason_;
};

}  // namespace mien
