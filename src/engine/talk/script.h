#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/talk/character.h"
#include "engine/talk/phrases.h"

namespace mien {

// The words of assets/script.toml, which no model writes.
struct ScriptedLines {
  using Lines = Bilingual<std::vector<std::string>>;

  // Read on first use.
  static const ScriptedLines& shipped();

  bool asks_the_name(std::string_view turn) const;
  // True for a reply that claims a name, or calls the user by one that `turn` does not give.
  bool makes_up_a_name(std::string_view reply, std::string_view turn) const;

  Phrases name_questions;
  Phrases name_claims;
  Phrases questions_back;
  Lines introductions;
  Bilingual<std::string> own_name;  // for an LLM
  // By emotion. Each has "neutral".
  std::map<std::string, Lines> last_resorts;
  std::map<std::string, Bilingual<std::string>> instructions;
};

}  // namespace mien
