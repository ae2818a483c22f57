#include "base/setting.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace mien {

Setting Setting::top(const toml::table& file, std::string_view kind, int newest_version) {
  Setting setting(file, fmt::format("the {}", kind));
  const std::string format = fmt::format("mien-{}", kind);
  if (file["format"].value<std::string>() != format) {
    setting.fail(fmt::format("not a Mien {} file: it does not say format = \"{}\"", kind, format));
  }
  const Setting version = setting.at("version");
  if (const double found = version.number(1, 1e6); found > newest_version) {
    version.fail(
        fmt::format("version {} needs a newer Mien; this one reads version {}", found, newest_version));
  }
  return setting;
}

void Setting::fail(std::string_view cause) const {
  const toml::source_region& source = node_->source();
  throw Error("{}:{}: {}", source.path ? *source.path : "", std::max(source.begin.line, 1U), cause);
}

double Setting::number(double lowest, double highest) const {
  const std::optional<double> value = node_->is_number() ? node_->value<double>() : std::nullopt;
  if (value && *value >= lowest && *value <= highest) return *value;
  const std::string found = value                ? fmt::format(", not {}", *value)
                            : node_->is_string() ? ", without quotes"
                                                 : "";
  fail(fmt::format("{} must be a number from {} to {}{}", name_, lowest, highest, found));
}

int Setting::whole_number(int lowest, int highest) const {
  const double value = number(lowest, highest);
  if (value != std::floor(value)) fail(fmt::format("{} must be a whole number, not {}", name_, value));
  return static_cast<int>(value);
}

bool Setting::flag() const {
  if (!node_->is_boolean()) fail(fmt::format("{} must be true or false, without quotes", name_));
  return node_->as_boolean()->get();
}

std::vector<std::string> Setting::texts() const {
  std::vector<std::string> texts;
  for (const Setting& item : list()) texts.push_back(item.text());
  return texts;
}

std::string Setting::text() const {
  if (!node_->is_string()) fail(fmt::format("{} must be text in quotes", name_));
  return node_->as_string()->get();
}

std::size_t Setting::choice(std::initializer_list<std::string_view> choices) const {
  std::string lower = text();
  for (char& letter : lower) letter += letter >= 'A' && letter <= 'Z' ? 'a' - 'A' : 0;
  const auto* found = std::find(choices.begin(), choices.end(), lower);
  if (found == choices.end())
    fail(fmt::format("{} is \"{}\"; choose from {}", name_, text(), fmt::join(choices, ", ")));
  return found - choices.begin();
}

std::vector<Setting> Setting::list() const {
  if (!is_list()) fail(fmt::format("{} must be a list", name_));
  std::vector<Setting> items;
  for (const toml::node& item : *node_->as_array()) items.emplace_back(item, name_);
  return items;
}

std::size_t Setting::name_among(std::string_view kind, std::span<const std::string_view> names) const {
  const auto found = std::ranges::find(names, name_);
  if (found == names.end()) {
    fail(fmt::format("unknown {} \"{}\"; choose from {}", kind, name_, fmt::join(names, ", ")));
  }
  return found - names.begin();
}

const toml::table& Setting::table() const {
  if (!node_->is_table()) fail(fmt::format("{} must be a table of names and values", name_));
  return *node_->as_table();
}

std::vector<Setting> Setting::entries() const {
  std::vector<Setting> entries;
  for (const auto& [key, value] : table()) entries.emplace_back(value, std::string(key.str()));
  return entries;
}

std::optional<Setting> Setting::find(std::string_view key) const {
  const toml::node* value = table().get(key);
  if (!value) return std::nullopt;
  return Setting(*value, std::string(key));
}

Setting Setting::at(std::string_view key) const {
  std::optional<Setting> value = find(key);
  if (!value) fail(fmt::format("`{}` is missing from {}", key, name_));
  return *std::move(value);
}

double Setting::number_or(std::string_view key, double fallback, double lowest, double highest) const {
  const std::optional<Setting> value = find(key);
  return value ? value->number(lowest, highest) : fallback;
}

void Setting::allow_only(std::initializer_list<std::string_view> keys) const {
  for (const Setting& entry : entries()) {
    if (std::find(keys.begin(), keys.end(), entry.name_) != keys.end()) continue;
    entry.fail(
        fmt::format("unknown key \"{}\" in {}; choose from {}", entry.name_, name_, fmt::join(keys, ", ")));
  }
}

}  // namespace mien
