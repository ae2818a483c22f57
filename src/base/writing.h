#pragma once

#include <initializer_list>
#include <list>
#include <ostream>
#include <string_view>
#include <vector>

#include "base/files.h"

namespace mien {

// Throws when a write has failed, as on a full disk. Call it on the thread that wrote, while errno still
// holds the cause.
void require_written(const std::ostream& out, std::string_view name = "standard output");

// Throws a UsageError when the name promises a well-known format that is not among `endings`, such as x.mp3
// for {".wav"}. A name that promises nothing passes.
void refuse_misleading_name(const Path& path, std::initializer_list<std::string_view> endings);

// For files that are written only after long work: throws now if one cannot be written. While the result
// lives, reading one of them is an error too. Empty paths are passed over.
[[nodiscard]] std::list<OutputFile> reserve_outputs(const std::vector<Path>& paths);

}  // namespace mien
