#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/language.h"

namespace mien {

struct Phrase {
  std::string text;
  Language language = Language::english;
  bool operator==(const Phrase&) const = default;
};

// False for a text of only punctuation, symbols and emoji.
bool is_speakable(std::string_view text);

// Prepares a sentence for voices that know one language each. Where it has Chinese characters, it is cut
// between those and other letters; numbers are read in the sentence's `language`. Emoji and control
// characters, which eSpeak would read by name or obey as commands, become spaces.
std::vector<Phrase> split_phrases(std::string_view sentence, Language language);

}  // namespace mien
