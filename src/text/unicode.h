#pragma once

#include <string>
#include <string_view>

namespace mien {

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
char32_t next_code_point(std::string_view text, std::size_t& offset);
void append_code_point(char32_t code_point, std::string& out);

bool is_han(char32_t code_point);

}  // namespace mien
