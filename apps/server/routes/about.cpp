// The page, and what the server says about itself.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "server/embedded.h"
#include "server/routes.h"

namespace mien::server {
namespace {

const EmbeddedFile* embedded(std::string_view name) {
  const auto found = std::ranges::find(embedded_files(), name, &EmbeddedFile::name);
  return found == embedded_files().end() ? nullptr : &*found;
}

const EmbeddedFile* page_file(std::string_view path) {
  const std::string name = fmt::format("page{}", path == "/" ? "/index" : path);
  const EmbeddedFile* file = embedded(name);
  return file ? file : embedded(name + ".html");
}

std::string_view type_of(std::string_view name) {
  constexpr auto kTypes = std::to_array<std::pair<std::string_view, std::string_view>>({
      {".html", "text/html; charset=utf-8"},
      {".css", "text/css; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".svg", "image/svg+xml"},
      {".png", "image/png"},
      {".json", "application/json"},
  });
  for (const auto& [extension, type] : kTypes) {
    if (name.ends_with(extension)) return type;
  }
  return "application/octet-stream";
}

JsonObject limits_json(const ApiOptions& options) {
  JsonObject json;
  json.add("body_bytes", kMaxBodyBytes).add("nesting", kMaxNesting).add("batch", kMaxBatch);
  json.add("turn_bytes", Conversation::kMaxTurnBytes).add("performed_bytes", kMaxPerformedBytes);
  json.add("rendered_bytes", kMaxRenderedBytes).add("action_bytes", kMaxActionBytes);
  json.add("performances", kMaxPerformances).add("conversations", options.allowed.conversations);
  return json.add("conversation_seconds", options.allowed.conversation_seconds)
      .add("idle_seconds", options.allowed.idle_seconds);
}

std::string memory_gauge() {
  std::size_t all_pages = 0;
  std::size_t resident_pages = 0;
  if (!(std::ifstream("/proc/self/statm") >> all_pages >> resident_pages)) return "";
  return gauge("process_resident_memory_bytes", "Resident memory.", resident_pages * sysconf(_SC_PAGESIZE));
}

}  // namespace

Response health(Call& /*call*/) {
  return {JsonObject().add("status", "ok").add("version", MIEN_VERSION).text()};
}

Response info(Call& call) {
  const Services& services = call.services;
  const Bilingual<std::string>& name = services.responder.character().name;
  std::vector<std::string> action_names(services.actions.size());
  std::ranges::transform(services.actions, action_names.begin(), &Action::name);
  JsonObject sets;
  for (const auto& [set, labels] : services.label_sets) sets.add(set, labels.names());
  JsonObject json;
  json.add("version", MIEN_VERSION)
      .add("character", JsonObject().add("en", name.english).add("zh", name.chinese));
  json.add("llm", services.has_llm()).add("emotions", services.responder.emotions().names());
  json.add("actions", action_names)
      .add("labels", services.classifier.labels().names())
      .add("label_sets", sets);
  return {json.add("limits", limits_json(services.options)).text()};
}

Response metrics(Call& call) {
  const Services& services = call.services;
  return {.body = services.metrics.text() +
                  gauge("mien_listeners", "Open WebSockets.", services.show.listeners()) +
                  gauge("mien_performances", "Performances that are not over.", services.show.queued()) +
                  gauge("mien_conversations", "Open conversations.", services.conversations.size()) +
                  memory_gauge(),
          .type = "text/plain; version=0.0.4; charset=utf-8"};
}

Response openapi(Call& /*call*/) { return {std::string(embedded("openapi.json")->bytes)}; }

bool is_page(std::string_view path) { return page_file(path) != nullptr; }

Response page(Call& call) {
  const EmbeddedFile& file = *page_file(call.request.path());
  Response response{.body = std::string(file.bytes), .type = type_of(file.name)};
  response.add_header("Content-Security-Policy",
                      "default-src 'self'; img-src 'self' data: blob:; media-src 'self' data: blob:; "
                      "object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors " +
                          call.services.options.gate.frame_ancestors());
  response.add_header("Referrer-Policy", "no-referrer");
  return response;
}

// The network hands a real handshake to a LiveClient instead.
Response live(Call& /*call*/) {
  Response response = refuse(Protocol::mien, {426, "this route is a WebSocket; connect with ws://"});
  response.add_header("Upgrade", "websocket");
  return response;
}

}  // namespace mien::server
