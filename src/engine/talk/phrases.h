#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "text/words.h"

namespace mien {

// Finds phrases as whole words, whatever their letter case and apostrophes, and in either Chinese script. In
// a pattern, (a|b|) stands for one of its parts, and a full stop for any punctuation or either end of the
// text. Threads may share one.
class Phrases {
 public:
  // A phrase does not count where one of `exceptions` overlaps it.
  explicit Phrases(const std::vector<std::string>& patterns, const std::vector<std::string>& exceptions = {});

  bool found_in(std::string_view text) const;

 private:
  struct Beginning {
    bool is_phrase = false;
    bool is_exception = false;
  };
  void add(const std::string& pattern, bool Beginning::*kind, WordSplitter& splitter);

  std::unordered_map<std::string, Beginning> beginnings_;  // by their words, joined
};

}  // namespace mien
