#pragma once

#include <initializer_list>
#include <map>
#include <set>
#include <string>
#include <string_view>

namespace mien {

// Named settings as text, on their way into a typed struct. A getter stores its default, so that a saved copy
// keeps its meaning when defaults change.
class Options {
 public:
  using Values = std::map<std::string, std::string>;

  Options() = default;
  // `section` ("model") is for messages.
  Options(std::string section, Values values) : section_(std::move(section)), values_(std::move(values)) {}

  void set(const std::string& name, std::string value) { values_[name] = std::move(value); }
  // Takes those of `defaults` that are not set yet.
  void fill(const Values& defaults) { values_.insert(defaults.begin(), defaults.end()); }
  bool has(const std::string& name) const { return values_.contains(name); }
  const Values& values() const { return values_; }

  int integer(const std::string& name, int fallback, int lowest, int highest);
  double number(const std::string& name, double fallback, double lowest, double highest);
  bool flag(const std::string& name, bool fallback);
  const std::string& text(const std::string& name, const std::string& fallback = "");
  // The first choice is the default.
  const std::string& choice(const std::string& name, std::initializer_list<std::string_view> choices);
  // Removes a setting, and gives its value or an empty string.
  std::string take(const std::string& name);

  // Throws on a setting that no getter asked for.
  void reject_unknown() const;

 private:
  template <class T>
  T parsed(const std::string& name, T fallback, T lowest, T highest, std::string_view kind);

  std::string section_;
  Values values_;
  std::set<std::string> known_;
};

}  // namespace mien
