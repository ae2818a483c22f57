#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "motion/action.h"
#include "text/words.h"

namespace mien {

// Finds the cue words of actions in sentences. This is how `tired` is chosen, which no classifier's label
// gives.
class CueFinder {
 public:
  explicit CueFinder(std::span<const Action> actions);

  // The first action with a cue that is neither negated ("not tired") nor in one of its exceptions ("tired
  // of").
  std::optional<std::size_t> find(std::string_view sentence);

 private:
  using Words = std::vector<std::string>;
  struct ActionCues {
    std::vector<Words> cues;
    std::vector<Words> exceptions;
  };
  std::vector<Words> split_each(const std::vector<std::string>& phrases);

  WordSplitter splitter_{ChineseUnit::characters};
  std::vector<ActionCues> actions_;
};

}  // namespace mien
