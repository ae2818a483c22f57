#pragma once

#include <string_view>

#include "corpus/reader.h"

namespace mien {

// Reads "Name: text". A line of another shape is all text, and has no speaker.
Turn read_script_line(std::string_view line);

}  // namespace mien
