#pragma once

#include <string_view>

#include "base/files.h"

namespace mien::fuzz {

// Reads a corpus, holds its records to their contract, and writes them out again. `options` has words such as
// "format=csv column=2".
void try_corpus(const Path& path, std::string_view options);

}  // namespace mien::fuzz
