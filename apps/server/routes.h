#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "server/bounds.h"
#include "server/exchange.h"
#include "server/fields.h"
#include "server/services.h"

namespace mien::server {

// Where a handler runs.
enum class Lane {
  network,  // a thread that serves many connections, for microseconds
  work,     // about a thread for each core, for computing
  waiting,  // a thread of its own, for waiting on another server or on the robot
};

// The largest body that a network thread reads.
constexpr std::size_t kMaxQuickBytes = 2 << 10;

// What a handler is given.
struct Call {
  struct Moved {
    Lane lane;
  };

  // Starts the handler again in that lane, unless it is there or further. So it goes before any side effect.
  void move_to(Lane needed) const {
    if (lane < needed) throw Moved{needed};
  }
  // For writing replies.
  void move_to_writer() const { move_to(services.has_llm() ? Lane::waiting : Lane::work); }
  // The body. Like the next, it may move the handler.
  Fields fields() const {
    if (request.body.size() > kMaxQuickBytes) move_to(Lane::work);
    return Fields(request.body);
  }
  Desk::Labeller& labeller(const std::string& set = {}) const {
    if (!services.classifies_quickly) move_to(Lane::work);
    return desk.labeller(set);
  }

  const Request& request;
  std::string_view id;  // the {id} of the path
  Services& services;
  Desk& desk;
  Peer& peer;
  Lane lane;
};

struct Route {
  std::string_view method;
  std::string_view path;
  Response (*handle)(Call&);
  Protocol protocol = Protocol::mien;
  bool needs_key = true;
  std::size_t max_body = kMaxBodyBytes;
};

constexpr std::string_view kLivePath = "/v1/live";

// The API. openapi.json describes the same routes.
std::span<const Route> routes();

// The handlers, by their files in routes/.
Response health(Call& call);
Response info(Call& call);
Response metrics(Call& call);
Response openapi(Call& call);
Response page(Call& call);
Response live(Call& call);
bool is_page(std::string_view path);

Response classify(Call& call);
Response tavern_modules(Call& call);
Response tavern_labels(Call& call);
Response tavern_classify(Call& call);
Response predict(Call& call);
Response predict_info(Call& call);

Response reply(Call& call);
Response create_conversation(Call& call);
Response read_conversation(Call& call);
Response delete_conversation(Call& call);
Response turn(Call& call);

Response say(Call& call);
Response cancel(Call& call);

Response rig(Call& call);
Response actions(Call& call);
Response preview_action(Call& call);

Response chat_completions(Call& call);
Response models(Call& call);

}  // namespace mien::server
