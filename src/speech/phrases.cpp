#include "speech/phrases.h"

#include <unicode/uchar.h>

#include "text/unicode.h"

namespace mien {
namespace {

bool contains(std::string_view text, bool (*matches)(char32_t)) {
  for (std::size_t offset = 0; offset < text.size();) {
    if (matches(next_code_point(text, offset))) return true;
  }
  return false;
}

bool is_silent(char32_t code_point) {
  if (U_GET_GC_MASK(code_point) & (U_GC_CC_MASK | U_GC_CO_MASK | U_GC_CN_MASK)) return true;
  return code_point >= 0x80 && (u_hasBinaryProperty(code_point, UCHAR_EXTENDED_PICTOGRAPHIC) ||
                                u_hasBinaryProperty(code_point, UCHAR_EMOJI_COMPONENT));
}

// Full-width letters and digits become ASCII, which is all that eSpeak reads.
std::string plain(std::string_view sentence) {
  std::string text;
  for (std::size_t offset = 0; offset < sentence.size();) {
    const std::size_t start = offset;
    const char32_t code_point = next_code_point(sentence, offset);
    const std::string_view written = sentence.substr(start, offset - start);
    const bool wide = code_point >= U'！' && code_point <= U'～' &&
                      (u_isalnum(code_point) || code_point == U'％' || code_point == U'．');
    text += is_silent(code_point) ? " " : wide ? folded(written) : std::string(written);
  }
  return text;
}

bool is_digit_at(std::string_view text, std::size_t offset) {
  return offset < text.size() && text[offset] >= '0' && text[offset] <= '9';
}

// eSpeak's Mandarin voice drops a decimal point and reads "1,200" as two numbers.
std::string with_chinese_numbers(std::string_view text) {
  std::string spelled;
  for (std::size_t at = 0; at < text.size();) {
    if (!is_digit_at(text, at)) {
      spelled += text[at++];
      continue;
    }
    const auto at_separator = [&] {
      return text.substr(at).starts_with(',') && is_digit_at(text, at + 1) && is_digit_at(text, at + 2) &&
             is_digit_at(text, at + 3) && !is_digit_at(text, at + 4);
    };
    std::string number;
    for (; is_digit_at(text, at) || at_separator(); ++at) {
      if (text[at] != ',') number += text[at];
    }
    if (is_digit_at(text, at + 1) && text[at] == '.') {
      number += "点";
      for (++at; is_digit_at(text, at); ++at) number += {text[at], ' '};
    }
    if (text.substr(at).starts_with('%')) {
      spelled += "百分之";
      ++at;
    }
    spelled += number;
  }
  return spelled;
}

}  // namespace

bool is_speakable(std::string_view text) {
  return contains(text, [](char32_t code_point) { return u_isalnum(code_point) && !is_silent(code_point); });
}

std::vector<Phrase> split_phrases(std::string_view sentence, Language language) {
  const std::string text = plain(sentence);
  const bool mixed = contains(text, is_han);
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
  for (Phrase& phrase : phrases) {
    if (phrase.language == Language::chinese) phrase.text = with_chinese_numbers(phrase.text);
  }
  return phrases;
}

}  // namespace mien
