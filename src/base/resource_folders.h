#pragma once

#include "base/files.h"

// Shipped files are found from where the binary that holds this code lies, unless MIEN_DATA_DIR and
// MIEN_PROGRAM_DIR name their folders. These calls go before both; an empty path undoes one.
namespace mien {

// For resource_path().
void choose_data_folder(const Path& folder);
// For program_path().
void choose_program_folder(const Path& folder);

}  // namespace mien
