#include "base/toml_file.h"

#include "base/error.h"

namespace mien {
namespace {

// toml++ limits the nesting of values, but a key such as a.a.a of many parts overflows its stack.
void refuse_deep_keys(std::string_view text, const Path& path) {
  constexpr int kMaxDots = 10'000;
  int dots = 0;
  int line = 1;
  for (const char byte : text) {
    line += byte == '\n';
    dots = byte == '\n' || byte == ',' || byte == '=' ? 0 : dots + (byte == '.');
    if (dots > kMaxDots)
      throw Error("{}:{}: a key or text has more than {} dots", path.string(), line, kMaxDots);
  }
}

}  // namespace

toml::table read_toml(const Path& path) { return parse_toml(read_file(path, kMaxTomlBytes), path); }

toml::table parse_toml(std::string_view text, const Path& path) {
  refuse_deep_keys(text, path);
  try {
    return toml::parse(text, path.string());
  } catch (const toml::parse_error& error) {
    throw Error("{}:{}: not valid TOML: {}", path.string(), error.source().begin.line, error.description());
  }
}

std::vector<std::string> strings_of(const toml::node& node, const Path& path) {
  const toml::array* array = node.as_array();
  if (!array || !(array->empty() || array->is_homogeneous<std::string>())) {
    throw Error("{}:{}: expected a list of names in quotes", path.string(), node.source().begin.line);
  }
  std::vector<std::string> strings;
  for (const toml::node& item : *array) strings.push_back(*item.value<std::string>());
  return strings;
}

}  // namespace mien
