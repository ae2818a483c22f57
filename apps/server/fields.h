#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mien::server {

// The JSON object in a body or message, whatever its Content-Type says. An empty body has no fields, and a
// null counts as absent. Every fault is an Error or Refusal that names the field.
class Fields {
 public:
  explicit Fields(std::string_view body);
  ~Fields();

  // Refuses other fields, since a misspelt one would be ignored.
  void allow_only(std::initializer_list<std::string_view> names) const;

  // Null when it is absent.
  const nlohmann::json* find(std::string_view name) const;
  bool empty() const;
  bool has(std::string_view name) const { return find(name) != nullptr; }
  const std::string& text(std::string_view name) const;
  std::string text_or(std::string_view name, std::string_view fallback = {}) const;
  std::vector<std::string_view> texts(std::string_view name, std::size_t most) const;
  bool flag(std::string_view name) const;
  std::optional<double> number(std::string_view name, double lowest, double highest) const;
  std::optional<std::int64_t> whole_number(std::string_view name, double lowest = 0,
                                           double highest = 1e15) const;

 private:
  std::unique_ptr<nlohmann::json> object_;
};

}  // namespace mien::server
