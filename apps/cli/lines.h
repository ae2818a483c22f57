#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace mien::cli {

// Hands over each line of standard input as soon as it is complete.
class InputLines {
 public:
  // Some five hours of speech. The number of lines has no limit.
  static constexpr std::size_t kMaxLineBytes = 256 << 10;

  // Empty at the end, and valid until the next call. A line that is too long or not UTF-8 throws an Error,
  // after which the next line can be read.
  std::optional<std::string_view> next();

 private:
  std::string buffer_ = std::string(kMaxLineBytes + 1, '\0');
  std::size_t number_ = 0;
};

}  // namespace mien::cli
