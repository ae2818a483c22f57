#include "corpus/json_object.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "text/unicode.h"

namespace mien {

void JsonObject::append(std::string_view text) {
  const auto needs_escape = [](unsigned char byte) { return byte < ' ' || byte == '"' || byte == '\\'; };
  if (std::ranges::none_of(text, needs_escape) && find_invalid_utf8(text) == std::string_view::npos) {
    fields_.append("\"").append(text).append("\"");
  } else {
    fields_ += nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }
}

void JsonObject::append(float number) { fields_ += fmt::format("{}", number); }

void JsonObject::append(double number) { fields_ += fmt::format("{}", number); }

}  // namespace mien
