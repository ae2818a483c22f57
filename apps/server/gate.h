#pragma once

#include <string>
#include <vector>

#include "server/exchange.h"

namespace mien::server {

struct GateOptions {
  std::string key;                   // empty for none
  bool on_network = false;           // the server listens beyond loopback
  std::vector<std::string> hosts;    // further names by which it may be called
  std::vector<std::string> origins;  // further pages that may call it
};

// Who may call the server. Threads may share one.
class Gate {
 public:
  // Throws a UsageError on options that are unsafe or could never match.
  explicit Gate(GateOptions options);

  // Throws a Refusal on a request by a foreign page: one that says so in Origin, or one that has pointed its
  // own name at this machine (DNS rebinding), which shows in Host.
  void require_known_caller(const Request& request) const;
  void require_key(const Request& request) const;
  bool has_key() const { return !options_.key.empty(); }
  // The pages that may hold ours in a frame, as Content-Security-Policy writes them.
  std::string frame_ancestors() const;

 private:
  bool allows_host(const std::string& name) const;
  bool allows_origin(const std::string& origin, const std::string& host) const;

  GateOptions options_;
  std::string key_subprotocol_;
};

}  // namespace mien::server
