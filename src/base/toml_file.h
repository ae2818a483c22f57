#pragma once

#include <toml++/toml.h>

#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"

namespace mien {

constexpr std::size_t kMaxTomlBytes = 16 << 20;

// An Error names the file, line and cause.
toml::table read_toml(const Path& path);
toml::table parse_toml(std::string_view text, const Path& path);

// A list of strings in the file at `path`. Anything else is an Error that names the line.
std::vector<std::string> strings_of(const toml::node& node, const Path& path);

}  // namespace mien
