#include "text/stream/markup.h"

#include <unicode/uchar.h>

#include <array>
#include <optional>
#include <string>
#include <utility>

#include "text/characters.h"
#include "text/stream/gestures.h"
#include "text/stream/html.h"
#include "text/stream/latex.h"
#include "text/stream/markdown.h"
#include "text/stream/word_list.h"

namespace mien {
namespace {

using Kind = Token::Kind;
using Found = std::optional<Token>;
using Pair = std::pair<std::string_view, std::string_view>;

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kOllamaEnd = "...done thinking.";

// Opening and closing marks.
constexpr std::array<Pair, 13> kReasoning{{
    {"<think>", "</think>"},
    {"<thinking>", "</thinking>"},
    {"<thought>", "</thought>"},
    {"<reasoning>", "</reasoning>"},
    {"<scratchpad>", "</scratchpad>"},
    {"<analysis>", "</analysis>"},
    {"<seed:think>", "</seed:think>"},
    {"[think]", "[/think]"},
    {"◁think▷", "◁/think▷"},
    {"<|begin_of_thought|>", "<|end_of_thought|>"},
    {"<|start_thinking|>", "<|end_thinking|>"},
    {"<|channel>thought", "<channel|>"},
    {"<|channel|>analysis", "<|channel|>final"},
}};
// Marks of chat templates, and struck-out text's.
constexpr std::array<std::string_view, 5> kDropped{"<|start|>assistant", "<|channel|>final",
                                                   "<|im_start|>assistant", "[end of text]", "~~"};

bool is_blank(char32_t code_point) { return u_isUWhiteSpace(code_point); }

// "≧▽≦" and "😄", in brackets.
bool is_face(std::string_view text) {
  bool has_feature = false;
  for (std::size_t offset = 0; offset < text.size();) {
    const char32_t code_point = next_code_point(text, offset);
    if (is_han(code_point) || (code_point < 0x80 && u_isalnum(code_point))) return false;
    has_feature |=
        is_emoji(code_point) || (text.size() > 2 && is_one_of(code_point, U"^_▽□∀Д・･´｀◕‿•≧╥﹏◡ツ"));
  }
  return has_feature;
}

class Reader {
 public:
  Reader(Lookahead& ahead, const MarkupContext& context, const LineBuilder& sentence,
         const EmotionTest& is_emotion)
      : ahead_(ahead), context_(context), sentence_(sentence), is_emotion_(is_emotion) {}

  Token next() {
    const char32_t first = ahead_.code_point(0);
    if (first == '\n') return {Kind::line_break, 1};
    const std::string_view character = ahead_.between(0, U8_LENGTH(first));
    if (is_emoji(first)) return {Kind::emoji, character.size(), character};
    Found found = context_.line_start ? line_start(first) : std::nullopt;
    if (!found && is_one_of(first, U"<[&~◁")) found = listed();
    // The first letter of a sentence ends the one before, and must not wait to become "T_T".
    const bool may_be_face = is_one_of(first, sentence_.at_sentence_start() ? U":;=<>^" : U":;=<>^TQ");
    if (!found && may_be_face && is_blank(context_.previous)) found = emoticon();
    if (!found) found = within_line(first);
    return found.value_or(Token{Kind::text, character.size(), character});
  }

 private:
  Found line_start(char32_t first) {
    if (first == 'T' && ahead_.has("thinking...") && ahead_[ahead_.skip(11, " ")] == '\n')
      return Token{Kind::hidden, 11, kOllamaEnd};
    if (first == '.' && ahead_.has(kOllamaEnd)) return Token{Kind::reasoning_end, kOllamaEnd.size()};
    return markdown_block_token(ahead_, context_);
  }

  Found listed() {
    for (const std::string_view mark : kDropped) {
      if (ahead_.has(mark)) return Token{Kind::text, mark.size()};
    }
    for (const auto& [opening, closing] : kReasoning) {
      if (ahead_.has(opening)) return Token{Kind::hidden, opening.size(), closing};
      if (ahead_.has(closing)) return Token{Kind::reasoning_end, closing.size()};
    }
    if (ahead_.has("<!--")) return Token{Kind::hidden, 4, "-->"};
    return ahead_[0] == '&' ? entity_token(ahead_) : std::nullopt;
  }

