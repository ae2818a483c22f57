#include "corpus/input/formula_guard.h"

#include <algorithm>

namespace mien {
namespace {

constexpr auto npos = std::string_view::npos;

// -5, +1.5e3, -1,234.50, -12% or -$3, which a spreadsheet takes as a number; also a lone dash.
bool is_signed_number(std::string_view text) {
  text.remove_prefix(1);
  for (const std::string_view unit : {"$", "€", "£", "¥", "%"}) {
    if (text.starts_with(unit)) text.remove_prefix(unit.size());
    if (text.ends_with(unit)) text.remove_suffix(unit.size());
  }
  while (text.ends_with(' ')) text.remove_suffix(1);
  const std::size_t end = text.find_first_not_of("0123456789.,");
  if (end == npos) return true;
  if (end == 0 || (text[end] != 'e' && text[end] != 'E')) return false;
  text.remove_prefix(end + 1);
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  return !text.empty() && text.find_first_not_of("0123456789") == npos;
}

}  // namespace

bool needs_guard(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of('\'')));
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
  if (text.starts_with('-') || text.starts_with('+')) return !is_signed_number(text);
  return text.starts_with('=') || text.starts_with('@');
}

}  // namespace mien
