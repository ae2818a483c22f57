#include "text/stream/terminal.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <utility>

namespace mien {
namespace {

constexpr char32_t kEscape = 0x1B;
constexpr std::size_t kLongestWord = 1024;

bool is_line_break(char32_t code_point) {
  return (code_point >= '\n' && code_point <= '\r') || code_point == 0x85 || code_point == 0x2028 ||
         code_point == 0x2029;
}

bool is_unprinted(char32_t code_point) {
  const bool spinner = code_point >= 0x2800 && code_point <= 0x28FF;  // Braille patterns
  return spinner || (U_GET_GC_MASK(code_point) & (U_GC_CC_MASK | U_GC_CF_MASK)) != 0;
}

}  // namespace

std::optional<char32_t> TerminalFilter::pass(char32_t code_point) {
  if (code_point == kEscape) {
    state_ = State::escape;  // this also ends a string, whose terminator is ESC and a backslash
    return std::nullopt;
  }
  if (state_ != State::text && continue_escape(code_point)) return std::nullopt;
  state_ = State::text;
  return pass_text(code_point);
}

bool TerminalFilter::continue_escape(char32_t code_point) {
  if (state_ == State::string) {
    if (code_point == '\a') state_ = State::text;
    return code_point != '\n';
  }
  if (code_point < 0x20 || code_point > 0x7E) return false;
  if (state_ == State::sequence) {
    if (code_point >= '0' && code_point <= '9')
      number_ = std::min(10 * number_ + code_point - '0', kLongestWord);
    if (code_point >= 0x40) end_sequence(code_point);
  } else if (code_point == '[') {
    state_ = State::sequence;
    number_ = 0;
  } else if (std::u32string_view(U"]PX^_").find(code_point) != std::u32string_view::npos) {
    state_ = State::string;
  } else if (code_point >= 0x30) {
    state_ = State::text;
  }
  return true;
}

void TerminalFilter::end_sequence(char32_t command) {
  state_ = State::text;
  if (command == 'm') coloured_ = true;
  if (command == 'D') moved_back_ = std::max<std::size_t>(number_, 1);
  if (command == 'K' && number_ == 0) wrapping_ = moved_back_ > 0 || (word_.empty() && !coloured_);
}

std::optional<char32_t> TerminalFilter::pass_text(char32_t code_point) {
  if (wrapping_ && code_point == '\r') return std::nullopt;
  const std::size_t moved_back = std::exchange(moved_back_, 0);
  coloured_ = false;
  if (std::exchange(wrapping_, false) && code_point == '\n') {
    repeated_.clear();
    std::size_t columns = 0;
    for (auto letter = word_.rbegin(); letter != word_.rend() && columns < moved_back; ++letter) {
      repeated_ += *letter;
      columns += u_charType(*letter) != U_NON_SPACING_MARK;
    }
    return std::nullopt;
  }
  if (std::exchange(after_return_, code_point == '\r') && code_point == '\n') return std::nullopt;
  if (code_point == '\t') code_point = ' ';
  if (is_line_break(code_point)) {
    code_point = '\n';
  } else if (is_unprinted(code_point)) {
    return std::nullopt;
  }
  if (repeated_.ends_with(code_point)) {
    repeated_.pop_back();
    return std::nullopt;
  }
  repeated_.clear();
  const int width =
      code_point < 0x1100 ? U_EA_NARROW : u_getIntPropertyValue(code_point, UCHAR_EAST_ASIAN_WIDTH);
  const bool ends_word = code_point <= ' ' || width == U_EA_WIDE || width == U_EA_FULLWIDTH;
  if (ends_word || word_.size() == kLongestWord) word_.clear();
  if (!ends_word) word_ += code_point;
  return code_point;
}

}  // namespace mien
