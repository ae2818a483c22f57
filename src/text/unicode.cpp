#include "text/unicode.h"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include <algorithm>

#include "base/error.h"
#include "text/byte_scans.h"

namespace mien {
namespace {

// ICU sorts a run of combining marks in quadratic time, so it gets a long text in pieces. They end where that
// changes nothing, unless the run is longer than any language has (30 marks, in Unicode's annex 15).
std::size_t piece_to_normalise(std::string_view text, const icu::Normalizer2& normalizer) {
  constexpr std::size_t kPieceBytes = 256;
  constexpr std::size_t kLongestRunBytes = 128;
  if (text.size() <= kPieceBytes + kLongestRunBytes) return text.size();
  std::size_t end = kPieceBytes;
  while (end < kPieceBytes + U8_MAX_LENGTH && U8_IS_TRAIL(text[end])) ++end;
  for (std::size_t next = end; end < kPieceBytes + kLongestRunBytes; end = next) {
    if (normalizer.hasBoundaryBefore(static_cast<UChar32>(next_code_point(text, next)))) break;
  }
  return end;
}

}  // namespace

bool is_ascii(std::string_view text) {
  std::uint64_t bits = 0;
  for_each_eight(text, [&](std::size_t, std::uint64_t bytes, std::size_t) { bits |= bytes; });
  return (bits & kHighBits) == 0;
}

std::size_t find_invalid_utf8(std::string_view text) {
  if (is_ascii(text)) return std::string_view::npos;
  for (std::size_t offset = 0; offset < text.size();) {
    // Chinese characters and marks take the same branch, which the processor can then predict.
    if (text.size() - offset >= 3 && (text[offset] & 0xF0) == 0xE0 &&
        U8_IS_VALID_LEAD3_AND_T1(text[offset], text[offset + 1]) && U8_IS_TRAIL(text[offset + 2])) {
      offset += 3;
      continue;
    }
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
  while (U_SUCCESS(status) && !text.empty()) {
    const std::size_t size = piece_to_normalise(text, *normalizer);
    normalizer->normalizeUTF8(0, icu::StringPiece(text.data(), size), sink, nullptr, status);
    text.remove_prefix(size);
  }
  if (U_FAILURE(status)) throw Error("cannot normalise the text: {}", u_errorName(status));
}

void append_folded(std::string_view text, std::string& out) {
  if (is_ascii(text)) {
    const std::size_t start = out.size();
    out.resize(start + text.size());
    for_each_eight(text, [to = &out[start]](std::size_t offset, std::uint64_t bytes, std::size_t count) {
      bytes |= bytes_between(bytes, 'A', 'Z') >> 2;  // 0x20 makes a letter small
      std::memcpy(to + offset, &bytes, count);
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
