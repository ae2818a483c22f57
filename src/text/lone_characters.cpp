#include "text/lone_characters.h"

#include <unicode/normalizer2.h>

#include "text/byte_scans.h"
#include "text/characters.h"
#include "text/words.h"

namespace mien {
namespace {

constexpr std::size_t kBytes = 3;
constexpr int kLimit = 1 << 16;

// Zero unless the character at the start has three bytes.
char32_t wide_code_point(std::string_view text) {
  if (text.size() < kBytes || (text[0] & 0xF0) != 0xE0) return 0;
  return (text[0] & 0x0F) << 12 | (text[1] & 0x3F) << 6 | (text[2] & 0x3F);
}

}  // namespace

std::size_t LoneCharacters::take_run(std::string_view& text, std::vector<int>& ids) const {
  if (ids_.empty()) return 0;
  std::size_t chinese = 0;
  std::string_view rest = text;
  while (const int id = ids_[wide_code_point(rest)]) {
    ids.push_back(id);
    chinese += static_cast<std::size_t>(is_common_han_at(rest, 0));
    rest.remove_prefix(kBytes);
  }
  text = rest;
  return chinese;
}

void LoneCharacters::learn(std::string_view piece, std::string_view word, int id) {
  const char32_t code_point = wide_code_point(piece);
  if (code_point == 0 || piece.size() != kBytes || id >= kLimit) return;
  if (is_word(word) && !starts_with_han(word)) return;
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* folding = icu::Normalizer2::getNFKCCasefoldInstance(status);
  if (U_FAILURE(status) || !folding->hasBoundaryAfter(static_cast<UChar32>(code_point))) return;
  ids_.resize(kLimit);
  ids_[code_point] = id;
}

}  // namespace mien
