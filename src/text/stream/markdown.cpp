#include "text/stream/markdown.h"

#include "base/numbers.h"
#include "text/characters.h"
#include "text/stream/word_list.h"

namespace mien {
namespace {

using Kind = Token::Kind;
using Found = std::optional<Token>;

// A number counts as a list's only in its turn, so "42. That is the answer." loses nothing.
Found list_number(Lookahead& ahead, int highest_so_far) {
  const std::size_t digits = ahead.skip(0, "0123456789");
  if (digits == 0 || digits > 3) return std::nullopt;
  const char32_t mark = ahead.code_point(digits);
  const std::string_view number = ahead.between(0, digits);
  if (!is_one_of(mark, U".)、）") || whole_text_as<int>(number) > highest_so_far + 1) return std::nullopt;
  const std::size_t end = digits + U8_LENGTH(mark);
  if (ahead[end] != ' ' && !is_han(ahead.code_point(end))) return std::nullopt;
  return Token{Kind::list_number, end, number};
}

// Whether the next line is a table's rule, as in a table without outer bars.
bool heads_table(Lookahead& ahead) {
  std::size_t begin = 0;
  while (ahead[begin++] != '\n') continue;
  const std::size_t end = ahead.skip(begin, "-:| ");
  return ahead[end] == '\n' && ahead.between(begin, end).find("--") != std::string_view::npos;
}

Token code(Lookahead& ahead, char32_t previous) {
  const std::size_t run = ahead.skip(0, "`");
  if (run >= 3) return {Kind::fence, run, "`"};
  const std::size_t end = ahead.find(run == 1 ? "`" : "``", run);
  if (end == 0) return {Kind::text, run, is_in_word(previous) ? "'" : ""};  // don`t
  return {Kind::text, end + run, ahead.between(run, end)};
}

}  // namespace

Found markdown_block_token(Lookahead& ahead, const MarkupContext& context) {
  const char32_t first = ahead.code_point(0);
  if (u_isUWhiteSpace(first) || is_one_of(first, U"•·◦▪")) {
    return Token{Kind::block_mark, static_cast<std::size_t>(U8_LENGTH(first))};
  }
  if (const std::size_t end = first == '[' ? ahead.find("]", 1) : 0; end > 0 && ahead.has("]: http", end)) {
    return Token{Kind::hidden, end, "\n"};  // a link's definition
  }
  if (first == '|') return Token{Kind::cell, 1};
  if (ahead.has("~~~")) return Token{Kind::fence, ahead.skip(0, "~"), "~"};
  if (ahead.has("[ ] ") || ahead.has("[x] ")) return Token{Kind::block_mark, 4};
  if (is_one_of(first, U"#>-*+")) {
    const std::size_t end = first == '#' || first == '>' ? ahead.skip(0, "#>") : 1;
    const bool quotes = first == '>' && (u_isalpha(ahead.code_point(end)) || is_one_of(ahead[end], U"[*\""));
    if (ahead[end] == ' ' || quotes || (end > 1 && first == '#')) return Token{Kind::block_mark, end};
  }
  return list_number(ahead, context.list_number);
}

Found markdown_inline_token(Lookahead& ahead, const MarkupContext& context) {
  switch (ahead[0]) {
    case '`':
      return code(ahead, context.previous);
    case '|':
      if (!context.in_table && !context.below_table_row && !heads_table(ahead)) return std::nullopt;
      return Token{Kind::cell, 1};
    case '#': {  // those that close a heading
      const std::size_t run = ahead.skip(0, "#");
      return run > 1 && ahead[ahead.skip(run, " ")] == '\n' ? Found(Token{Kind::text, run}) : std::nullopt;
    }
    case 'h':
    case 'w':
      return is_in_word(context.previous) ? std::nullopt : address_token(ahead, 0);
    case '!': {
      const std::size_t end = ahead.has("![") ? ahead.find("]", 2) : 0;
      const bool image = end > 0 && !u_isalnum(context.previous) && is_link_end(ahead, end);
      return image ? Found(Token{Kind::link_target, end + 2}) : std::nullopt;
    }
    case ']':
      return is_link_end(ahead, 0) ? Found(Token{Kind::link_target, 2}) : std::nullopt;
    default:
      return std::nullopt;
  }
}

Found address_token(Lookahead& ahead, std::size_t at) {
  std::size_t begin = at + (ahead.has("http://", at) ? 7 : ahead.has("https://", at) ? 8 : 0);
  const auto in_host = [&](std::size_t index) { return is_ascii_alnum(ahead[index]); };
  if (ahead.has("www.", begin) && in_host(begin + 4)) begin += 4;
  if (begin == at) return std::nullopt;
  std::size_t end = begin;
  while (in_host(end) || (is_one_of(ahead[end], U".-") && in_host(end + 1))) ++end;
  return Token{Kind::address, end, ahead.between(begin, end)};
}

bool is_link_end(Lookahead& ahead, std::size_t at) {
  if (!ahead.has("](", at)) return false;
  for (at += 2; !is_one_of(ahead[at], U" )\n"); ++at) {
    if (is_one_of(ahead[at], U"./#:")) return true;
  }
  return ahead.between(at - 4, at) == "link" || ahead.between(at - 4, at) == "(url";
}

}  // namespace mien
