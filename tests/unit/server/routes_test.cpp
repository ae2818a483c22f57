#include "server/routes.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>
#include <tuple>

#include "server/embedded.h"
#include "text/unicode.h"

namespace mien::server {
namespace {

TEST(Routes, AreThoseOfTheOpenApiDocument) {
  // A path, a method, whether it needs the key, and its shape of error.
  using Operation = std::tuple<std::string, std::string, bool, std::string>;
  constexpr std::array kErrors{"Error", "OpenAiError", "TavernError", "PredictError"};
  std::set<Operation> served;
  for (const Route& route : routes()) {
    served.emplace(route.path, folded(route.method), route.needs_key,
                   std::string("#/components/responses/") + kErrors.at(static_cast<int>(route.protocol)));
  }

  const auto document =
      nlohmann::json::parse(std::ranges::find(embedded_files(), "openapi.json", &EmbeddedFile::name)->bytes);
  std::set<Operation> described;
  for (const auto& [path, operations] : document["paths"].items()) {
    for (const auto& [method, operation] : operations.items()) {
      described.emplace(path, method, !operation.contains("security"),
                        operation["responses"]["default"]["$ref"].get<std::string>());
    }
  }
  EXPECT_EQ(served, described);
}

}  // namespace
}  // namespace mien::server
