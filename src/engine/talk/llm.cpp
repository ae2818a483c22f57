#include "engine/talk/llm.h"

#include <algorithm>

#include "base/json_object.h"
#include "engine/talk/chat_stream.h"
#include "text/unicode.h"

namespace mien {
namespace {

// Some models' chat templates refuse a dialogue unless the user starts it and the speakers alternate.
std::vector<JsonObject> messages_of(const LlmRequest& request) {
  std::vector<JsonObject> messages;
  const auto add = [&](std::string_view role, const std::string& text) {
    messages.emplace_back().add("role", role).add("content", text);
  };
  add("system", request.system_prompt);
  const History history = request.history;
  std::string text;
  for (auto turn = std::ranges::find(history, false, &HistoryTurn::own); turn != history.end(); ++turn) {
    text.append(text.empty() ? "" : "\n") += turn->text;
    if (turn + 1 != history.end() && turn[1].own == turn->own) continue;
    add(turn->own ? "assistant" : "user", text);
    text.clear();
  }
  return messages;
}

std::string_view why_empty(const std::string& finish_reason) {
  if (finish_reason == "length") return ": the model reached its limit of tokens first";
  if (finish_reason == "content_filter") return ": its content filter held the text back";
  return "";
}

}  // namespace

HttpClient llm_client(const LlmOptions& options, std::string_view route) {
  constexpr std::string_view kChat = "/chat/completions";  // which the user's URL may end in
  std::string url = openai_route(options.url, kChat);
  url.replace(url.rfind(kChat, url.find('?')), kChat.size(), route);
  return HttpClient(std::move(url), "MIEN_LLM_KEY",
                    {.connect_seconds = std::min(options.timeout, HttpLimits().connect_seconds),
                     .silence_seconds = options.timeout,
                     .total_seconds = std::max(options.timeout, HttpLimits().total_seconds)});
}

Llm::Llm(const LlmOptions& options) : options_(options), client_(llm_client(options)) {}

std::string Llm::body_of(const LlmRequest& request, int count, int earlier) const {
  JsonObject body;
  if (!options_.model.empty()) body.add("model", options_.model);
  body.add("messages", messages_of(request)).add("stream", true);
  if (count > 1) body.add("n", count);
  if (options_.temperature) body.add("temperature", *options_.temperature);
  // With one seed, every request would bring the same candidate.
  if (options_.seed) body.add("seed", std::int64_t{*options_.seed} + earlier);
  if (options_.max_tokens) body.add("max_tokens", *options_.max_tokens);
  return body.text();
}

bool Llm::ask(const LlmRequest& request, int count, std::vector<std::string>& texts) {
  const std::size_t first = texts.size();
  const std::string body = body_of(request, count, first);
  texts.emplace_back();
  ChatStream stream([&](int choice, std::string_view piece) {
    if (choice < 0 || choice >= count) return;
    texts.resize(std::max(texts.size(), first + choice + 1));
    if ((texts[first + choice] += piece).size() > kMaxReplyBytes) {
      throw Error("{} sent a reply of more than {} bytes", name(), kMaxReplyBytes);
    }
    if (request.on_text && request.count == 1) request.on_text(piece);
  });
  bool cancelled = false;
  // A server may keep the connection open after its last event.
  client_.post(
      body, [&](std::string_view bytes) { stream.feed(bytes); },
      [&] {
        return stream.done() || stream.fault() || (cancelled = request.cancelled && request.cancelled());
      });
  if (cancelled) return false;
  stream.end();
  if (const std::optional<ChatStream::Fault>& fault = stream.fault()) {
    const std::string words = client_.describe_error(fault->words);
    throw Error("{} {}{}{}", name(), fault->what, words.empty() ? "" : ": ", words);
  }
  if (!stream.complete()) throw Error("{} broke off its answer before the end", name());
  finish_reason_ = stream.finish_reason();
  return true;
}

std::vector<std::string> Llm::write(const LlmRequest& request) {
  std::vector<std::string> texts;
  while (std::ssize(texts) < request.count) {
    const std::size_t earlier = texts.size();
    const int count = takes_n_ ? request.count - static_cast<int>(earlier) : 1;
    try {
      if (!ask(request, count, texts)) return texts;
    } catch (const HttpError& error) {
      // llama.cpp refuses more candidates than it has slots, and older versions any `n`, with 400 or 500.
      const bool may_be_n = error.status() == 400 || error.status() == 422 || error.status() == 500;
      if (count == 1 || !may_be_n) throw;
      takes_n_ = false;
      texts.resize(earlier);
    }
  }
  std::erase_if(texts, [](const std::string& text) { return trimmed(text).empty(); });
  if (texts.empty()) throw Error("{} sent an empty reply{}", name(), why_empty(finish_reason_));
  return texts;
}

}  // namespace mien
