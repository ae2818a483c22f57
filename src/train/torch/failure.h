#pragma once

#include <c10/util/StringUtil.h>

#include <stdexcept>
#include <string>

namespace mien {

// Stands in for Error beside libtorch's headers, which may bring another version of fmt than Mien links.
class Failure : public std::runtime_error {
 public:
  template <class... Parts>
  explicit Failure(const Parts&... parts) : std::runtime_error(c10::str(parts...)) {}
};

// libtorch's messages go on with a stack trace.
inline std::string first_line(const std::exception& error) {
  const std::string message = error.what();
  return message.substr(0, message.find('\n'));
}

}  // namespace mien
