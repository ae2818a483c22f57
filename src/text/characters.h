#pragma once

#include <unicode/uchar.h>

#include <string_view>

#include "text/unicode.h"

namespace mien {

inline bool is_ascii_letter(char byte) { return static_cast<unsigned>((byte | 0x20) - 'a') < 26; }
inline bool is_ascii_digit(char byte) { return byte >= '0' && byte <= '9'; }
inline bool is_ascii_alnum(char byte) { return is_ascii_letter(byte) || is_ascii_digit(byte); }

// Chinese has no spaces, so a mark next to one of its characters is not inside a word.
inline bool is_in_word(char32_t code_point) { return u_isalnum(code_point) && !is_han(code_point); }

// An emoji or a part of one, such as a skin tone, but not the digit of a key cap.
inline bool is_emoji_part(char32_t code_point) {
  return code_point >= 0x80 && (u_hasBinaryProperty(code_point, UCHAR_EXTENDED_PICTOGRAPHIC) ||
                                u_hasBinaryProperty(code_point, UCHAR_EMOJI_COMPONENT));
}

// Of those, the ones that are not also signs in plain text, as © and ↔ are.
inline bool is_emoji(char32_t code_point) {
  if (code_point < 0x20E3 || code_point == U'™' || (code_point >= U'↔' && code_point <= U'↪')) return false;
  return is_emoji_part(code_point) || code_point == 0xFE0E;
}

inline bool starts_with_han(std::string_view text) {
  std::size_t offset = 0;
  return !text.empty() && is_han(next_code_point(text, offset));
}

template <class Test>
bool any_code_point(std::string_view text, Test passes) {
  for (std::size_t offset = 0; offset < text.size();) {
    if (passes(next_code_point(text, offset))) return true;
  }
  return false;
}

}  // namespace mien
