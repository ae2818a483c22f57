#include "text/sentences.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <optional>
#include <string>

#include "text/characters.h"
#include "text/stream/word_list.h"

// The rules stand on ICU's character classes for sentences (UAX #29) and not on its break iterator, which
// splits "Dr. Lee", misses a lower-case start and reads to the end of an endless sentence.
namespace mien {
namespace {

// Never the last word of a sentence.
constexpr std::string_view kTitles =
    "mr mrs ms mx dr prof rev capt lt sgt col gen gov sen mt st vs cf e.g i.e viz p.s approx";
// The last word of a sentence only when a capital follows.
constexpr std::string_view kAbbreviations =
    "etc inc ltd co corp jr sr al ave rd ft lb lbs oz min dept jan feb apr aug sep sept oct nov dec fig vol "
    "pp "
    "ph.d tsp tbsp";
// After initials, these start a sentence and do not go on with a name.
constexpr std::string_view kOpeners =
    "I You He She It We They The This That These Those There My Your His Her Its Our Their And But So If In "
    "When What Why How However";

int break_class(char32_t code_point) { return u_getIntPropertyValue(code_point, UCHAR_SENTENCE_BREAK); }

bool is_line_break(char32_t code_point) {
  const int kind = break_class(code_point);
  return kind == U_SB_LF || kind == U_SB_CR || kind == U_SB_SEP;
}

bool is_space(char32_t code_point) { return break_class(code_point) == U_SB_SP; }

bool is_stop_or_closer(char32_t code_point) {
  return is_sentence_stop(code_point) || is_closing_mark(code_point);
}

bool is_space_or_emoji(char32_t code_point) { return is_space(code_point) || is_emoji_part(code_point); }

// The end of the text reads as a line break.
char32_t code_point_at(std::string_view text, std::size_t offset) {
  return offset < text.size() ? next_code_point(text, offset) : U'\n';
}

std::size_t skip(std::string_view text, std::size_t offset, bool (*skipped)(char32_t)) {
  for (std::size_t next = offset; next < text.size() && skipped(next_code_point(text, next));) offset = next;
  return offset;
}

// A word that the text ends in does not count, since a stream may yet make "It" into "Italy".
bool starts_with_opener(std::string_view text) {
  const std::size_t end = std::ranges::find_if_not(text, is_ascii_letter) - text.begin();
  return is_one_of(text.substr(0, end), kOpeners) && is_one_of(code_point_at(text, end), U" ,'’");
}

// Whether a single full stop ends a sentence. `after` starts with the next word.
bool full_stop_ends(std::string_view before, std::string_view after) {
  const char32_t next = code_point_at(after, 0);
  if (before.size() <= 2 && before.find_first_not_of("0123456789") == std::string_view::npos) {
    return false;  // a list's number
  }
  std::size_t start = before.size();
  while (start > 0 && (is_ascii_letter(before[start - 1]) || before[start - 1] == '.')) --start;
  UChar32 previous = ' ';
  if (auto at = static_cast<int32_t>(start); at > 0) U8_PREV_OR_FFFD(before.data(), 0, at, previous);
  if (is_in_word(previous) || is_one_of(previous, U"'’")) return true;  // "1st.", "didn't."
  const std::string_view written = before.substr(start);
  const std::string word = folded(written);
  if (is_one_of(word, kTitles)) return false;
  if (word == "no") return !u_isdigit(next);
  const bool initials = word.size() == 1 || (word.size() > 2 && word[word.size() - 2] == '.');
  if (initials && written != "I" && u_isupper(written.back())) {
    return start > 0 && starts_with_opener(after);  // not in "J. K. Rowling", "U.S. Navy" or "B. The second"
  }
  if (initials || is_one_of(word, kAbbreviations)) {
    return !u_islower(next) && !u_isdigit(next);
  }
  return true;
}

// Whether the stops and closing marks from `start` to `end` end a sentence.
bool ends_sentence(std::string_view text, std::size_t start, std::size_t end) {
  const std::string_view marks = text.substr(start, end - start);
  const char32_t stop = code_point_at(text, start);
  const char32_t touching = code_point_at(text, end);
  const std::string_view after = text.substr(skip(text, end, is_space));
  const char32_t next = code_point_at(after, 0);
  if (break_class(next) == U_SB_SCONTINUE && next != '-') return false;  // "etc., and"
  if (stop == U'…' || marks.starts_with("..")) return u_isupper(next) && next != 'I';
  if (stop < 0x80 && touching < 0x80 && !is_space(touching)) {  // "3.5", "a.com/?q", but "Stop!Now"
    return stop != '.' && u_isupper(touching);
  }
  if (stop == U'．') return !u_isdigit(touching);
  if (marks == ".") return full_stop_ends(text.substr(0, start), after);
  const bool quoted = skip(text, start, is_sentence_stop) < end;
  return !(quoted && u_islower(next));  // "Why?" she asked.
}

std::optional<std::size_t> sentence_end(std::string_view text) {
  bool has_word = false;
  for (std::size_t offset = 0; offset < text.size();) {
    if (is_ascii_letter(text[offset]) || text[offset] == ' ') {
      has_word |= text[offset++] != ' ';
      continue;
    }
    const std::size_t start = offset;
    const char32_t code_point = next_code_point(text, offset);
    if (is_line_break(code_point)) return start;
    has_word |= u_isalnum(code_point) != 0;
    if (!has_word || !is_sentence_stop(code_point)) continue;
    offset = skip(text, offset, is_stop_or_closer);
    if (ends_sentence(text, start, offset)) return skip(text, offset, is_space_or_emoji);
  }
  return std::nullopt;
}

// Where to cut a sentence that goes on past `head`.
std::size_t forced_end(std::string_view head) {
  std::size_t comma = 0;
  std::size_t space = 0;
  for (std::size_t offset = 0; offset < head.size();) {
    const char32_t code_point = next_code_point(head, offset);
    if (is_space(code_point)) space = offset;
    const bool pauses = break_class(code_point) == U_SB_SCONTINUE || code_point == ';' || code_point == U'；';
    if (pauses && (code_point >= 0x80 || is_space(code_point_at(head, offset)))) comma = offset;
  }
  if (comma > head.size() / 2) return comma;
  return space > head.size() / 2 ? space : head.size();
}

}  // namespace

bool is_sentence_stop(char32_t code_point) {
  const int kind = break_class(code_point);
  return kind == U_SB_ATERM || kind == U_SB_STERM || code_point == U'…';
}

bool is_closing_mark(char32_t code_point) {
  return code_point == '"' || code_point == '\'' || code_point == '*' ||
         (U_GET_GC_MASK(code_point) & (U_GC_PE_MASK | U_GC_PF_MASK)) != 0;
}

std::string_view take_sentence(std::string_view& text) {
  text.remove_prefix(skip(
      text, 0, [](char32_t code_point) { return u_isUWhiteSpace(code_point) || code_point == U'\uFEFF'; }));
  std::size_t size = std::min(text.size(), kMaxSentenceBytes);
  for (int step = 0; step < 3 && size < text.size() && U8_IS_TRAIL(text[size]); ++step) --size;
  const std::string_view head = text.substr(0, size);
  std::optional<std::size_t> end = sentence_end(head);
  // A stop at the very end of a cut head was judged without what follows it.
  if (size < text.size() && end.value_or(size) == size) end = forced_end(head);
  const std::string_view sentence = head.substr(0, end.value_or(size));
  text.remove_prefix(sentence.size());
  return trimmed(sentence);
}

std::string_view take_passage(std::string_view& text, std::size_t least_bytes) {
  const std::string_view whole = text;
  while (!text.empty() && whole.size() - text.size() < least_bytes) take_sentence(text);
  return whole.substr(0, whole.size() - text.size());
}

std::vector<std::string_view> split_sentences(std::string_view text) {
  std::vector<std::string_view> sentences;
  while (!text.empty()) {
    if (const std::string_view sentence = take_sentence(text); !sentence.empty())
      sentences.push_back(sentence);
  }
  return sentences;
}

}  // namespace mien