  // ":)" and ":smile:".
  Found emoticon() {
    if (ahead_[0] == ':') {
      const std::size_t end = ahead_.skip(1, "abcdefghijklmnopqrstuvwxyz_");
      if (end > 3 && ahead_[end] == ':') return Token{Kind::direction, end + 1, ahead_.between(1, end)};
    }
    const std::size_t end = ahead_.skip(1, ":-'()DPOo3/^_TAQ");
    const bool apart =
        is_blank(ahead_.code_point(end)) || (is_one_of(ahead_[end], U".,!") && ahead_[end - 1] != '3');
    const std::string_view face = ahead_.between(0, end);
    if (end < 2 || !apart || ahead_.starved() || emotion_of_emoji(face).empty()) return std::nullopt;
    if (face == "<3" && sentence_.last_word().size() == 1) return std::nullopt;  // "if x <3 then"
    return Token{Kind::emoji, end, face};
  }

  Found within_line(char32_t first) {
    switch (first) {
      case '*':
      case '_':
        return stars(static_cast<char>(first));
      case '<':
        return element();
      case '$':
        return latex_token(ahead_, context_.previous);
      case '\\':
        if (is_one_of(ahead_[1], U"*_`#$%&<>|~.!-+")) return Token{Kind::text, 2, ahead_.between(1, 2)};
        return latex_token(ahead_, context_.previous);
      case '[':
        return ahead_.has("[[") ? tag(2, "]]") : brackets(1, "]");
      case '{':
        return tag(1, "}");
      case '(':
        return brackets(1, ")");
      case U'（':
        return brackets(3, "）");
      case U'［':
        return brackets(3, "］");
      case U'〔':
        return brackets(3, "〕");
      case U'【':
        return brackets(3, "】");
      default:
        return markdown_inline_token(ahead_, context_);
    }
  }

  bool is_direction(std::size_t begin, std::size_t end, std::size_t next, bool starred) {
    const std::string word_before = sentence_.last_word();
    const Aside aside{
        trimmed(ahead_.between(begin, end)), starred,     ahead_[0] == '(' || ahead_.has("（"),
        sentence_.at_sentence_start(),       word_before, ahead_.code_point(ahead_.skip(next, " ")),
        is_blank(ahead_.code_point(next))};
    return !ahead_.starved() && is_stage_direction(aside);
  }

  Found stars(char mark) {
    const std::string_view marks = mark == '*' ? "*" : "_";
    const std::size_t run = ahead_.skip(0, marks);
    const char32_t before = context_.previous;
    const char32_t after = ahead_.code_point(run);
    Token literal{Kind::text, run, ahead_.between(0, run)};
    const bool inside = (is_in_word(before) || before == ')') && (is_in_word(after) || after == '(');
    if (context_.emphasis == mark && !is_blank(before) && !inside) return Token{Kind::emphasis_end, run};
    const std::string word_before = sentence_.last_word();
    const bool after_number = !word_before.empty() && u_isdigit(word_before.back());
    if (inside || (run == 1 && after_number && (u_isdigit(before) || u_isdigit(after)))) {
      return literal;  // snake_case, 3*4, 3 *4
    }
    // Bold is held to the rules of brackets.
    if (run == 2 && u_islower(after) && sentence_.at_sentence_start()) {
      const std::size_t end = ahead_.find(literal.text, 2);
      if (end > 0 && is_direction(2, end, end + 2, false))
        return Token{Kind::direction, end + 2, ahead_.between(2, end)};
    }
    if (run > 1) return is_blank(before) && after == ' ' && run == 2 ? literal : Token{Kind::text, run};
    if (is_blank(after)) return is_blank(before) ? literal : Token{Kind::text, 1};

    std::size_t end = ahead_.find(marks, 1);
    while (end > 0 && (ahead_[end - 1] == ' ' || ahead_[end + 1] == mark || ahead_[end - 1] == mark)) {
      end = ahead_.find(marks, end + 1);
    }
    if (end == 0) return u_isalpha(after) && !u_isdigit(before) ? Token{Kind::text, 1} : literal;
    if (is_direction(1, end, end + 1, true)) return Token{Kind::direction, end + 1, ahead_.between(1, end)};
    return Token{Kind::emphasis, 1, marks};
  }

