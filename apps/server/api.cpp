#include "server/api.h"

#include <algorithm>
#include <utility>

#include "base/parallel.h"

namespace mien::server {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Route kPage{.method = "GET", .path = "page", .handle = page, .needs_key = false};

// The {id} in a path that fits the pattern, or an empty one where it has none.
std::optional<std::string_view> match(std::string_view pattern, std::string_view path) {
  constexpr std::string_view kId = "{id}";
  const std::size_t at = pattern.find(kId);
  if (at == std::string_view::npos)
    return pattern == path ? std::optional<std::string_view>("") : std::nullopt;
  if (!path.starts_with(pattern.substr(0, at))) return std::nullopt;
  const std::string_view id = path.substr(at, path.find('/', at) - at);
  const bool fits = !id.empty() && path.substr(at + id.size()) == pattern.substr(at + kId.size());
  return fits ? std::optional(id) : std::nullopt;
}

bool takes(const Route& route, std::string_view method) {
  return route.method == method || (method == "HEAD" && route.method == "GET");
}

std::string methods_at(const Route& route) {
  std::string methods = &route == &kPage ? "GET, HEAD, " : "";
  for (const Route& other : routes()) {
    if (other.path == route.path) methods.append(other.method) += other.method == "GET" ? ", HEAD, " : ", ";
  }
  return methods + "OPTIONS";
}

Response preflight(const Request& request, const Route& route) {
  Response response{.status = 204};
  response.add_header("Allow", methods_at(route));
  response.add_header("Access-Control-Allow-Methods", methods_at(route));
  if (!request.asked_headers.empty())
    response.add_header("Access-Control-Allow-Headers", request.asked_headers);
  response.add_header("Access-Control-Allow-Private-Network", "true");
  response.add_header("Access-Control-Max-Age", "600");
  return response;
}

}  // namespace

Api::Api(ApiOptions options, Show& show)
    : services_(std::move(options), show),
      waiting_(services_, kMaxWaitingJobs, 0),
      work_(services_, std::max(core_count(), 4), kMaxQueuedJobs) {}

// A route with the right path and another method still gives the shape of the error.
void Api::route(const Request& request, Admission& admission) const {
  std::string_view path = request.path();
  if (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  for (const Route& route : routes()) {
    const std::optional<std::string_view> id = match(route.path, path);
    if (!id) continue;
    admission.route = &route;
    admission.id = *id;
    if (takes(route, request.method)) return;
  }
  if (!admission.route && is_page(request.path())) admission.route = &kPage;
}

Admission Api::admit(const Request& request) const {
  Admission admission;
  route(request, admission);
  try {
    services_.options.gate.require_known_caller(request);
    admission.known_caller = true;
    if (!admission.route) throw Refusal(404, "there is no such route; /openapi.json lists them");
    const Route& route = *admission.route;
    if (request.method == "OPTIONS") {
      admission.answer = preflight(request, route);
    } else if (!takes(route, request.method)) {
      admission.answer = refuse(route.protocol, {405, "this route takes {}", methods_at(route)});
      admission.answer->add_header("Allow", methods_at(route));
    } else if (route.needs_key) {
      services_.options.gate.require_key(request);
    }
  } catch (const std::exception&) {
    admission.answer = refuse(admission.protocol(), Refusal::current());
  }
  return admission;
}

std::optional<Response> Api::run(Call call, const Admission& admission) {
  try {
    try {
      if (call.request.body.size() > admission.max_body()) throw admission.too_large();
      return admission.route->handle(call);
    } catch (const Call::Moved& moved) {
      const auto job = [this, &request = call.request, &admission, &peer = call.peer,
                        lane = moved.lane](Desk& desk) {
        // Or an overload would feed itself, on requests that their clients have given up and sent again.
        const bool is_stale = Clock::now() - admission.time > std::chrono::seconds(1) && peer.gone();
        std::optional<Response> response =
            is_stale ? refuse(admission.protocol(), Refusal::given_up())
                     : run({request, admission.id, services_, desk, peer, lane}, admission);
        if (response) peer.finish(std::move(*response));
      };
      (moved.lane == Lane::work ? work_ : waiting_).submit(job);
      return std::nullopt;
    }
  } catch (const std::exception&) {
    return refuse(admission.protocol(), Refusal::current());
  }
}

std::optional<Response> Api::handle(const Request& request, const Admission& admission, Desk& desk,
                                    Peer& peer) {
  if (admission.answer) return admission.answer;
  return run({request, admission.id, services_, desk, peer, Lane::network}, admission);
}

Response Api::answer(const Request& request, Desk& desk, Peer& peer) {
  const Admission admission = admit(request);
  const Call call{request, admission.id, services_, desk, peer, Lane::waiting};
  Response response = (admission.answer ? admission.answer : run(call, admission)).value_or(Response());
  conclude(request, admission, response);
  return response;
}

void Api::conclude(const Request& request, const Admission& admission, Response& response) {
  const Route* route = admission.route && takes(*admission.route, request.method) ? admission.route : nullptr;
  services_.metrics.count(route ? route->method : "other", admission.route ? admission.route->path : "other",
                          response.status, Clock::now() - admission.time);
  if (!admission.known_caller || !request.origin) return;
  response.add_header("Access-Control-Allow-Origin", *request.origin);
  response.add_header("Access-Control-Expose-Headers", "Retry-After, Location");
  response.add_header("Vary", "Origin");
}

void Api::finish() {
  work_.finish();
  waiting_.finish();
}

}  // namespace mien::server
