#include "base/module.h"

#include <dlfcn.h>

#include <map>
#include <mutex>
#include <string>

#include "base/error.h"
#include "base/resources.h"

namespace mien {

void* module_symbol(std::string_view module, const char* name) {
  static std::mutex loading;
  static std::map<std::string, void*, std::less<>> loaded;
  const std::lock_guard lock(loading);
  void*& library = loaded[std::string(module)];
  if (!library) {
    // CMake gives a module this ending on macOS too.
    const std::string file = fmt::format("mien-{}.so", module);
    const Path path = program_path(file);
    std::error_code ignored;
    if (!std::filesystem::exists(path, ignored)) throw Error("the module {} is not installed", file);
    library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  }
  void* symbol = library ? dlsym(library, name) : nullptr;
  if (!symbol) throw Error("cannot load the {} module: {}", module, dlerror());
  return symbol;
}

}  // namespace mien
