#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace mien {

// Removes what is meant for a terminal: escape sequences (ECMA-48), control characters and spinners. It also
// undoes the word wrap that Ollama writes even into a pipe: "exam", back 4, erase, new line, "example".
class TerminalFilter {
 public:
  // The character to keep, if any. Every kind of line break becomes '\n', and a tab a space.
  std::optional<char32_t> pass(char32_t code_point);

 private:
  enum class State { text, escape, sequence, string };

  // False when the character cannot be part of the escape, which it then ends.
  bool continue_escape(char32_t code_point);
  void end_sequence(char32_t command);
  std::optional<char32_t> pass_text(char32_t code_point);

  State state_ = State::text;
  std::size_t number_ = 0;      // the sequence's parameter
  std::size_t moved_back_ = 0;  // columns, since the last character
  bool coloured_ = false;       // since the last character; grep ends its colours with an erase too
  bool after_return_ = false;
  bool wrapping_ = false;    // the next line break is only the terminal's
  std::u32string word_;      // the last characters, since a space or a wide character
  std::u32string repeated_;  // what the wrap will print again, last first
};

}  // namespace mien
