#include "corpus/input/json_values.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace mien {

Json parse_piece(const JsonPiece& piece, const Input& input) {
  try {
    return Json::parse(piece.text);
  } catch (const Json::exception& error) {
    const auto* syntax = dynamic_cast<const Json::parse_error*>(&error);
    const std::string_view before = std::string_view(piece.text).substr(0, syntax ? syntax->byte - 1 : 0);
    std::string_view cause = error.what();
    cause.remove_prefix(std::min(cause.size(), cause.find(syntax ? ": " : "] ") + 2));
    input.fail(piece.line + std::ranges::count(before, '\n'), "invalid JSON: {}",
               cause.substr(0, std::min<std::size_t>(cause.find("; last read"), 200)));
  }
}

void append_cell(const Json& value, std::string& cell) {
  if (value.is_string()) {
    cell += value.get_ref<const std::string&>();
  } else if (value.is_array()) {
    for (const Json& item : value) {
      // A chat message's content may be a list of parts.
      const bool part = item.is_object() && item.contains("text");
      if (!cell.empty() && (part || item.is_primitive())) cell += part ? '\n' : ',';
      if (part || item.is_primitive()) append_cell(part ? item["text"] : item, cell);
    }
  } else if (value.is_number_unsigned()) {  // the usual id or label, for which dump() is slow
    cell += std::to_string(value.get<std::uint64_t>());
  } else if (value.is_number() || value.is_boolean()) {
    cell += value.dump();
  }
}

}  // namespace mien
