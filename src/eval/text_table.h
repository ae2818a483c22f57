#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mien {

using TableRows = std::vector<std::vector<std::string>>;

// Lines for a terminal: the first column aligned left, the others right. Rows may be short or empty.
std::string format_table(const TableRows& rows);

// The terminal columns that a text takes: two for a Chinese character, none for a combining mark.
int display_width(std::string_view text);

}  // namespace mien
