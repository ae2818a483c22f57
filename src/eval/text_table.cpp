#include "eval/text_table.h"

#include <unicode/uchar.h>

#include <algorithm>

#include "text/unicode.h"

namespace mien {

std::string format_table(const TableRows& rows) {
  std::vector<int> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], display_width(row[column]));
    }
  }
  std::string table;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - display_width(row[column]), ' ');
      line += column == 0 ? row[column] + padding : "  " + padding + row[column];
    }
    // A label from a user's file must not break the line or steer the terminal.
    std::ranges::replace_if(
        line, [](unsigned char byte) { return byte < ' '; }, ' ');
    line.erase(line.find_last_not_of(' ') + 1);
    table += line + '\n';
  }
  return table;
}

int display_width(std::string_view text) {
  int width = 0;
  for (std::size_t offset = 0; offset < text.size();) {
    const auto code_point = static_cast<UChar32>(next_code_point(text, offset));
    if (u_charType(code_point) == U_NON_SPACING_MARK) continue;
    const int kind = u_getIntPropertyValue(code_point, UCHAR_EAST_ASIAN_WIDTH);
    width += kind == U_EA_WIDE || kind == U_EA_FULLWIDTH ? 2 : 1;
  }
  return width;
}

}  // namespace mien
