#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace mien {

// Appends the text in quotes, with JSON's escapes. Bytes that are not UTF-8 become U+FFFD.
void append_json_string(std::string_view text, std::string& out);

// One line of JSON, with its keys in the order added. It keeps nlohmann's header out of its callers, and
// builds no tree for each of a corpus's millions of records.
class JsonObject {
 public:
  JsonObject() = default;
  template <class Value>
  explicit JsonObject(const std::vector<std::pair<std::string, Value>>& entries) {
    for (const auto& [key, value] : entries) add(key, value);
  }

  // The value is a text, a finite number, a bool, a JsonObject, or a vector of one of these.
  template <class Value>
  JsonObject& add(std::string_view key, const Value& value) {
    start_field(key);
    append(value);
    return *this;
  }
  // The value is JSON already.
  JsonObject& add_json(std::string_view key, std::string_view json) {
    start_field(key);
    fields_ += json;
    return *this;
  }
  std::string text() const { return '{' + fields_ + '}'; }

 private:
  void start_field(std::string_view key) {
    if (!fields_.empty()) fields_ += ',';
    append(key);
    fields_ += ':';
  }
  void append(std::string_view text) { append_json_string(text, fields_); }
  void append(float number);
  void append(double number);
  template <std::integral Number>
  void append(Number number) {
    fields_ += std::same_as<Number, bool> ? (number ? "true" : "false") : std::to_string(number);
  }
  void append(const JsonObject& object) { fields_ += object.text(); }
  template <class Value>
  void append(const std::vector<Value>& values) {
    fields_ += '[';
    for (const Value& value : values) {
      if (&value != values.data()) fields_ += ',';
      append(value);
    }
    fields_ += ']';
  }

  std::string fields_;
};

}  // namespace mien
