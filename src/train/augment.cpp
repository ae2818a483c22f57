#include "train/augment.h"

#include <algorithm>
#include <random>

#include "text/words.h"

namespace mien {

std::vector<std::string> augment(std::span<const std::string_view> texts, const Vocabulary& vocabulary,
                                 std::size_t count, std::uint64_t seed) {
  // Short texts teach about as much as long ones, for a fraction of the teacher's time.
  constexpr std::size_t kLongestPiece = 12;
  using Words = std::vector<std::string_view>;
  std::mt19937_64 random(seed);
  const auto below = [&](std::size_t bound) { return static_cast<std::size_t>(random() % bound); };
  const auto piece = [&](WordSplitter& splitter) {
    const std::span<const std::string_view> words = splitter.split_as_written(texts[below(texts.size())]);
    const std::size_t length = std::min(words.size(), 2 + below(kLongestPiece - 1));
    // Pieces from either end are more often whole phrases.
    const std::size_t slack = words.size() - length;
    const std::size_t start = std::min(slack, below(3) == 0 ? below(slack + 1) : below(2) * slack);
    return Words(words.begin() + start, words.begin() + start + length);
  };

  WordSplitter first;
  WordSplitter second;
  std::vector<std::string> made;
  while (made.size() < count && !texts.empty()) {
    Words words = piece(first);
    const std::size_t change = below(4);
    if (change == 0) {
      const Words more = piece(second);
      words.insert(words.end(), more.begin(), more.end());
    } else if (change > 1 && !words.empty() && vocabulary.size() > Vocabulary::kFirstWord) {
      const int word = Vocabulary::kFirstWord + below(vocabulary.size() - Vocabulary::kFirstWord);
      words[below(words.size())] = vocabulary.spelling(word);
    }
    made.push_back(join_words(words));
  }
  return made;
}

}  // namespace mien
