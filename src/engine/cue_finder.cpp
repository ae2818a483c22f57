#include "engine/cue_finder.h"

#include <algorithm>
#include <array>

namespace mien {
namespace {

using Sentence = std::span<const std::string_view>;

bool occurs_at(const std::vector<std::string>& phrase, Sentence words, std::size_t start) {
  return phrase.size() <= words.size() - start &&
         std::equal(phrase.begin(), phrase.end(), words.begin() + start);
}

// Looks at the few words before `start`, within its clause.
bool is_negated(Sentence words, std::size_t start) {
  constexpr std::size_t kReach = 3;
  constexpr std::array<std::string_view, 11> kNegations{"not",   "no", "hardly", "without", "dont", "isnt",
                                                        "arent", "不", "没",     "沒",      "未"};
  for (std::size_t back = 1; back <= std::min(start, kReach); ++back) {
    const std::string_view word = words[start - back];
    if (!is_word(word) || word == "but" || word == "and" || word == "just") return false;
    if (word.ends_with("n't") || std::count(kNegations.begin(), kNegations.end(), word) > 0) return true;
  }
  return false;
}

}  // namespace

CueFinder::CueFinder(std::span<const Action> actions) {
  for (const Action& action : actions) {
    actions_.push_back({split_each(action.cues.words), split_each(action.cues.except)});
  }
}

std::vector<CueFinder::Words> CueFinder::split_each(const std::vector<std::string>& phrases) {
  std::vector<Words> split;
  for (const std::string& phrase : phrases) {
    const Sentence words = splitter_.split(phrase);
    if (!words.empty()) split.emplace_back(words.begin(), words.end());
  }
  return split;
}

std::optional<std::size_t> CueFinder::find(std::string_view sentence) {
  const Sentence words = splitter_.split(sentence);
  for (std::size_t action = 0; action < actions_.size(); ++action) {
    std::vector<bool> excepted(words.size());
    for (std::size_t start = 0; start < words.size(); ++start) {
      for (const Words& exception : actions_[action].exceptions) {
        if (occurs_at(exception, words, start)) std::fill_n(excepted.begin() + start, exception.size(), true);
      }
    }
    for (std::size_t start = 0; start < words.size(); ++start) {
      for (const Words& cue : actions_[action].cues) {
        if (!occurs_at(cue, words, start) || is_negated(words, start)) continue;
        const auto first = excepted.begin() + start;
        if (std::count(first, first + cue.size(), true) == 0) return action;
      }
    }
  }
  return std::nullopt;
}

}  // namespace mien
