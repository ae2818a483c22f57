#include "base/resources.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"

namespace mien {

Path resource_path(std::string_view relative) { return Path(MIEN_DATA_DIR) / relative; }

Path program_path(std::string_view name) { return Path(MIEN_PROGRAM_DIR) / name; }

std::vector<std::string> resource_names(std::string_view folder, std::string_view extension) {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(resource_path(folder), ignored)) {
    if (entry.path().extension() == extension) names.push_back(entry.path().stem().string());
  }
  std::sort(names.begin(), names.end());
  return names;
}

Path find_resource(std::string_view kind, const std::string& name, std::string_view folder,
                   std::string_view extension) {
  const std::vector<std::string> shipped = resource_names(folder, extension);
  if (std::binary_search(shipped.begin(), shipped.end(), name)) {
    return resource_path(folder) / (name + std::string(extension));
  }
  std::error_code ignored;
  if (std::filesystem::exists(name, ignored)) return name;
  throw Error("cannot find the {} {}: there is no such file, and the built-in ones are {}", kind, name,
              fmt::join(shipped, ", "));
}

}  // namespace mien
