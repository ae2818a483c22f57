#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace mien {

// What a column or JSON key holds.
enum class Role : std::uint8_t {
  none,
  text,
  label,
  intensity,
  id,
  dialogue,  // the id that the rows of one dialogue share
  position,  // of a turn in its dialogue
  speaker,
  act,
  topic,
  split,
  post,
  response,
  post_label,
  response_label,
  turns,  // a whole dialogue
  count
};

// A name folded, and without the spaces and marks that people vary: "Dialogue_ID " gives "dialogueid".
std::string name_key(std::string_view name);

// How surely a name_key() stands for the role: 1 is the surest, and 0 means that it does not.
int rank_as(Role role, std::string_view key);
bool has_role(std::string_view key);

// True for the emotions of the built-in label sets and their synonyms.
bool is_emotion_name(std::string_view name);

// "train", "validation" or "test" for their usual names; otherwise empty.
std::string_view split_named(std::string_view name);

}  // namespace mien
