#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace mien {

// Bad input or a failure. The message is one line that names the cause; the program exits with 1.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// A wrong call, such as options that exclude each other. The program exits with 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace mien
