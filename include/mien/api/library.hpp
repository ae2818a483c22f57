// Include <mien/mien.hpp>, which states the rules for threads and errors.
#pragma once

#include <string>

#include "mien/export.h"

namespace mien::api {

// Such as "0.1.0".
MIEN_API const char* version();

// Mien finds its files from where its library lies. A program that packs them elsewhere says so before it
// makes any object. These go before MIEN_DATA_DIR and MIEN_PROGRAM_DIR; an empty name undoes the call.

// The folder that holds models/ and assets/.
MIEN_API void set_data_folder(const std::string& folder);
// The folder that holds the modules, such as mien-espeak.so.
MIEN_API void set_program_folder(const std::string& folder);

}  // namespace mien::api
