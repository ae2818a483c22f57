#pragma once

#include <string>
#include <string_view>

namespace mien {

// The code of one of Excel's built-in number formats, or empty.
std::string_view built_in_format(int id);
// The reverse, or 0.
int built_in_format_id(std::string_view code);

// A stored number as text: dates and times in ISO 8601, the zeros of a format such as "00000", and otherwise
// Excel's 15 digits, without an exponent for a long id. Dates count days from 1900.
std::string number_as_text(double value, std::string_view format);
bool is_date_format(std::string_view format);

// Workbooks write the characters that XML forbids as _x000D_ and the like.
std::string unescaped_cell(std::string_view text);
void append_escaped_cell(std::string_view text, std::string& xml);

}  // namespace mien
