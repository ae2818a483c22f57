#include "text/spelling.h"

#include <algorithm>

namespace mien {
namespace {

// Ids are in order of frequency. A near miss of a rarer word is more often a name than a slip.
constexpr int kCommonWords = 10'000;
constexpr std::size_t kShortestRepaired = 4;
constexpr std::size_t kLongestRepaired = 16;

// Cuts each run of three or more of a letter to `kept` letters.
void unstretch(std::string_view word, std::size_t kept, std::string& out) {
  out.clear();
  while (!word.empty()) {
    const std::size_t run = std::min(word.find_first_not_of(word[0]), word.size());
    out.append(run > 2 ? kept : run, word[0]);
    word.remove_prefix(run);
  }
}

int commoner(int a, int b) {
  return a == Vocabulary::kUnknown || (b != Vocabulary::kUnknown && b < a) ? b : a;
}

// Tries a letter left out, added or swapped with the next, and a wrong vowel. The first letter is rarely
// wrong.
int find_one_slip_away(const Vocabulary& vocabulary, std::string& word) {
  constexpr std::string_view kVowels = "aeiouy";
  int best = Vocabulary::kUnknown;
  const auto consider = [&] { best = commoner(best, vocabulary.find(word)); };
  for (std::size_t at = 1; at <= word.size(); ++at) {
    word.insert(at, 1, 'a');
    for (; word[at] <= 'z'; ++word[at]) consider();
    word.erase(at, 1);
    if (at == word.size()) break;
    const char letter = word[at];
    word.erase(at, 1);
    consider();
    word.insert(at, 1, letter);
    std::swap(word[at - 1], word[at]);
    consider();
    std::swap(word[at - 1], word[at]);
    if (kVowels.find(letter) == std::string_view::npos) continue;
    for (const char vowel : kVowels) {
      word[at] = vowel;
      consider();
    }
    word[at] = letter;
  }
  return best < kCommonWords ? best : Vocabulary::kUnknown;
}

}  // namespace

int find_misspelt(const Vocabulary& vocabulary, std::string_view word, std::string& scratch) {
  if (word.ends_with("'s")) return vocabulary.find(word.substr(0, word.size() - 2));
  if (!std::all_of(word.begin(), word.end(), [](char letter) { return letter >= 'a' && letter <= 'z'; })) {
    return Vocabulary::kUnknown;
  }
  unstretch(word, 1, scratch);
  const int single = vocabulary.find(scratch);
  unstretch(word, 2, scratch);
  const int doubled = vocabulary.find(scratch);
  // "goooood" is more often "good" than "god", however common each is.
  if (doubled != Vocabulary::kUnknown && doubled < kCommonWords) return doubled;
  if (const int either = commoner(single, doubled); either != Vocabulary::kUnknown) return either;
  if (scratch.size() < kShortestRepaired || scratch.size() > kLongestRepaired) return Vocabulary::kUnknown;
  return find_one_slip_away(vocabulary, scratch);
}

}  // namespace mien
