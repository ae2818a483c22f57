#include <cmath>
#include <numeric>
#include <set>

#include "decode/diverse.h"
#include "support/helpers.h"
#include "support/tiny_model.h"

namespace mien {
namespace {

const std::vector<int> kPost = {3, 4, 5};

std::vector<float> first_word_probabilities(TinyModel& tiny, int emotion) {
  nn::Backend& cpu = tiny.cpu();
  const ForcedOutputs forced = tiny.generator().force(cpu, {Texts{kPost}, {&emotion, 1}}, Texts{{7}});
  std::vector<float> probabilities =
      values_of(cpu, cpu.activate(forced.log_probabilities, nn::Activation::exp));
  probabilities.resize(40);
  return probabilities;
}

float sum(const std::vector<float>& values, int begin, int end) {
  return std::accumulate(values.begin() + begin, values.begin() + end, 0.0F);
}

TEST(Desg, TheMixedDistributionSumsToOneAndExcludesNoWord) {
  TinyModel tiny("desg");
  for (int emotion = 0; emotion < 3; ++emotion) {
    const std::vector<float> probabilities = first_word_probabilities(tiny, emotion);
    EXPECT_NEAR(sum(probabilities, 0, 40), 1, 1e-5);
    EXPECT_THAT(probabilities, testing::Each(testing::Gt(1e-4)));
  }
}

TEST(Desg, TheGateSetsTheShareOfTheEmotionsOwnWords) {
  TinyModel tiny("desg");
  std::ranges::fill(tiny.weight("head.gate.weight"), 0);
  for (const float opening : {-2.0F, 3.0F}) {
    tiny.weight("head.gate.bias") = {opening};
    EXPECT_NEAR(sum(first_word_probabilities(tiny, 0), 34, 38), 1 / (1 + std::exp(-opening)), 1e-5);
    EXPECT_NEAR(sum(first_word_probabilities(tiny, 1), 38, 40), 1 / (1 + std::exp(-opening)), 1e-5);
  }
}

TEST(Desg, TheDictionaryAttendsOverTheEmotionsOwnWordsOnly) {
  TinyModel tiny("desg", {{"preset", "paper"}});  // whose output layer does not share the embeddings
  const std::vector<float> joy = first_word_probabilities(tiny, 0);
  const std::vector<float> sadness = first_word_probabilities(tiny, 1);
  tiny.weight("embedding")[35 * 100] += 5;
  EXPECT_NE(first_word_probabilities(tiny, 0), joy);
  EXPECT_EQ(first_word_probabilities(tiny, 1), sadness);
}

TEST(Desg, TheEmotionStateShrinksWithEveryWord) {
  TinyModel tiny("desg");
  nn::Backend& cpu = tiny.cpu();
  const int emotion = 0;
  float before = INFINITY;
  for (std::vector<int> reply = {7}; reply.size() < 12; reply.push_back(8)) {
    const std::vector<float> state = values_of(
        cpu, tiny.generator().force(cpu, {Texts{kPost}, {&emotion, 1}}, Texts{reply}).final_emotion);
    const float size = std::inner_product(state.begin(), state.end(), state.begin(), 0.0F);
    EXPECT_LT(size, before);
    before = size;
  }
  EXPECT_LT(before, 1e-5);
}

TEST(DiverseSearch, CandidatesStartDifferentlyAndScoreAsTeacherForcingDoes) {
  TinyModel tiny("desg");
  tiny.weight("head.words.bias")[Vocabulary::kUnknown] = 9;
  tiny.weight("head.words.bias")[Vocabulary::kBoundary] = 1;
  nn::Backend& cpu = tiny.cpu();
  DiverseSearch search(tiny.generator());
  const int emotion = 0;
  const std::span<const Candidate> candidates = search(cpu, kPost, emotion, 5);
  std::set<int> first_words;
  for (const Candidate& candidate : candidates) {
    first_words.insert(candidate.words.at(0));
    EXPECT_THAT(candidate.words, testing::Each(testing::Ge(Vocabulary::kFirstWord)));
    EXPECT_EQ(std::ranges::adjacent_find(candidate.words), candidate.words.end());
    const ForcedOutputs forced =
        tiny.generator().force(cpu, {Texts{kPost}, {&emotion, 1}}, Texts{candidate.words});
    float total = 0;
    for (std::size_t step = 0; step < candidate.words.size() + candidate.finished; ++step) {
      total += cpu.read(forced.log_probabilities)[step * 40 + forced.targets[step]];
    }
    EXPECT_NEAR(candidate.log_probability, total, 1e-3);
  }
  EXPECT_EQ(first_words.size(), 5U);
  EXPECT_EQ(search(cpu, kPost, emotion, 100).size(), 38U);  // every real word
}

}  // namespace
}  // namespace mien
