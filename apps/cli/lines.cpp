#include "cli/lines.h"

#include <iostream>
#include <limits>

#include "base/error.h"
#include "text/unicode.h"

namespace mien::cli {

std::optional<std::string_view> InputLines::next() {
  if (std::cin.fail() && !std::cin.eof()) {  // the rest of a line that was refused
    std::cin.clear();
    std::cin.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  if (std::cin.eof()) return std::nullopt;
  ++number_;
  std::cin.getline(buffer_.data(), static_cast<std::streamsize>(buffer_.size()));
  const std::string_view line(buffer_.data(), std::cin.gcount() - (std::cin.good() ? 1 : 0));
  try {
    if (std::cin.fail() && !std::cin.eof())
      throw Error("longer than the limit of {} KiB", kMaxLineBytes >> 10);
    if (line.find('\0') != std::string_view::npos) throw Error("the text is not UTF-8: it has a zero byte");
    require_utf8(line);
  } catch (const Error& error) {
    throw Error("standard input, line {}: {}", number_, error.what());
  }
  return line;
}

}  // namespace mien::cli
