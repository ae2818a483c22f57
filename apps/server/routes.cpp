#include "server/routes.h"

#include <array>

namespace mien::server {

std::span<const Route> routes() {
  static constexpr auto kRoutes = std::to_array<Route>({
      {"POST", "/v1/classify", classify},
      {"POST", "/v1/reply", reply},
      {"POST", "/v1/say", say},
      {"POST", "/v1/cancel", cancel},
      {"POST", "/v1/conversations", create_conversation},
      {"GET", "/v1/conversations/{id}", read_conversation},
      {"DELETE", "/v1/conversations/{id}", delete_conversation},
      {"POST", "/v1/conversations/{id}/turns", turn},
      {"GET", kLivePath, live},
      {"GET", "/v1/rig", rig},
      {"GET", "/v1/actions", actions},
      {"POST", "/v1/actions/preview", preview_action},
      {"GET", "/v1/info", info},
      {"GET", "/metrics", metrics},
      {.method = "GET", .path = "/health", .handle = health, .needs_key = false},
      {.method = "GET", .path = "/openapi.json", .handle = openapi, .needs_key = false},

      {"POST", "/v1/chat/completions", chat_completions, Protocol::openai, true, kMaxChatBodyBytes},
      {"GET", "/v1/models", models, Protocol::openai},
      {"GET", "/api/modules", tavern_modules, Protocol::tavern},
      {"GET", "/api/classify/labels", tavern_labels, Protocol::tavern},
      {"POST", "/api/classify", tavern_classify, Protocol::tavern},
      {"POST", "/predict", predict, Protocol::predict},
      {"GET", "/info", predict_info, Protocol::predict},
  });
  return kRoutes;
}

}  // namespace mien::server
