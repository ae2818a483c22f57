#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "text/stream/line_builder.h"
#include "text/stream/markup.h"
#include "text/stream/terminal.h"

namespace mien {

// Turns an LLM's output into sentences to speak while it arrives, in bounded memory. docs/streaming.md lists
// what it removes. It works a character at a time, so the lines do not depend on where the chunks are cut.
//
// There is one exception. When a reasoning block ends that was never opened, the lines that have not been
// taken yet are dropped, but earlier ones are gone; `starts_in_reasoning` foresees it.
class StreamFilter {
 public:
  // Without `is_emotion`, no text in brackets is a tag.
  explicit StreamFilter(EmotionTest is_emotion = {}, bool starts_in_reasoning = false);

  // Throws an Error that names the line at a byte that is not UTF-8, once all before it is read.
  void feed(std::string_view chunk);
  // For a stream that has paused: gives up the sentence that is only waiting to see whether an emoji follows.
  void release() { builder_.end_if_certain(); }
  // Throws when the text ends inside a character, once all before it is read.
  void end();
  // The lines that were finished since the last call.
  std::vector<ScriptLine> take() { return builder_.take(); }

 private:
  enum class Mode { text, hidden, code, address, link_target };

  void read_pending(bool complete);
  // These return the number of bytes that they have read, which counts only if `ahead` is not starved.
  std::size_t read_text(Lookahead& ahead);
  std::size_t read_hidden(Lookahead& ahead);
  std::size_t read_code(Lookahead& ahead);
  std::size_t read_address(Lookahead& ahead);
  std::size_t read_link_target(Lookahead& ahead);
  void start_line();
  [[noreturn]] void refuse_character();

  EmotionTest is_emotion_;
  std::string character_;  // its bytes so far
  std::size_t line_ = 1;
  TerminalFilter terminal_;
  std::string pending_;  // waits for what follows it
  MarkupContext context_;
  LineBuilder builder_;

  Mode mode_;
  std::string closing_;  // of the hidden block or the code; empty for any end of reasoning
  bool on_fence_line_ = false;
  int open_parentheses_ = 0;  // of a link's target
  bool saw_block_;
};

// The sentences that a whole text is spoken as, joined.
std::string spoken_text(std::string_view text, const EmotionTest& is_emotion = {});

// Appends a sentence to a text, after a space where one is usual.
void append_sentence(std::string_view sentence, std::string& text);

}  // namespace mien
