#pragma once

#include <unicode/utf8.h>

#include <string>
#include <string_view>

namespace mien {

bool is_ascii(std::string_view text);

// The offset of the first byte that is not valid UTF-8, or npos.
std::size_t find_invalid_utf8(std::string_view text);

// Throws an Error that names the first bad byte.
void require_utf8(std::string_view text);

enum class NormalForm { nfd, nfkc, nfkc_casefold };
void append_normalised(std::string_view text, NormalForm form, std::string& out);

// Appends the text in NFKC with its case folded, so that "ＯＫ" and "ok" are equal.
void append_folded(std::string_view text, std::string& out);
std::string folded(std::string_view text);

// Without white space (Unicode's, and byte order marks) at either end.
std::string_view trimmed(std::string_view text);

// Decodes the code point at `offset` and moves past it. Bad bytes give U+FFFD.
inline char32_t next_code_point(std::string_view text, std::size_t& offset) {
  UChar32 code_point = 0;
  U8_NEXT_OR_FFFD(text.data(), offset, text.size(), code_point);
  return code_point;
}
void append_code_point(char32_t code_point, std::string& out);

// By Unicode's blocks of ideographs, since this runs on every character of a Chinese text.
inline bool is_han(char32_t code_point) {
  return (code_point >= 0x4E00 && code_point <= 0x9FFF) || (code_point >= 0x3400 && code_point <= 0x4DBF) ||
         (code_point >= 0xF900 && code_point <= 0xFAFF) || (code_point >= 0x20000 && code_point <= 0x3FFFF) ||
         code_point == U'〇';
}

}  // namespace mien
