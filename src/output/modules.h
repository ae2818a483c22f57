#pragma once

#include "base/module.h"
#include "output/output.h"

namespace mien {

// The caller owns the results.
MIEN_MODULE_ENTRY Output* mien_open_speaker(int sample_rate);
MIEN_MODULE_ENTRY Output* mien_open_wav(const Path& path, int sample_rate);

}  // namespace mien
