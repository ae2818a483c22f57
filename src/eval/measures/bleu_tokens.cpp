#include "eval/measures/bleu_tokens.h"

#include <unicode/locid.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <utility>

#include "text/unicode.h"

// Scores are comparable with published ones only if every quirk of these rules is kept.
namespace mien {
namespace {

bool is_space(char32_t code_point) { return u_isspace(code_point); }  // the same set as Python's
bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
bool is_stop_or_comma(char byte) { return byte == '.' || byte == ','; }

bool is_ascii_mark(char32_t code_point) {
  return std::u32string_view(U"!\"#$%&()*+/:;<=>?@[\\]^_`{|}~").find(code_point) != std::u32string_view::npos;
}

// Not is_han(): by an accident of escapes, sacreBLEU takes in curly quotes and arrows, and leaves out the
// ideographs beyond U+FFFF.
bool stands_alone_in_zh(char32_t code_point) {
  static constexpr std::array<std::pair<char32_t, char32_t>, 13> kRanges{{{0x2001, 0x2A6D},
                                                                          {0x2E80, 0x2FDF},
                                                                          {0x2FF0, 0x303F},
                                                                          {0x3100, 0x312F},
                                                                          {0x31A0, 0x31EF},
                                                                          {0x3200, 0x4DB5},
                                                                          {0x4E00, 0x9FBB},
                                                                          {0xF900, 0xFA2D},
                                                                          {0xFA30, 0xFA6A},
                                                                          {0xFA70, 0xFAD9},
                                                                          {0xFE10, 0xFE1F},
                                                                          {0xFE30, 0xFE4F},
                                                                          {0xFF00, 0xFFEF}}};
  return std::ranges::any_of(
      kRanges, [&](const auto& range) { return code_point >= range.first && code_point <= range.second; });
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t found = 0; (found = text.find(from)) != std::string_view::npos;) {
    result.append(text.substr(0, found)).append(to);
    text.remove_prefix(found + from.size());
  }
  return result.append(text);
}

std::string without_mteval_markup(std::string text) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kMarkup{
      {{"<skipped>", ""}, {"-\n", ""}, {"&quot;", "\""}, {"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"}}};
  for (const auto& [from, to] : kMarkup) text = replaced(text, from, to);
  return text;
}

// With plain spaces for all white space, and around each character that is always a token.
std::string space_characters(std::string_view text, BleuTokenizer tokenizer) {
  std::string spaced;
  for (std::size_t end = 0; end < text.size();) {
    const std::size_t start = end;
    const char32_t code_point = next_code_point(text, end);
    const bool alone =
        is_ascii_mark(code_point) || (tokenizer == BleuTokenizer::zh && stands_alone_in_zh(code_point));
    if (alone) spaced += ' ';
    spaced += is_space(code_point) ? " " : text.substr(start, end - start);
    if (alone) spaced += ' ';
  }
  return spaced;
}

// Puts spaces around the first or second byte of each pair that matches. Pairs do not overlap.
std::string space_pairs(std::string_view text, int spaced_byte, bool (*matches)(char first, char second)) {
  std::string spaced;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (at + 1 == text.size() || !matches(text[at], text[at + 1])) {
      spaced += text[at];
      continue;
    }
    spaced += spaced_byte == 0 ? std::string{' ', text[at], ' ', text[at + 1]}
                               : std::string{text[at], ' ', text[at + 1], ' '};
    ++at;
  }
  return spaced;
}

}  // namespace

std::vector<std::string> bleu_tokens(std::string_view text, BleuTokenizer tokenizer, bool lower_case) {
  std::string line;
  if (lower_case) {
    icu::UnicodeString::fromUTF8(trimmed(text)).toLower(icu::Locale::getRoot()).toUTF8String(line);
  } else {
    line = trimmed(text);
  }
  if (tokenizer == BleuTokenizer::mteval_13a) line = ' ' + without_mteval_markup(line) + ' ';
  line = space_characters(line, tokenizer);
  line = space_pairs(line, 1,
                     [](char first, char second) { return !is_digit(first) && is_stop_or_comma(second); });
  line = space_pairs(line, 0,
                     [](char first, char second) { return is_stop_or_comma(first) && !is_digit(second); });
  line = space_pairs(line, 1, [](char first, char second) { return is_digit(first) && second == '-'; });

  std::vector<std::string> tokens;
  for (std::size_t start = 0, end = 0; (start = line.find_first_not_of(' ', end)) != std::string::npos;) {
    end = line.find(' ', start);
    tokens.push_back(line.substr(start, end - start));
  }
  return tokens;
}

}  // namespace mien
