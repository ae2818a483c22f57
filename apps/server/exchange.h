#pragma once

#include <fmt/core.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

// A request and its answer, apart from any socket.
namespace mien::server {

// The views must last until it has been answered. A header that is absent is empty.
struct Request {
  std::string_view method;
  std::string_view target;
  std::string_view body;

  std::string_view host;
  std::optional<std::string_view> origin;
  std::string_view authorization;
  std::string_view subprotocols;   // Sec-WebSocket-Protocol
  std::string_view asked_headers;  // Access-Control-Request-Headers
  std::string_view perform;        // X-Mien-Perform

  std::string_view path() const { return target.substr(0, target.find('?')); }
  // The key in Authorization, or empty.
  std::string_view bearer() const;
  // Empty when the query does not have it.
  std::string_view parameter(std::string_view name) const;
};

struct Response {
  std::string body;
  int status = 200;
  std::string_view type = "application/json";
  std::string headers;    // whole lines
  bool streamed = false;  // it has gone through Peer::stream() already

  void add_header(std::string_view name, std::string_view value) {
    headers.append(name).append(": ").append(value) += "\r\n";
  }
};

// The client, as a handler on a worker's thread sees it. This one stays for ever and discards a stream.
class Peer {
 public:
  virtual ~Peer() = default;

  // It has hung up, or the server cannot wait any longer.
  virtual bool gone() { return false; }
  // Sends the head of an answer whose body follows through write(). Both wait for a slow client.
  virtual void stream(const Response& /*head*/) {}
  virtual void write(std::string_view /*bytes*/) {}
  // Takes the answer to a request that was not answered at once.
  virtual void finish(Response&& /*response*/) {}
};

// Ends a request with a status. Any other Error of the engine's is bad input, and gives 400.
class Refusal : public std::runtime_error {
 public:
  template <class... Args>
  Refusal(int status, fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)), status_(status) {}

  // For the exception in hand.
  static Refusal current();
  // When Peer::gone().
  static Refusal given_up() { return {503, "the request was given up"}; }
  int status() const { return status_; }

 private:
  int status_;
};

// Whose shape of error a route uses.
enum class Protocol { mien, openai, tavern, predict };

std::string error_json(Protocol protocol, const Refusal& refusal);
Response refuse(Protocol protocol, const Refusal& refusal);

// A switch in a query or header, which is on unless it says otherwise.
bool is_on(std::string_view name, std::string_view value);

}  // namespace mien::server
