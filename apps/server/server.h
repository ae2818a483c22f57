#pragma once

#include <functional>
#include <memory>
#include <string>

#include "server/api.h"

namespace mien::server {

struct ServerOptions {
  std::string host = "127.0.0.1";  // an address, or a name of this machine
  int port = 8765;                 // 0 for any free one
  int threads = 0;                 // for the network; 0 for one a core, up to 8
};

// The network side: HTTP/1.1 and the WebSocket, in front of an Api.
class Server {
 public:
  // Only takes the port, so that a busy one shows before anything moves. Throws an Error with the cause.
  explicit Server(const ServerOptions& options);
  ~Server();

  bool on_loopback() const;
  // For a browser on this machine.
  std::string url() const;

  // Serves until `stops` says so or throws; it is asked many times a second. Then closes the show, takes no
  // more requests, and returns when those in flight have been answered, or given up after kGrace.
  void run(Api& api, const std::function<bool()>& stops);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mien::server