  Found element() {
    if (ahead_.has("<|") || ahead_.has("<｜")) {  // a chat template's token
      const std::size_t end = ahead_.find(">", 2);
      return end > 0 ? Found(Token{Kind::text, end + 1}) : std::nullopt;
    }
    if (ahead_.has("<http")) return address_token(ahead_, 1);
    if (ahead_.has("<emotion>")) {
      if (Found found = tag(9, "</emotion>")) return found;
    }
    const std::size_t begin = ahead_[1] == '/' ? 2 : 1;
    std::size_t name_end = begin;
    while (is_ascii_alnum(ahead_[name_end]) || ahead_[name_end] == '_') ++name_end;
    const std::string name = folded(ahead_.between(begin, name_end));
    if (!is_html_element(name)) {
      if (begin == 2 || name == "emotion" ||
          (sentence_.at_sentence_start() && u_isalpha(ahead_.code_point(1)))) {
        if (Found found = tag(1, ">")) return found;
      }
      const bool sound = ahead_[name_end] == '>' && !is_in_word(context_.previous) &&
                         is_direction(1, name_end, name_end + 1, false);  // <sigh>
      return sound ? Found(Token{Kind::direction, name_end + 1, name}) : std::nullopt;
    }
    return element_token(ahead_, name, name_end);
  }

  // A closing one, such as [/joy], is dropped.
  Found tag(std::size_t begin, std::string_view closing) {
    const std::size_t end = ahead_.find(closing, begin);
    if (end == 0 || ahead_.starved() || introduces_name(sentence_.last_word())) return std::nullopt;
    const std::string_view emotion = tagged_emotion(trimmed(ahead_.between(begin, end)), is_emotion_);
    if (emotion.empty()) return std::nullopt;
    const std::size_t size = end + closing.size();
    return ahead_[begin] == '/' ? Token{Kind::text, size} : Token{Kind::tag, size, emotion};
  }

  // The mark of a footnote or source: [^1], 【4:0†source】, or [1] after a stop.
  bool is_citation(std::string_view name) {
    const bool numbered =
        !name.empty() && name.size() < 3 && name.find_first_not_of(kDigits) == std::string_view::npos;
    const bool follows = is_one_of(context_.previous, U".。]") && sentence_.at_sentence_start();
    return name.starts_with('^') || name.find("†") != std::string_view::npos || (numbered && follows);
  }

  Found brackets(std::size_t begin, std::string_view closing) {
    const std::size_t end = ahead_.find(closing, begin);
    if (end == 0) return std::nullopt;
    const std::size_t next = end + closing.size();
    if (closing == "]" && is_link_end(ahead_, end)) return Token{Kind::text, 1};
    const std::string_view name = trimmed(ahead_.between(begin, end));
    const bool round = closing == ")" || closing == "）";
    if (is_face(name)) return Token{Kind::emoji, next, name};
    if (!round && is_citation(name)) return Token{Kind::text, next};
    if (closing == ")" && is_in_word(context_.previous)) return std::nullopt;  // f(joy)
    if (Found found = !round || sentence_.at_sentence_start() ? tag(begin, closing) : std::nullopt)
      return found;
    if (is_direction(begin, end, next, false)) return Token{Kind::direction, next, name};
    if (closing != "]" || is_in_word(context_.previous) || context_.previous == ']') return std::nullopt;
    if (context_.line_start && name.starts_with('!'))
      return Token{Kind::text, next, name.substr(1)};  // [!NOTE]
    const std::size_t number_end =
        ahead_[next] == '[' ? ahead_.skip(next + 1, kDigits) : 0;  // [the guide][1]
    return number_end > 0 && ahead_[number_end] == ']' ? Found(Token{Kind::text, number_end + 1, name})
                                                       : std::nullopt;
  }

  Lookahead& ahead_;
  const MarkupContext& context_;
  const LineBuilder& sentence_;
  const EmotionTest& is_emotion_;
};

}  // namespace

Token next_token(Lookahead& ahead, const MarkupContext& context, const LineBuilder& sentence,
                 const EmotionTest& is_emotion) {
  return Reader(ahead, context, sentence, is_emotion).next();
}

std::size_t reasoning_end(Lookahead& ahead) {
  for (const auto& [opening, closing] : kReasoning) {
    if (ahead.has(closing)) return closing.size();
  }
  return ahead.has(kOllamaEnd) ? kOllamaEnd.size() : 0;
}

}  // namespace mien
