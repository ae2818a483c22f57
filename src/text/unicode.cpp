#include "text/unicode.h"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include <algorithm>

#include "base/error.h"

namespace mien {

bool is_ascii(std::string_view text) {
  unsigned char bits = 0;
  for (const char byte : text) bits |= byte;
  return bits < 0x80;
}

std::size_t find_invalid_utf8(std::string_view text) {
  if (is_ascii(text)) return std::string_view::npos;
  for (std::size_t offset = 0; offset < text.size();) {
    const std::size_t start = offset;
    UChar32 code_point = 0;
    U8_NEXT(text.data(), offset, text.size(), code_point);
    if (code_point < 0) return start;
  }
  return std::string_view::npos;
}

void require_utf8(std::string_view text) {
  const std::size_t offset = find_invalid_utf8(text);
  if (offset == std::string_view::npos) return;
  throw Error("the text is not valid UTF-8: byte {} is 0x{:02X}", offset + 1,
              static_cast<unsigned char>(text[offset]));
}

void append_normalised(std::string_view text, NormalForm form, std::string& out) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = form == NormalForm::nfd ? icu::Normalizer2::getNFDInstance(status)
                                       : form == NormalForm::nfkc
                                           ? icu::Normalizer2::getNFKCInstance(status)
                                           : icu::Normalizer2::getNFKCCasefoldInstance(status);
  icu::StringByteSink<std::string> sink(&out);
  if (U_SUCCESS(status)) {
    normalizer->normalizeUTF8(0, icu::StringPiece(text.data(), text.size()), sink, nullptr, status);
  }
  if (U_FAILURE(status)) throw Error("cannot normalise the text: {}", u_errorName(status));
}

void append_folded(std::string_view text, std::string& out) {
  if (is_ascii(text)) {
    const std::size_t start = out.size();
    out.resize(start + text.size());
    std::transform(text.begin(), text.end(), out.begin() + start, [](char letter) {
      return letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter;
    });
    return;
  }
  append_normalised(text, NormalForm::nfkc_casefold, out);
}

std::string folded(std::string_view text) {
  std::string out;
  append_folded(text, out);
  return out;
}

std::string_view trimmed(std::string_view text) {
  std::size_t begin = text.size();
  std::size_t end = text.size();
  for (std::size_t offset = 0; offset < text.size();) {
    const std::size_t start = offset;
    const char32_t code_point = next_code_point(text, offset);
    if (u_isUWhiteSpace(code_point) || code_point == U'\uFEFF') continue;
    begin = std::min(begin, start);
    end = offset;
  }
  return text.substr(begin, end - begin);
}

void append_code_point(char32_t code_point, std::string& out) {
  char bytes[U8_MAX_LENGTH];
  std::size_t length = 0;
  U8_APPEND_UNSAFE(bytes, length, code_point);
  out.append(bytes, length);
}

}  // namespace mien
