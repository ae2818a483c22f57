#include "models/transport.h"

#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "support/helpers.h"

namespace mien {
namespace {

using Texts = std::vector<std::vector<int>>;

std::vector<int> random_text(std::mt19937& random, int length, int words) {
  std::vector<int> text(length);
  for (int& word : text) word = static_cast<int>(random() % words);
  return text;
}

// On a line, the distance is the area between the two cumulative distributions. Word i lies at i / 100.
double distance_on_a_line(const std::vector<int>& a, const std::vector<int>& b, int words) {
  std::vector<double> surplus(words);
  for (const int word : a) surplus[word] += 1.0 / a.size();
  for (const int word : b) surplus[word] -= 1.0 / b.size();
  std::partial_sum(surplus.begin(), surplus.end(), surplus.begin());
  return std::accumulate(surplus.begin(), surplus.end(), 0.0,
                         [](double area, double height) { return area + std::abs(height) / 100; });
}

TEST(WordMover, MovesNormalisedBagsOfWords) {
  const std::vector<float> vectors = {0, 0, 3, 4, 6, 8};
  const WordMover mover(vectors, 2, Texts{{0}, {1}, {2, 0, 2, 0}, {0, 1, 0}});
  EXPECT_THAT(mover.distances(std::vector{0, 0, 1}),
              testing::Pointwise(testing::DoubleNear(1e-6), {5.0 / 3, 10.0 / 3, 10.0 / 3, 0.0}));
}

// Points on a line make many ties, which is where a simplex goes wrong.
TEST(WordMover, IsExactOnALineWithEveryInstructionSet) {
  constexpr int kWords = 400;
  std::vector<float> vectors(kWords);
  for (int word = 0; word < kWords; ++word) vectors[word] = word / 100.0F;
  std::mt19937 random(1);
  Texts texts;
  for (const int length : {1, 2, 3, 8, 8, 16, 17, 40, 300}) {
    for (const int words : {1, 5, kWords}) texts.push_back(random_text(random, length, words));
  }
  const WordMover mover(vectors, 1, texts);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const std::vector<int>& text : texts) {
      const std::vector<double> distances = mover.distances(text);
      for (std::size_t seed = 0; seed < texts.size(); ++seed) {
        ASSERT_NEAR(distances[seed], distance_on_a_line(text, texts[seed], kWords), 1e-6)
            << hwy::TargetName(target);
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(WordMover, RefusesWhatHasNoDistance) {
  const std::vector<float> vectors(2000);
  const WordMover mover(vectors, 1, Texts{{1}});
  std::vector<int> many(2000);
  std::iota(many.begin(), many.end(), 0);
  EXPECT_ERROR(mover.distances({}), "no word");
  EXPECT_ERROR(mover.distances(std::vector{2000}), "no vector");
  EXPECT_ERROR(mover.distances(many), "2000 different words");
  EXPECT_ERROR(WordMover(std::vector<float>{NAN}, 1, {}), "not a number");
}

}  // namespace
}  // namespace mien
