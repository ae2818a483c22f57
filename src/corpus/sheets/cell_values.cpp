#include "corpus/sheets/cell_values.h"

#include <fmt/core.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <optional>

#include "base/numbers.h"
#include "text/unicode.h"

namespace mien {
namespace {

constexpr auto npos = std::string_view::npos;

// ECMA-376 part 1, section 18.8.30. Ids 27 to 36 and 50 to 58 depend on the locale; these are Chinese
// Excel's.
constexpr std::array<std::pair<int, std::string_view>, 34> kBuiltIn = {{{1, "0"},
                                                                        {2, "0.00"},
                                                                        {3, "#,##0"},
                                                                        {4, "#,##0.00"},
                                                                        {9, "0%"},
                                                                        {10, "0.00%"},
                                                                        {11, "0.00E+00"},
                                                                        {12, "# ?/?"},
                                                                        {13, "# ?\?/??"},
                                                                        {14, "mm-dd-yy"},
                                                                        {15, "d-mmm-yy"},
                                                                        {16, "d-mmm"},
                                                                        {17, "mmm-yy"},
                                                                        {18, "h:mm AM/PM"},
                                                                        {19, "h:mm:ss AM/PM"},
                                                                        {20, "h:mm"},
                                                                        {21, "h:mm:ss"},
                                                                        {22, "m/d/yy h:mm"},
                                                                        {30, "m-d-yy"},
                                                                        {31, "yyyy年m月d日"},
                                                                        {32, "h时mm分"},
                                                                        {33, "h时mm分ss秒"},
                                                                        {37, "#,##0 ;(#,##0)"},
                                                                        {38, "#,##0 ;[Red](#,##0)"},
                                                                        {39, "#,##0.00;(#,##0.00)"},
                                                                        {40, "#,##0.00;[Red](#,##0.00)"},
                                                                        {45, "mm:ss"},
                                                                        {46, "[h]:mm:ss"},
                                                                        {47, "mmss.0"},
                                                                        {48, "##0.0E+0"},
                                                                        {49, "@"},
                                                                        {55, "上午/下午h时mm分"},
                                                                        {57, "yyyy年m月"},
                                                                        {58, "m月d日"}}};

// The letters of a format that stand for parts of a date or time.
std::string date_letters(std::string_view format) {
  std::string letters;
  const std::string code = folded(format.substr(0, format.find(';')));
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (code[at] == '"' || code[at] == '[') {
      at = std::min(code.size(), code.find(code[at] == '"' ? '"' : ']', at + 1));
    } else if (code[at] == '\\' || code[at] == '_' || code[at] == '*') {
      ++at;
    } else if (std::string_view("ymdhs").find(code[at]) != npos) {
      letters += code[at];
    }
  }
  return letters;
}

std::string date_as_text(double days, const std::string& letters) {
  namespace chrono = std::chrono;
  constexpr long kDay = 86400;
  const long seconds = std::lround(days * kDay);
  const auto clock = [](long total) {
    return fmt::format("{:02}:{:02}:{:02}", total / 3600, total / 60 % 60, total % 60);
  };
  const bool shows_date = letters.find_first_of("yd") != npos;
  if (!shows_date && days < 366) return clock(seconds);
  // Excel counts a 29 February 1900, which never was.
  const chrono::sys_days start = chrono::year(1899) / 12 / (days < 61 ? 31 : 30);
  const chrono::year_month_day date = start + chrono::days(seconds / kDay);
  const std::string day =
      fmt::format("{:04}-{:02}-{:02}", int(date.year()), unsigned(date.month()), unsigned(date.day()));
  return seconds % kDay == 0 && letters.find('h') == npos ? day : day + ' ' + clock(seconds % kDay);
}

std::optional<char16_t> escape_at(std::string_view text, std::size_t at) {
  if (text.compare(at, 2, "_x") != 0 || at + 6 >= text.size() || text[at + 6] != '_') return std::nullopt;
  return whole_text_as<std::uint16_t>(text.substr(at + 2, 4), 16);
}

}  // namespace

std::string_view built_in_format(int id) {
  const auto* found = std::ranges::find_if(kBuiltIn, [&](const auto& entry) { return entry.first == id; });
  return found == kBuiltIn.end() ? "" : found->second;
}

int built_in_format_id(std::string_view code) {
  const auto* found = std::ranges::find_if(kBuiltIn, [&](const auto& entry) { return entry.second == code; });
  return found == kBuiltIn.end() ? 0 : found->first;
}

bool is_date_format(std::string_view format) { return !date_letters(format).empty(); }

std::string number_as_text(double value, std::string_view format) {
  constexpr double kYear10000 = 2958466;
  const std::string letters = date_letters(format);
  if (!letters.empty() && value >= 0 && value < kYear10000) return date_as_text(value, letters);
  if (value != std::round(value) || std::abs(value) >= 1e21) return fmt::format("{:.15g}", value);
  const bool padded = format.find_first_not_of('0') == npos;
  std::array<char, 32> digits{};
  if (std::abs(value) < 1e15)
    return fmt::format("{:0{}.0f}", value, padded ? format.size() + (value < 0) : 1);
  // The shortest digits that give the value, then zeros, as Excel shows them.
  std::string text(digits.data(),
                   std::to_chars(digits.begin(), digits.end(), value, std::chars_format::scientific).ptr);
  const std::size_t exponent = text.find('e');
  const std::size_t size = std::stoi(text.substr(exponent + 1)) + 1 + (value < 0);
  text.erase(exponent);
  std::erase(text, '.');
  text.resize(size, '0');
  return text;
}

std::string unescaped_cell(std::string_view text) {
  std::string out;
  for (std::size_t at = text.find("_x"); at != npos; at = text.find("_x")) {
    out += text.substr(0, at);
    icu::UnicodeString units;
    for (; const std::optional<char16_t> unit = escape_at(text, at); at += 7) units += *unit;
    if (units.isEmpty()) out += text[at++];
    units.toUTF8String(out);
    text.remove_prefix(at);
  }
  return out += text;
}

void append_escaped_cell(std::string_view text, std::string& xml) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const unsigned char byte = text[at];
    if (byte == '<' || byte == '>' || byte == '&' || byte == '"') {
      xml += byte == '<' ? "&lt;" : byte == '>' ? "&gt;" : byte == '&' ? "&amp;" : "&quot;";
    } else if ((byte < ' ' && byte != '\n' && byte != '\t') || (byte == '_' && escape_at(text, at))) {
      xml += fmt::format("_x{:04X}_", byte);
    } else if (byte == 0xEF &&
               (text.substr(at, 3) == "\xEF\xBF\xBE" || text.substr(at, 3) == "\xEF\xBF\xBF")) {
      xml += fmt::format("_x{:04X}_", static_cast<unsigned>(next_code_point(text, at)));
      --at;
    } else {
      xml += text[at];
    }
  }
}

}  // namespace mien
