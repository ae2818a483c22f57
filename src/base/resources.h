#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"

namespace mien {

// A shipped file, such as "assets/rigs/ren-xin.toml".
Path resource_path(std::string_view relative);

// A program or module built with Mien, such as "mien-train".
Path program_path(std::string_view name);

// The sorted names, without extension, of the shipped files in a folder such as "assets/rigs".
std::vector<std::string> resource_names(std::string_view folder, std::string_view extension);

// The shipped file `folder/name.extension`, or else the user's file of that name.
// `kind` ("rig") is for the message when there is neither.
Path find_resource(std::string_view kind, const std::string& name, std::string_view folder,
                   std::string_view extension);

}  // namespace mien
