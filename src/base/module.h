#pragma once

#include <string_view>

// Marks the function that a module offers to module_function().
#define MIEN_MODULE_ENTRY extern "C" __attribute__((visibility("default")))

namespace mien {

// Loads a module built with Mien, such as "espeak", for good, and finds a function in it. Modules keep
// libraries that are GPL or slow to load out of the program until it needs them.
void* module_symbol(std::string_view module, const char* name);

template <class Function>
Function* module_function(std::string_view module, const char* name) {
  return reinterpret_cast<Function*>(module_symbol(module, name));
}

}  // namespace mien
