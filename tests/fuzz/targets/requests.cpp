// The bodies of a server's requests, and the messages of its WebSocket. Each part of the input is named by
// the path of a POST route. The WebSocket's part has a message on each line.
#include <nlohmann/json.hpp>
#include <thread>

#include "fuzz/harness.h"
#include "server/api.h"
#include "server/live_client.h"

namespace mien::fuzz {
namespace {

using namespace server;

// A server without a network, whose performances take no longer than computing them does.
struct Offline {
  ~Offline() {
    show.close();
    player.join();
  }

  Performer performer;
  Show show{performer, false};
  Api api{{.allowed = {.conversation_seconds = 0}}, show};
  Desk desk{api.services()};
  std::thread player{[this] {
    for (Moment moment; performer.render(moment);) show.publish(moment);
  }};
};

void post(Offline& server, std::string_view path, std::string_view body) {
  Peer peer;
  const Response response = server.api.answer({"POST", path, body}, server.desk, peer);
  require(response.status < 500, "no request is the server's fault: " + response.body.substr(0, 200));
  if (response.type == "application/json")
    require(nlohmann::json::accept(response.body), "an answer is JSON");
  if (response.type != "audio/wav") require_text(response.body, "an answer");
}

void talk(Offline& server, std::string_view messages) {
  LiveClient client(server.api.services(), {.target = "/v1/live?frames=false"}, [] {});
  while (!messages.empty()) {
    const std::string_view line = messages.substr(0, messages.find('\n'));
    messages.remove_prefix(std::min(line.size() + 1, messages.size()));
    client.receive(line);
    while (const Message event = client.outbox().take()) {
      require(nlohmann::json::accept(*event), "an event is JSON");
      require(event->find(R"("code":"internal_error")") == std::string::npos,
              "no message is the server's fault");
    }
  }
}

}  // namespace

void try_input(std::string_view input) {
  thread_local Offline server;  // so that it stops before the statics that its threads read are destroyed
  Conversations& conversations = server.api.services().conversations;
  const std::string id = conversations.add({});
  for (const Part& part : parts_of(input)) {
    std::string path(part.name);
    if (const std::size_t at = path.find("{id}"); at != std::string::npos) path.replace(at, 4, id);
    if (path == kLivePath) {
      talk(server, part.bytes);
    } else {
      post(server, path, part.bytes);
    }
  }
  server.show.cancel();
  conversations.forget_idle();
}

}  // namespace mien::fuzz
