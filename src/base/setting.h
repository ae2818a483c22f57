#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/toml_file.h"

namespace mien {

// A value in a TOML file that people edit, so every mistake gets its file, line and cause.
class Setting {
 public:
  Setting(const toml::node& node, std::string name) : node_(&node), name_(std::move(name)) {}

  // The top of a file, once its `format` and `version` are checked.
  static Setting top(const toml::table& file, std::string_view kind, int newest_version);

  const std::string& name() const { return name_; }
  [[noreturn]] void fail(std::string_view cause) const;

  double number(double lowest, double highest) const;
  int whole_number(int lowest, int highest) const;
  bool flag() const;
  std::string text() const;
  std::vector<std::string> texts() const;
  // Which of `choices` the text is, in any letter case. They are small ASCII letters.
  std::size_t choice(std::initializer_list<std::string_view> choices) const;
  bool is_list() const { return node_->is_array(); }
  std::vector<Setting> list() const;
  // Which of `names` the setting is named after. `kind` ("control") is for the message.
  std::size_t name_among(std::string_view kind, std::span<const std::string_view> names) const;

  // For tables.
  bool is_table() const { return node_->is_table(); }
  std::vector<Setting> entries() const;
  std::optional<Setting> find(std::string_view key) const;
  Setting at(std::string_view key) const;
  double number_or(std::string_view key, double fallback, double lowest, double highest) const;
  // Refuses other keys, since a misspelt one would be ignored.
  void allow_only(std::initializer_list<std::string_view> keys) const;

 private:
  const toml::table& table() const;

  const toml::node* node_;
  std::string name_;
};

}  // namespace mien
