#pragma once

#include <map>
#include <string>
#include <vector>

#include "text/language.h"

namespace mien {

// Something in each language. Languages other than Chinese get the English one.
template <class Value>
struct Bilingual {
  Value english;
  Value chinese;

  const Value& operator[](Language language) const {
    return language == Language::chinese ? chinese : english;
  }
};

// Who is talking. docs/chat.md describes the file.
struct Character {
  // A number for each of some emotions, by their names in the `ekman` set.
  using Weights = std::map<std::string, float>;

  // A built-in character or a file. What a file leaves out is as in the built-in "mien".
  static Character load(const std::string& name_or_path = "mien");
  // Fills in those that the user has left empty.
  void lend(std::string& rig_name, std::string& voice_name, std::string& chinese_voice_name) const;

  Bilingual<std::string> name;
  Bilingual<std::string> system_prompt;  // for an LLM
  Bilingual<std::string> help;           // the fixed reply to a message about suicide or self-harm
  Bilingual<std::string> voice;          // empty for the default
  std::string rig;                       // empty for the default
  bool tact = true;
  Weights temperament;                     // multiplies each emotion's probability
  std::map<std::string, Weights> answers;  // by the emotion heard; when not empty, replaces the predictor
};

// The text with each "{name}" filled in.
std::string with_name(std::string text, const std::string& name);

}  // namespace mien
