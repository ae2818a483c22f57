#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string_view>

#include "server/exchange.h"
#include "server/services.h"

namespace mien::server {

class Fields;

// What a text's request or first chunk says about performing it.
PerformanceOptions performance_options(const Fields& fields, const Services& services);
// Throws a Refusal when a text would be too long to queue.
void require_performable(std::size_t bytes);

// One WebSocket, apart from the socket. It serves one thread.
class LiveClient {
 public:
  // Throws on a wrong query, and when there are too many. See Outbox for `wake`.
  LiveClient(Services& services, const Request& request, std::function<void()> wake);
  LiveClient(const LiveClient&) = delete;
  LiveClient& operator=(const LiveClient&) = delete;
  ~LiveClient();

  // A message that is refused gets an error in the outbox.
  void receive(std::string_view message);
  // Ends a text that has stopped coming, since later performances wait for it.
  void end_stale_text();
  Outbox& outbox() { return outbox_; }

 private:
  void obey(const Fields& fields);
  void feed(const Fields& fields, bool is_last);
  void end_text();

  Services& services_;
  Outbox outbox_;
  std::optional<Act> text_;  // that is still arriving
  std::size_t text_bytes_ = 0;
  std::chrono::steady_clock::time_point last_chunk_;
};

}  // namespace mien::server
