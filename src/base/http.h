#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"

namespace mien {

class HttpTransport;

struct HttpLimits {
  double connect_seconds = 10;
  double silence_seconds = 60;  // without a byte from the server
  double total_seconds = 600;
  std::size_t max_bytes = 64 << 20;  // of the answer's body
};

// A request that failed. The message names the server and the cause, and never holds the key.
class HttpError : public Error {
 public:
  HttpError(int status, const std::string& message, std::string body = {}, long retry_after = 0)
      : Error("{}", message), status_(status), body_(std::move(body)), retry_after_(retry_after) {}
  // 0 when the failure is not a status: no connection, a time-out, a body that is cut short or too large.
  int status() const { return status_; }
  // The start of the server's answer as it came, which may hold the key.
  const std::string& body() const { return body_; }
  // In seconds; 0 when the server does not say.
  long retry_after() const { return retry_after_; }

 private:
  int status_;
  std::string body_;
  long retry_after_;
};

// Posts JSON to one URL, over a connection that it keeps open. libcurl is loaded by the first request.
// One client serves one thread.
//
// The key goes to that URL's host alone: redirects are not followed, and the environment's proxy is used only
// for https, which it cannot read.
class HttpClient {
 public:
  using OnBody = std::function<void(std::string_view bytes)>;
  using Cancelled = std::function<bool()>;

  // `key_variable` ("MIEN_LLM_KEY") is the environment variable that holds the bearer key, if there is one.
  // Throws a UsageError unless the URL is http or https.
  HttpClient(std::string url, std::string key_variable, HttpLimits limits = {});
  HttpClient(HttpClient&&) noexcept;
  ~HttpClient();

  // Gives a successful answer's body to `on_body` as it arrives; what that throws passes through. `cancelled`
  // is asked at least every 10 ms. Returns false when it ended the request, and throws an HttpError on
  // failure.
  bool post(const std::string& json, const OnBody& on_body, const Cancelled& cancelled = {});
  bool get(const OnBody& on_body, const Cancelled& cancelled = {}) { return post({}, on_body, cancelled); }
  // Someone else's key, for the next requests. It is used only where the environment has none.
  void lend_key(std::string_view key);

  // The URL without its password and query, for messages.
  const std::string& name() const { return name_; }
  // The words of a server's error, given as JSON in one of the usual shapes or as plain text: one short line
  // without the key.
  std::string describe_error(std::string_view body) const;
  // The text with "[key]" in place of the key, unless that has fewer than `shortest` bytes.
  std::string without_key(std::string text, std::size_t shortest = 1) const;

 private:
  std::string url_;
  std::string name_;
  std::string key_variable_;
  std::string key_;
  std::string lent_key_;
  HttpLimits limits_;
  std::unique_ptr<HttpTransport> transport_;
};

// The URL of a route of an OpenAI-compatible server, such as "/chat/completions". `url` is the server's
// address, its base URL (".../v1") or the route's own.
std::string openai_route(std::string_view url, std::string_view route);

}  // namespace mien
