#include "text/stream/line_builder.h"

#include <unicode/uchar.h>

#include <utility>

#include "text/characters.h"
#include "text/sentences.h"
#include "text/stream/gestures.h"
#include "text/stream/word_list.h"

namespace mien {
namespace {

constexpr std::u32string_view kCommas = U",;:，；：、";

}  // namespace

void LineBuilder::Cue::merge(Cue other) {
  if (direction.empty()) direction = std::move(other.direction);
  if (other.source <= source) return;
  source = other.source;
  emotion = std::move(other.emotion);
}

void LineBuilder::add(std::string_view text) {
  for (std::size_t offset = 0; offset < text.size();) add(next_code_point(text, offset));
}

void LineBuilder::add(char32_t code_point) {
  if (u_isUWhiteSpace(code_point)) {
    space_ = !text_.empty();
    return;
  }
  const bool is_comma = is_one_of(code_point, kCommas);
  const bool trails = is_comma || is_sentence_stop(code_point) || is_closing_mark(code_point);
  const bool opens = space_ && is_one_of(code_point, U"\"'");
  const bool gap = std::exchange(gap_, false);
  if (std::exchange(released_, false) && trails && !is_one_of(code_point, U"\"'.")) {
    released_ = true;
    return;
  }
  // "Well, *sighs*, yes" and "[joy]: Yes"
  if (gap && is_comma && (words_ == 0 || is_one_of(last_, kCommas) || !later_cue_.empty())) return;
  if (gap && ((trails && !opens) || words_ == 0)) space_ = false;  // "We won 🎉!"

  // People let an emoji or a stage direction do for a stop: "We won the final 🎉 Come along".
  const bool fresh_start =
      (u_isupper(code_point) && (code_point != 'I' || words_ >= 3)) || is_han(code_point);
  const bool parted = gap && space_ && fresh_start && (stopped_ || u_isalnum(last_)) &&
                      (words_ > 1 || !is_one_of(last_word(), "i we 我"));
  if (parted || (!later_cue_.empty() && (!trails || opens))) finish_sentence();

  if (std::exchange(comma_, false) && words_ > 0) {
    if (!u_ispunct(last_) || last_ == '%' || last_ == ')') text_ += is_han(last_) ? "，" : ",";
    space_ = !is_han(last_);
  }
  // After initials it takes a whole word to tell: "U.S. It is".
  const bool may_end =
      stopped_ ? space_ || !trails || is_comma : space_ && text_.find(". ") != std::string::npos;
  append(code_point);
  if (may_end || text_.size() > kMaxSentenceBytes) cut();
}

void LineBuilder::append(char32_t code_point) {
  const bool spaced = std::exchange(space_, false);
  if (spaced) text_ += ' ';
  append_code_point(code_point, text_);
  if (u_isalnum(code_point) && (spaced || is_han(code_point) || !u_isalnum(last_))) ++words_;
  stopped_ =
      words_ > 0 && (is_sentence_stop(code_point) || (stopped_ && !spaced && is_closing_mark(code_point)));
  last_ = code_point;
}

void LineBuilder::cut() {
  std::string_view rest = text_;
  const std::string_view sentence = take_sentence(rest);
  if (trimmed(rest).empty()) return;
  emit(sentence);
  const std::string kept(trimmed(rest));
  text_.clear();
  last_ = words_ = 0;
  for (std::size_t offset = 0; offset < kept.size();) {
    const char32_t code_point = next_code_point(kept, offset);
    space_ |= code_point == ' ';
    if (code_point != ' ') append(code_point);
  }
}

void LineBuilder::emit(std::string_view sentence) {
  if (any_code_point(sentence, u_isalnum)) {
    Cue cue = std::exchange(cue_, {});
    lines_.push_back({std::string(sentence), std::move(cue.emotion), std::move(cue.direction)});
    spoke_ = true;
  }
  cue_.merge(std::exchange(later_cue_, {}));
}

void LineBuilder::finish_sentence() {
  emit(text_);
  text_.clear();
  last_ = words_ = 0;
  stopped_ = space_ = comma_ = gap_ = released_ = false;
}

void LineBuilder::end_line() {
  if (later_cue_.source > cue_.source || later_cue_.emotion.empty() || later_cue_.emotion == cue_.emotion) {
    cue_.merge(std::exchange(later_cue_, {}));
  }
  finish_sentence();
}

void LineBuilder::end_text() {
  end_line();
  const bool lone_emoji = !spoke_ && cue_.source == Cue::Source::emoji && cue_.direction.empty();
  if (!cue_.empty() && !lone_emoji) lines_.push_back({"", cue_.emotion, cue_.direction});
  cue_ = {};
}

void LineBuilder::end_if_certain() {
  if (!stopped_) return;
  for (const char* next : {"a", "A", "1"}) {
    const std::string longer = text_ + (space_ ? " " : "") + next;
    std::string_view rest = longer;
    if (later_cue_.empty() && take_sentence(rest) != text_) return;
  }
  finish_sentence();
  released_ = true;
}

void LineBuilder::add_cue(Cue cue) {
  const bool late = cue.source == Cue::Source::emoji ? !later_cue_.empty() : stopped_;
  (late ? later_cue_ : cue_).merge(std::move(cue));
  gap_ = true;
}

void LineBuilder::tag(std::string_view emotion) {
  // "[joy] I won, [sad] but you lost."
  if (!stopped_ && cue_.source == Cue::Source::tag && cue_.emotion != emotion && words_ > 0)
    finish_sentence();
  add_cue({Cue::Source::tag, std::string(emotion)});
}

void LineBuilder::direction(std::string_view text) {
  std::string emotion = emotion_of_direction(text);
  add_cue(emotion.empty() ? Cue{.direction = std::string(text)}
                          : Cue{Cue::Source::direction, std::move(emotion)});
}

void LineBuilder::emoji(std::string_view emoji) {
  if (std::string emotion = emotion_of_emoji(emoji); !emotion.empty()) {
    add_cue({Cue::Source::emoji, std::move(emotion)});
  }
  gap_ = true;
}

std::string LineBuilder::last_word() const {
  std::string word;
  if (is_han(last_)) {
    append_code_point(last_, word);
  } else if (u_isalnum(last_)) {
    word = folded(std::string_view(text_).substr(text_.rfind(' ') + 1));
  }
  return word;
}

std::vector<ScriptLine> LineBuilder::take() { return std::exchange(lines_, {}); }

}  // namespace mien
