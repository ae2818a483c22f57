#pragma once

#include <string_view>

// In CSV and TSV, an apostrophe before a text keeps a spreadsheet from running it as a formula.
namespace mien {

// Also true for a text that looks guarded already, so that without_guard() gives every text back.
bool needs_guard(std::string_view text);

inline std::string_view without_guard(std::string_view cell) {
  return cell.starts_with('\'') && needs_guard(cell) ? cell.substr(1) : cell;
}

}  // namespace mien
