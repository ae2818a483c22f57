#pragma once

#include <pugixml.hpp>
#include <string>
#include <vector>

#include "corpus/input/input.h"

namespace mien {

// A whole XML file of at most 256 MiB. pugixml expands no entities of a document's own, and fetches nothing.
class XmlFile {
 public:
  explicit XmlFile(Input& input);

  pugi::xml_node root() const { return document_.document_element(); }
  std::size_t line_of(pugi::xml_node node) const { return line_at(node.offset_debug()); }

 private:
  std::size_t line_at(std::ptrdiff_t offset) const;

  std::string text_;
  std::vector<std::ptrdiff_t> line_ends_;
  pugi::xml_document document_;
};

// True for an .xml file, or text that starts like one, with this near its start.
bool is_xml_with(Input& input, std::string_view piece);

}  // namespace mien
