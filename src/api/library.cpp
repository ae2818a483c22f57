#include "mien/api/library.hpp"

#include "base/resource_folders.h"

namespace mien::api {

const char* version() { return MIEN_VERSION; }

void set_data_folder(const std::string& folder) { choose_data_folder(folder); }

void set_program_folder(const std::string& folder) { choose_program_folder(folder); }

}  // namespace mien::api
