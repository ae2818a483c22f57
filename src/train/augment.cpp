#include "train/augment.h"

#include <algorithm>
#include <map>
#include <random>

#include "base/error.h"
#include "corpus/input/input.h"
#include "text/words.h"

namespace mien {

std::vector<std::string> augment(std::span<const std::string_view> texts, std::span<const std::string> swaps,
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
    } else if (change > 1 && !words.empty() && !swaps.empty()) {
      if (below(4) == 0) words.resize(1);  // the word alone
      const std::size_t place = below(words.size());
      words[place] = swaps[below(swaps.size())];
    }
    made.push_back(join_words(words));
  }
  return made;
}

Letters compose_letters(const LabelledTexts& given, std::optional<int> neutral, const Path& frames,
                        std::size_t count, std::uint64_t seed) {
  std::vector<std::string> greetings;
  std::vector<std::string> closings;
  for (const Record& line : read_corpus(frames, {.format = "lines"})) {
    const std::vector<std::string_view> halves = split_at(line.turns.front().text, "{}");
    if (halves.size() != 2)
      throw Error("{}:{}: expected a greeting, {{}} and a closing", frames.string(), line.line);
    greetings.emplace_back(halves[0]);
    closings.emplace_back(halves[1]);
  }
  std::vector<int> labelled;
  std::map<std::optional<int>, std::vector<int>> by_label;
  for (int text = 0; text < std::ssize(given.texts); ++text) {
    if (given.labels[text].empty()) continue;
    labelled.push_back(text);
    by_label[given.labels[text].front()].push_back(text);
  }
  std::mt19937_64 random(seed);
  const auto any_of = [&](const auto& choices) { return choices[random() % choices.size()]; };

  Letters letters;
  while (letters.texts.size() < count && !labelled.empty() && !greetings.empty()) {
    std::vector<int> body = {any_of(labelled)};
    const std::vector<int>& labels = letters.labels.emplace_back(given.labels[body[0]]);
    for (std::size_t more = random() % 5; more > 0; --more) {
      body.push_back(
          any_of(by_label[by_label.contains(neutral) && random() % 5 > 0 ? neutral : labels.front()]));
    }
    std::shuffle(body.begin(), body.end(), random);
    const bool framed = random() % 4 > 0;
    std::string& letter = letters.texts.emplace_back(framed ? any_of(greetings) : "");
    for (const int text : body) letter.append(" ").append(given.texts[text]);
    if (framed) letter.append(" ").append(any_of(closings));
  }
  return letters;
}

}  // namespace mien
