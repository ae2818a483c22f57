#include "base/toml_file.h"

#include "base/error.h"

namespace mien {

toml::table read_toml(const Path& path) {
  const std::string text = read_file(path, 16 << 20);
  try {
    return toml::parse(text, path.string());
  } catch (const toml::parse_error& error) {
    throw Error("{}:{}: not valid TOML: {}", path.string(), error.source().begin.line, error.description());
  }
}

}  // namespace mien
