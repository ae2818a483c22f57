#include "text/stream/latex.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "text/stream/word_list.h"

namespace mien {
namespace {

constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
// Commands, and what is spoken for them. The last two only shape what follows.
constexpr std::array<std::pair<std::string_view, std::string_view>, 15> kCommands{{
    {"times cdot", "×"},
    {"div", "÷"},
    {"pi", "π"},
    {"approx", "≈"},
    {"le leq", "≤"},
    {"ge geq", "≥"},
    {"ne neq", "≠"},
    {"pm", "±"},
    {"sqrt", "√"},
    {"circ degree", "°"},
    {"infty", "∞"},
    {"to rightarrow Rightarrow implies", "→"},
    {"quad qquad dots ldots cdots", " "},
    {"frac dfrac tfrac", ""},
    {"left right boxed text textbf textit mathbf mathbb mathrm displaystyle begin end", ""},
}};
constexpr std::string_view kReadByName =
    "alpha beta gamma delta Delta theta lambda mu sigma phi omega sum int lim sin cos tan log ln";

std::optional<std::string_view> spoken_command(std::string_view name) {
  for (const auto& [names, spoken] : kCommands) {
    if (is_one_of(name, names)) return spoken;
  }
  return std::nullopt;
}

std::string spoken_formula(std::string_view formula) {
  std::string spoken;
  std::vector<bool> is_numerator;  // of each open brace
  std::string_view command;        // just before
  for (std::size_t at = 0; at < formula.size();) {
    const char byte = formula[at++];
    const std::string_view after = std::exchange(command, {});
    if (byte == '\\') {
      command = formula.substr(at, formula.find_first_not_of(kLetters, at) - at);
      at += command.size();
      if (!command.empty()) {
        spoken += spoken_command(command).value_or(' ' + std::string(command) + ' ');
      } else if (at < formula.size() && (formula[at] & 0x80) == 0) {
        spoken += is_one_of(formula[at], U"%$") ? formula[at] : ' ';
        ++at;
      }
    } else if (byte == '{' && is_one_of(after, "begin end")) {
      at = std::min(formula.find('}', at), formula.size() - 1) + 1;
    } else if (byte == '{') {
      is_numerator.push_back(after.ends_with("frac"));
    } else if (byte == '}' && !is_numerator.empty()) {
      if (is_numerator.back()) spoken += '/';
      is_numerator.pop_back();
    } else if (byte != '^' || formula.substr(at, 6).find("\\circ") == std::string_view::npos) {
      spoken += is_one_of(byte, U"_&") ? ' ' : byte;
    }
  }
  return spoken;
}

Token formula_token(Lookahead& ahead, std::size_t begin, std::size_t end, std::size_t size) {
  return {Token::Kind::text, size, spoken_formula(ahead.between(begin, end))};
}

// A formula of several lines loses only its marks here, and its commands one by one.
Token enclosed(Lookahead& ahead, std::string_view closing) {
  const std::size_t end = ahead.find(closing, 2);
  return end > 0 ? formula_token(ahead, 2, end, end + 2) : Token{Token::Kind::text, 2};
}

std::optional<Token> between_dollars(Lookahead& ahead, char32_t previous) {
  if (u_isdigit(previous)) return std::nullopt;
  std::size_t end = 1;
  while (!is_one_of(ahead[end], U"$\n!?") && !ahead.has(". ", end) && (ahead[end] & 0x80) == 0) ++end;
  const std::string_view inside = ahead.between(1, end);
  if (ahead[end] != '$' || inside.ends_with(' ')) return std::nullopt;
  const char32_t after = ahead.code_point(end + 1);
  const bool is_formula = inside.find_first_of("\\^=+") != std::string_view::npos ||
                          (inside.find(' ') == std::string_view::npos && !(after < 0x80 && u_isalpha(after)));
  return is_formula && !u_isdigit(after) ? std::optional(formula_token(ahead, 1, end, end + 1))
                                         : std::nullopt;
}

std::optional<Token> lone_command(Lookahead& ahead, char32_t previous) {
  if ((u_isalpha(previous) && !is_han(previous)) || previous == ':') return std::nullopt;  // a Windows path
  std::size_t end = ahead.skip(1, kLetters);
  const std::string_view name = ahead.between(1, end);
  if (!spoken_command(name) && !is_one_of(name, kReadByName)) return std::nullopt;
  for (int depth = 0; ahead[end] != '\n' && (depth > 0 || is_one_of(ahead[end], U"{}"));) {
    depth += (ahead[end] == '{') - (ahead[end] == '}');
    end += U8_LENGTH(ahead.code_point(end));  // the lookahead's reach may end inside a character
  }
  return formula_token(ahead, 0, end, end);
}

}  // namespace

std::optional<Token> latex_token(Lookahead& ahead, char32_t previous) {
  if (ahead.has("$$")) return enclosed(ahead, "$$");
  if (ahead[0] == '$') return between_dollars(ahead, previous);
  if (ahead[1] == '(') return enclosed(ahead, "\\)");
  if (ahead[1] == '[') return enclosed(ahead, "\\]");
  if (is_one_of(ahead[1], U")],")) return Token{Token::Kind::text, 2};
  return lone_command(ahead, previous);
}

}  // namespace mien
