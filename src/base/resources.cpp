#include "base/resources.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <optional>

#ifdef __linux__
#include <sys/auxv.h>
#endif

#include "base/error.h"
#include "base/resource_folders.h"

namespace mien {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDataMark = "assets/affect.toml";

bool is_there(const Path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

// The program, library or Python extension that this code is linked into.
Path own_binary() {
  Dl_info own{};
  if (dladdr(kDataMark.data(), &own) == 0) return {};
#ifdef __linux__
  // Here dladdr() calls a program by its argv[0], which need not be a path.
  Dl_info program{};
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  dladdr(reinterpret_cast<void*>(getauxval(AT_PHDR)), &program);
  if (program.dli_fbase == own.dli_fbase && is_there("/proc/self/exe")) return "/proc/self/exe";
#endif
  return own.dli_fname;
}

const Path& own_folder() {
  std::error_code ignored;
  static const Path folder = fs::canonical(own_binary(), ignored).parent_path();
  return folder;
}

// A library may be loaded by a relative name, so this cannot wait until the host has changed its directory.
[[maybe_unused]] const Path& kFolderAtLoading = own_folder();

// The first folder that holds `file`: the binary's own, as in a wheel or a game; the build tree, for a test
// in it; or `installed`, under the prefix that the binary is installed in.
std::optional<Path> find_folder(std::string_view file, const Path& installed) {
  const Path& own = own_folder();
  std::vector<Path> folders{own};
  if (is_there(own.parent_path() / "CMakeCache.txt")) folders.push_back(own.parent_path());
  for (const Path place : {MIEN_BIN_DIR, MIEN_LIB_DIR, MIEN_MODULE_DIR}) {
    if (own.filename() != place.filename()) continue;
    folders.push_back((own / installed.lexically_relative(place)).lexically_normal());
  }
  const auto found =
      std::ranges::find_if(folders, [&](const Path& folder) { return is_there(folder / file); });
  return found == folders.end() ? std::nullopt : std::optional(*found);
}

// A folder that the host or the user has named.
class ChosenFolder {
 public:
  explicit ChosenFolder(const char* variable) : variable_(variable) {}

  void set(const Path& folder) {
    const std::lock_guard lock(mutex_);
    folder_ = folder.empty() ? folder : fs::absolute(folder);
  }

  std::optional<Path> get() {
    const std::lock_guard lock(mutex_);
    if (!folder_.empty()) return folder_;
    const char* named = std::getenv(variable_);
    return named && *named ? std::optional(fs::absolute(named)) : std::nullopt;
  }

 private:
  const char* variable_;
  std::mutex mutex_;
  Path folder_;
};

ChosenFolder& chosen_data() {
  static ChosenFolder folder("MIEN_DATA_DIR");
  return folder;
}

ChosenFolder& chosen_programs() {
  static ChosenFolder folder("MIEN_PROGRAM_DIR");
  return folder;
}

Path data_folder() {
  if (const std::optional<Path> chosen = chosen_data().get()) {
    if (is_there(*chosen / kDataMark)) return *chosen;
    throw Error("MIEN_DATA_DIR must hold Mien's models/ and assets/, and {} does not", chosen->string());
  }
  static const std::optional<Path> found = find_folder(kDataMark, MIEN_DATA_DIR);
  if (found) return *found;
  throw Error(
      "cannot find Mien's models/ and assets/ from {}; set MIEN_DATA_DIR to the folder that holds them",
      own_folder().string());
}

}  // namespace

void choose_data_folder(const Path& folder) {
  if (!folder.empty() && !is_there(folder / kDataMark)) {
    throw Error("{} does not hold Mien's models/ and assets/", folder.string());
  }
  chosen_data().set(folder);
}

void choose_program_folder(const Path& folder) {
  if (!folder.empty() && !is_there(folder)) throw Error("there is no folder {}", folder.string());
  chosen_programs().set(folder);
}

Path resource_path(std::string_view relative) { return data_folder() / relative; }

Path program_path(std::string_view name) {
  if (const std::optional<Path> chosen = chosen_programs().get()) return *chosen / name;
  return find_folder(name, MIEN_MODULE_DIR).value_or(own_folder()) / name;
}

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
