#include "speech/phrases.h"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "speech/readings.h"
#include "text/characters.h"

namespace mien {
namespace {

// Such as Ｗ, ８ and 𝐁, which eSpeak does not take for the letters and digits that they are.
bool is_decorated(char32_t code_point) {
  const bool wide = code_point >= U'０' && code_point <= U'ｚ' && u_isalnum(code_point);
  return wide || code_point == U'％' || code_point == U'．' || code_point == U'￥' ||
         (code_point >= U'𝐀' && code_point <= U'𝟿');
}

// Outside these ranges eSpeak spells letters out or calls on a third language's voice, where version 1.51 can
// crash.
bool is_foreign(char32_t code_point) {
  constexpr std::array<std::pair<char32_t, char32_t>, 7> kRead{{
      {0x0000, 0x024F},  // Latin
      {0x0300, 0x036F},  // its accents
      {0x0391, 0x03C9},  // Greek, for π and the like
      {0x1E00, 0x1EFF},  // more Latin
      {0x2000, 0x22FF},  // punctuation, currencies and mathematics
      {0x3000, 0x301F},  // Chinese punctuation
      {0xFF01, 0xFF5E},  // full-width forms
  }};
  const auto holds = [=](const auto& range) {
    return code_point >= range.first && code_point <= range.second;
  };
  return std::none_of(kRead.begin(), kRead.end(), holds) && !is_han(code_point) && !is_decorated(code_point);
}

bool is_silent(char32_t code_point) {
  return u_charType(code_point) == U_CONTROL_CHAR || is_foreign(code_point) || is_emoji_part(code_point);
}

// eSpeak knows "é" as one character only.
std::string composed(std::string_view text) {
  std::string result;
  icu::StringByteSink<std::string> sink(&result);
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = icu::Normalizer2::getNFCInstance(status);
  if (U_SUCCESS(status)) normalizer->normalizeUTF8(0, text, sink, nullptr, status);
  if (U_FAILURE(status)) throw Error("cannot normalise the text: {}", u_errorName(status));
  return result;
}

std::string plain(std::string_view sentence) {
  std::string text;
  for (std::size_t offset = 0; offset < sentence.size();) {
    const std::size_t start = offset;
    const char32_t code_point = next_code_point(sentence, offset);
    const std::string_view written = sentence.substr(start, offset - start);
    text += is_silent(code_point) ? " " : is_decorated(code_point) ? folded(written) : std::string(written);
  }
  return text;
}

}  // namespace

bool is_speakable(char32_t code_point) { return u_isalnum(code_point) && !is_silent(code_point); }

bool has_foreign_letters(std::string_view text) {
  return any_code_point(text,
                        [](char32_t code_point) { return u_isalpha(code_point) && is_foreign(code_point); });
}

std::vector<Phrase> split_phrases(std::string_view sentence, Language language) {
  const std::string text = as_read_aloud(plain(composed(sentence)), language);
  const bool mixed = any_code_point(sentence, is_han);
  std::vector<Phrase> phrases;
  std::size_t phrase_start = 0;
  for (std::size_t offset = 0; offset < text.size();) {
    const std::size_t start = offset;
    const char32_t code_point = next_code_point(text, offset);
    if (!u_isalnum(code_point)) continue;
    Language wanted = language;
    if (mixed && !u_isdigit(code_point)) wanted = is_han(code_point) ? Language::chinese : Language::english;
    if (!phrases.empty() && phrases.back().language == wanted) continue;
    if (!phrases.empty()) {
      phrases.back().text = text.substr(phrase_start, start - phrase_start);
      phrase_start = start;
    }
    phrases.push_back({{}, wanted});
  }
  if (!phrases.empty()) phrases.back().text = text.substr(phrase_start);
  return phrases;
}

}  // namespace mien
