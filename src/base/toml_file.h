#pragma once

#include <toml++/toml.h>

#include <string>
#include <vector>

#include "base/files.h"

namespace mien {

// Parses a TOML file of at most 16 MiB. An Error names the file, line and cause.
toml::table read_toml(const Path& path);

// A list of strings in the file at `path`. Anything else is an Error that names the line.
std::vector<std::string> strings_of(const toml::node& node, const Path& path);

}  // namespace mien
