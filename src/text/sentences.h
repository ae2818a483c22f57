#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace mien {

// A longer sentence is cut at a comma, or else at a space, so that no step has to hold an endless one.
constexpr std::size_t kMaxSentenceBytes = 400;

// A mark that can end a sentence, in any script, and one that can follow it there, such as a closing quote.
bool is_sentence_stop(char32_t code_point);
bool is_closing_mark(char32_t code_point);

// Removes the first sentence from `text` and returns it, trimmed. Empty only when nothing but spaces was
// left. A sentence ends at a line break, or at a stop in any script together with the quotes and emoji that
// follow it. "Dr. Lee", "8.3%", "example.com" and "Well... maybe" do not end one, and the next may start in
// lower case.
std::string_view take_sentence(std::string_view& text);

// The same for as many whole sentences as make up `least_bytes`, or all that there are, untrimmed.
std::string_view take_passage(std::string_view& text, std::size_t least_bytes);

// Every sentence, in time proportional to the text's length. The views point into `text`.
std::vector<std::string_view> split_sentences(std::string_view text);

}  // namespace mien
