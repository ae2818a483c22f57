#include "text/language.h"

#include <unicode/uchar.h>
#include <unicode/uscript.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "text/byte_scans.h"
#include "text/characters.h"

namespace mien {

std::optional<Language> detect_language(std::string_view text) {
  // A Han character says about as much as three letters.
  constexpr std::size_t kHanWeight = 3;
  if (is_ascii(text))
    return std::any_of(text.begin(), text.end(), is_ascii_letter) ? std::optional(Language::english)
                                                                  : std::nullopt;
  std::size_t latin = 0;
  std::size_t han = 0;
  std::size_t kana_or_hangul = 0;
  std::size_t other = 0;
  for (std::size_t offset = 0; offset < text.size();) {
    if (U8_IS_SINGLE(text[offset])) {
      latin += is_ascii_letter(text[offset]);
      ++offset;
      continue;
    }
    if (is_common_han_at(text, offset)) {
      han += kHanWeight;
      offset += kCommonHanBytes;
      continue;
    }
    const char32_t code_point = next_code_point(text, offset);
    if (!is_han(code_point) && !u_isalpha(code_point)) continue;
    UErrorCode status = U_ZERO_ERROR;
    switch (is_han(code_point) ? USCRIPT_HAN : uscript_getScript(code_point, &status)) {
      case USCRIPT_LATIN:
        ++latin;
        break;
      case USCRIPT_HAN:
        han += kHanWeight;
        break;
      case USCRIPT_HIRAGANA:
      case USCRIPT_KATAKANA:
      case USCRIPT_HANGUL:
        kana_or_hangul += kHanWeight;
        break;
      case USCRIPT_COMMON:
        break;
      default:
        ++other;
    }
  }
  // One kana in a long Chinese text is decoration; a fifth makes it Japanese.
  other += kana_or_hangul + (kana_or_hangul * 4 >= han ? std::exchange(han, 0) : 0);
  if (latin + han + other == 0) return std::nullopt;
  if (other > latin && other > han) return Language::other;
  return han >= latin ? Language::chinese : Language::english;
}

std::string_view language_code(Language language) {
  if (language == Language::other) return "und";
  return language == Language::english ? "en" : "zh";
}

Language parse_language(std::string_view name) {
  std::string code = folded(trimmed(name));
  code = code.substr(0, code.find_first_of("-_"));
  if (code == "en" || code == "english") return Language::english;
  if (code == "zh" || code == "cmn" || code == "chinese" || code == "中文") return Language::chinese;
  if (code == "und") return Language::other;
  throw UsageError("unknown language \"{}\"; use en or zh", name);
}

}  // namespace mien
