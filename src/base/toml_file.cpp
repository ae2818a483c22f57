#include "base/toml_file.h"

#include "base/error.h"

namespace mien {

toml::table read_toml(const Path& path) { return parse_toml(read_file(path, kMaxTomlBytes), path); }

toml::table parse_toml(std::string_view text, const Path& path) {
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
