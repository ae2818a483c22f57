#include "base/module.h"

#include <dlfcn.h>

#include "base/error.h"
#include "base/resources.h"

namespace mien {

void* module_symbol(std::string_view module, const char* name) {
  void* library = dlopen(program_path(fmt::format("mien-{}.so", module)).c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* symbol = library ? dlsym(library, name) : nullptr;
  if (!symbol) throw Error("cannot load the {} module: {}", module, dlerror());
  return symbol;
}

}  // namespace mien
