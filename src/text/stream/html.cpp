#include "text/stream/html.h"

#include <array>
#include <utility>

#include "base/numbers.h"
#include "text/characters.h"
#include "text/stream/word_list.h"

namespace mien {
namespace {

using Kind = Token::Kind;

constexpr std::array<std::pair<std::string_view, std::string_view>, 14> kEntities{{
    {"&amp;", "&"},
    {"&lt;", "<"},
    {"&gt;", ">"},
    {"&quot;", "\""},
    {"&apos;", "'"},
    {"&lsquo;", "‘"},
    {"&rsquo;", "’"},
    {"&ldquo;", "“"},
    {"&rdquo;", "”"},
    {"&ndash;", "–"},
    {"&mdash;", "—"},
    {"&hellip;", "…"},
    {"&deg;", "°"},
    {"&nbsp;", " "},
}};
constexpr std::string_view kUnspokenElements = "pre script style think tool_call reflection";
constexpr std::string_view kInlineElements =
    "a b i u s em strong span code kbd mark small sub sup del ins font img answer response output "
    "end_of_turn eos";
constexpr std::string_view kBlockElements =
    "p br hr div li ul ol h1 h2 h3 h4 h5 h6 table tr td th blockquote details summary";

}  // namespace

std::optional<Token> entity_token(Lookahead& ahead) {
  for (const auto& [written, spoken] : kEntities) {
    if (ahead.has(written)) return Token{Kind::text, written.size(), spoken};
  }
  if (!ahead.has("&#")) return std::nullopt;
  const bool hex = ahead.has("x", 2);
  const std::size_t begin = hex ? 3 : 2;
  const std::size_t end = ahead.skip(begin, hex ? "0123456789abcdefABCDEF" : "0123456789");
  const std::optional<int> code_point = whole_text_as<int>(ahead.between(begin, end), hex ? 16 : 10);
  if (!code_point || *code_point > UCHAR_MAX_VALUE || ahead[end] != ';') return std::nullopt;
  Token token{is_emoji(*code_point) ? Kind::emoji : Kind::text, end + 1};
  if (u_isprint(*code_point)) append_code_point(*code_point, token.text);
  return token;
}

bool is_html_element(std::string_view name) {
  return is_one_of(name, kBlockElements) || is_one_of(name, kInlineElements) ||
         is_one_of(name, kUnspokenElements);
}

std::optional<Token> element_token(Lookahead& ahead, const std::string& name, std::size_t name_end) {
  const std::size_t end = ahead.find(">", name_end);
  if (end == 0) return std::nullopt;
  const std::string_view attributes = trimmed(ahead.between(name_end, end));
  // "a <b and c> d" is arithmetic.
  if (!attributes.empty() && attributes != "/" && attributes.find('=') == std::string_view::npos) {
    return std::nullopt;
  }
  const bool opens = ahead[1] != '/' && !attributes.ends_with('/');
  if (opens && is_one_of(name, kUnspokenElements)) return Token{Kind::hidden, end + 1, "</" + name + '>'};
  return Token{is_one_of(name, kBlockElements) ? Kind::line_break : Kind::text, end + 1};
}

}  // namespace mien
