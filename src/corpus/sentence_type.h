#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "text/words.h"

namespace mien {

// LifeDialog's four sentence types, told from end marks and the cues in assets/sentence-types.toml.
// One tagger serves one thread.
class SentenceTyper {
 public:
  SentenceTyper();

  // "interrogative", "imperative", "exclamatory" or "declarative". A text of several sentences takes the
  // first of these that any of them has.
  std::string_view type_of(std::string_view text);

 private:
  using Words = std::span<const std::string_view>;
  using Phrases = std::vector<std::vector<std::string>>;
  struct Cues {
    Phrases starts, ends, holds, unless;
  };
  bool shows(const Cues& cues, Words clause) const;

  WordSplitter splitter_{ChineseUnit::characters};
  Phrases fillers_;
  Cues interrogative_, imperative_, exclamatory_;
};

// True for the four names that type_of() gives.
bool is_sentence_type(std::string_view name);

}  // namespace mien
