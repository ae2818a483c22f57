#include "corpus/input/detokenize.h"

#include <algorithm>
#include <array>

#include "corpus/input/input.h"
#include "text/unicode.h"

namespace mien {
namespace {

bool is_lower(char byte) { return byte >= 'a' && byte <= 'z'; }
bool is_upper(char byte) { return byte >= 'A' && byte <= 'Z'; }
bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

// What follows the apostrophe in "I'm" or "o'clock".
bool is_contraction(std::string_view token) {
  constexpr std::array<std::string_view, 9> kEndings = {"s", "t", "m", "d", "re", "ve", "ll", "am", "clock"};
  const auto end =
      std::ranges::find_if_not(token, [](char byte) { return is_lower(byte) || is_upper(byte); });
  return std::ranges::count(kEndings, folded({token.begin(), end})) > 0;
}

bool closes(std::string_view token) {
  if (token.starts_with('\'') && is_contraction(token.substr(1))) return true;
  return token == "n't" || token == "”" || token.find_first_not_of(".,!?;:%)]") == std::string_view::npos;
}

bool opens(std::string_view token) { return token == "(" || token == "[" || token == "“" || token == "‘"; }

bool is_address(std::string_view token) {
  constexpr std::array kSigns = {"www.", "@", "/", ".org", ".net", ".edu", ".gov", ".com."};
  return token.ends_with(".com") ||
         std::ranges::any_of(kSigns, [&](const char* sign) { return token.find(sign) != std::string::npos; });
}

// Puts back the space in "right.But", and leaves "U.S.A", "a.m." and "3.5" alone.
void append_with_sentence_gaps(std::string_view token, std::string& out) {
  const auto byte = [&](std::size_t at) { return at < token.size() ? token[at] : ' '; };
  const bool address = is_address(token);
  for (std::size_t at = 0; at < token.size(); ++at) {
    out += token[at];
    if (at == 0 || address || (token[at] != '.' && token[at] != '?' && token[at] != '!')) continue;
    const char next = byte(at + 1);
    const bool word = (is_upper(next) || is_lower(next)) && (is_lower(byte(at + 2)) || byte(at + 2) == '\'');
    if (word || ((next == 'I' || next == 'A' || next == 'O') && !is_upper(token[at - 1]))) out += ' ';
  }
}

}  // namespace

std::string detokenized(std::string_view text) {
  std::string plain;
  for (const std::string_view part : split_at(text, "’")) plain.append(part) += '\'';
  plain.pop_back();
  std::vector<std::string_view> tokens = split_at(plain, " ");
  std::erase(tokens, "");

  std::string out;
  bool attached = true;
  bool in_double_quotes = false;
  bool in_single_quotes = false;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    const std::string_view token = tokens[index];
    const std::string_view next = index + 1 < tokens.size() ? tokens[index + 1] : " ";
    bool left = closes(token);
    bool right = opens(token) || ((token == "$" || token == "£" || token == "¥") && is_digit(next[0]));
    in_single_quotes |= token == "‘";
    if (token == "'" && is_contraction(next)) {
      left = right = true;
    } else if (token == "'") {
      left = in_single_quotes || out.ends_with('s') || next == " ";
      right = in_single_quotes = !left;
    } else if (token == "\"") {
      left = in_double_quotes;
      right = in_double_quotes = !left;
    } else if (token == ":" && !out.empty() && is_digit(out.back()) && is_digit(next[0])) {
      right = true;
    }
    if (!attached && !left) out += ' ';
    append_with_sentence_gaps(token, out);
    attached = right;
  }
  return out;
}

}  // namespace mien
