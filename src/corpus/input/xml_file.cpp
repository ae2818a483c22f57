#include "corpus/input/xml_file.h"

#include <algorithm>

namespace mien {

XmlFile::XmlFile(Input& input) : text_(input.read_all(256 << 20)) {
  for (std::ptrdiff_t at = 0; at < std::ssize(text_); ++at) {
    if (text_[at] == '\n') line_ends_.push_back(at);
  }
  const pugi::xml_parse_result result =
      document_.load_buffer_inplace(text_.data(), text_.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!result) input.fail(line_at(result.offset), "invalid XML: {}", result.description());
}

std::size_t XmlFile::line_at(std::ptrdiff_t offset) const {
  return std::ranges::lower_bound(line_ends_, offset) - line_ends_.begin() + 1;
}

bool is_xml_with(Input& input, std::string_view piece) {
  return (input.extension() == ".xml" || input.head().starts_with("<?xml")) &&
         input.head().find(piece) != std::string_view::npos;
}

}  // namespace mien
