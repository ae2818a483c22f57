#pragma once

#include <chrono>
#include <optional>

#include "server/routes.h"
#include "server/workers.h"

namespace mien::server {

// What is known of a request from its head.
struct Admission {
  const Route* route = nullptr;  // null for an unknown path
  std::string_view id;
  std::optional<Response> answer;  // when the body makes no difference, as for a refusal
  bool known_caller = false;
  std::chrono::steady_clock::time_point time = std::chrono::steady_clock::now();

  Protocol protocol() const { return route ? route->protocol : Protocol::mien; }
  std::size_t max_body() const { return route ? route->max_body : kMaxBodyBytes; }
  Refusal too_large() const { return {413, "the body has more than {} bytes", max_body()}; }
};

// Requests in, responses out, with no socket. Any thread may call any method, and none throws.
class Api {
 public:
  Api(ApiOptions options, Show& show);

  // The whole of it on this thread, for tests. The body of a stream goes to `peer`.
  Response answer(const Request& request, Desk& desk, Peer& peer);

  // The same in three steps, for a network's thread. First from the head alone.
  Admission admit(const Request& request) const;
  // Then with the body. A slow request gives nothing, and is answered later through Peer::finish(), until
  // when the request, admission and peer must last.
  std::optional<Response> handle(const Request& request, const Admission& admission, Desk& desk, Peer& peer);
  // Last, for every answer's head: counts it, and lets an allowed page read it.
  void conclude(const Request& request, const Admission& admission, Response& response);

  // Returns when the workers have answered all that they took.
  void finish();
  Services& services() { return services_; }

 private:
  void route(const Request& request, Admission& admission) const;
  std::optional<Response> run(Call call, const Admission& admission);

  Services services_;
  Workers waiting_;
  Workers work_;  // its jobs may move on to waiting_, so it ends first
};

}  // namespace mien::server
