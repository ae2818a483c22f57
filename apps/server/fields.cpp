#include "server/fields.h"

#include <fmt/format.h>
#include <unicode/utf16.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "server/bounds.h"
#include "server/exchange.h"
#include "text/unicode.h"

namespace mien::server {
namespace {

using Json = nlohmann::json;

// Before a tree is built, which takes tens of times the memory of the text.
void require_modest(std::string_view json) {
  int depth = 0;
  std::size_t values = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const char byte = json[at];
    if (byte == '\0') throw Error("the body is not valid JSON in UTF-8: byte {} is NUL", at + 1);
    if (byte == '"') {
      quoted = !quoted;
    } else if (quoted) {
      at += static_cast<std::size_t>(byte == '\\');
    } else if (byte == '[' || byte == '{') {
      if (++depth > kMaxNesting) throw Error("the JSON is nested more than {} deep", kMaxNesting);
    } else if (byte == ']' || byte == '}') {
      --depth;
    } else if (byte == ',' && ++values > kMaxJsonValues) {
      throw Refusal(413, "the JSON has more than {} values", kMaxJsonValues);
    }
  }
}

// JavaScript cuts text by UTF-16 units, as SillyTavern does a long message, and then sends half an emoji.
// Each such half becomes U+FFFD.
std::string without_lone_surrogates(std::string json) {
  constexpr std::size_t kEscapeBytes = 6;
  const auto unit_at = [&](std::size_t at) {
    unsigned unit = 0;
    if (at + kEscapeBytes <= json.size() && json.compare(at, 2, "\\u") == 0) {
      std::from_chars(json.data() + at + 2, json.data() + at + kEscapeBytes, unit, 16);
    }
    return unit;
  };
  for (std::size_t at = 0; (at = json.find('\\', at)) != std::string::npos; at += 2) {
    if (U16_IS_LEAD(unit_at(at)) && U16_IS_TRAIL(unit_at(at + kEscapeBytes))) {
      at += kEscapeBytes;
    } else if (U16_IS_SURROGATE(unit_at(at))) {
      json.replace(at, kEscapeBytes, "\\ufffd");
    }
  }
  return json;
}

Json parse(std::string_view body) {
  if (trimmed(body).empty()) return Json::object();
  require_modest(body);
  try {
    return Json::parse(without_lone_surrogates(std::string(body)));
  } catch (const Json::parse_error& error) {
    throw Error(
        R"(the body is not valid JSON in UTF-8, at byte {}; send an object such as {{"text": "Hello"}})",
        error.byte);
  } catch (const Json::out_of_range&) {
    throw Error("a number in the body is too large");
  }
}

}  // namespace

Fields::Fields(std::string_view body) : object_(std::make_unique<Json>(parse(body))) {
  if (!object_->is_object()) throw Error(R"(the body must be a JSON object, such as {{"text": "Hello"}})");
}

Fields::~Fields() = default;

void Fields::allow_only(std::initializer_list<std::string_view> names) const {
  for (const auto& [name, value] : object_->get_ref<const Json::object_t&>()) {
    if (std::ranges::find(names, name) != names.end()) continue;
    throw Error("unknown field `{}`; the fields are {}", name.substr(0, 80), fmt::join(names, ", "));
  }
}

bool Fields::empty() const { return object_->empty(); }

const Json* Fields::find(std::string_view name) const {
  const auto found = object_->find(name);
  return found == object_->end() || found->is_null() ? nullptr : &*found;
}

const std::string& Fields::text(std::string_view name) const {
  const Json* value = find(name);
  if (!value) throw Error("`{}` is required", name);
  if (!value->is_string()) throw Error("`{}` must be text in quotes", name);
  return value->get_ref<const std::string&>();
}

std::string Fields::text_or(std::string_view name, std::string_view fallback) const {
  return has(name) ? text(name) : std::string(fallback);
}

std::vector<std::string_view> Fields::texts(std::string_view name, std::size_t most) const {
  const Json* list = find(name);
  if (!list || !list->is_array()) throw Error("`{}` must be a list of texts", name);
  if (list->size() > most)
    throw Refusal(413, "`{}` has {} texts, and the limit is {}", name, list->size(), most);
  std::vector<std::string_view> texts;
  for (const Json& item : *list) {
    if (!item.is_string()) throw Error("`{}[{}]` must be text in quotes", name, texts.size());
    texts.emplace_back(item.get_ref<const std::string&>());
  }
  return texts;
}

bool Fields::flag(std::string_view name) const {
  const Json* value = find(name);
  if (value && !value->is_boolean()) throw Error("`{}` must be true or false", name);
  return value && value->get<bool>();
}

std::optional<double> Fields::number(std::string_view name, double lowest, double highest) const {
  const Json* value = find(name);
  if (!value) return std::nullopt;
  if (!value->is_number() || value->get<double>() < lowest || value->get<double>() > highest) {
    throw Error("`{}` must be a number from {} to {}", name, lowest, highest);
  }
  return value->get<double>();
}

std::optional<std::int64_t> Fields::whole_number(std::string_view name, double lowest, double highest) const {
  const std::optional<double> value = number(name, lowest, highest);
  if (!value) return std::nullopt;
  if (*value != std::floor(*value)) throw Error("`{}` must be a whole number", name);
  return static_cast<std::int64_t>(*value);
}

}  // namespace mien::server
