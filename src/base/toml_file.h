#pragma once

#include <toml++/toml.h>

#include "base/files.h"

namespace mien {

// Parses a TOML file of at most 16 MiB. An Error names the file, line and cause.
toml::table read_toml(const Path& path);

}  // namespace mien
