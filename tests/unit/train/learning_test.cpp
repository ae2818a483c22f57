#include <cmath>
#include <set>

#include "support/helpers.h"
#include "support/tiny_model.h"
#include "train/augment.h"
#include "train/learner.h"

namespace mien {
namespace {

TEST(GroupLoss, ACoarseLabelIsSatisfiedByAnyOfItsFineOnes) {
  TinyModel tiny("cnn");
  const auto learner = make_learner(tiny.model->parameters(), tiny.weights, {.threads = 1});
  learner->begin_inference();
  const std::vector<float> membership = {1, 0, 1, 0, 0, 1};  // labels 0 and 1 make group 0
  const std::vector<float> holds = {1, 0};
  const std::vector<float> fails = {0, 1};
  const auto loss = [&](const std::vector<float>& logits, bool multi_label) {
    nn::Backend& backend = learner->backend();
    return backend.read(learner->group_loss(backend.constant(logits, 1, 3), multi_label,
                                            {2, membership, holds, fails}, 1))[0];
  };
  EXPECT_NEAR(loss({0, 0, 0}, true), -std::log(0.75) - std::log(0.5), 1e-6);
  EXPECT_NEAR(loss({0, 0, 0}, false), -std::log(2.0 / 3), 1e-6);
  EXPECT_LT(loss({12, -12, -12}, true), 1e-4);
  EXPECT_LT(loss({-12, 12, -12}, true), 1e-4);
  EXPECT_GT(loss({-12, -12, -12}, true), 10);
}

TEST(Learner, TheRegulatorsLossDrivesTheEmotionStateToZero) {
  TinyModel tiny("desg", {{"embedding", "8"}, {"encoder", "8"}, {"hidden", "8"}, {"dropout", "0"}});
  const auto learner = make_learner(tiny.model->parameters(), tiny.weights, {.threads = 1});
  const std::vector<int> emotion = {0};
  std::vector<float> norms;
  for (int update = 0; update < 30; ++update) {
    learner->begin_update(update);
    const ForcedOutputs forced =
        tiny.generator().force(learner->backend(), {Texts{{3, 4}}, emotion}, Texts{{5, 6}});
    const nn::Tensor norm = learner->norm(forced.final_emotion, 1);
    norms.push_back(learner->backend().read(norm)[0]);
    learner->update(norm, 0.02);
  }
  EXPECT_LT(norms.back(), norms.front() / 5);
}

TEST(PrincipalComponents, KeepTheDirectionOfMostSpread) {
  const std::vector<float> points = {-3, 0.1F, -1, -0.1F, 1, -0.1F, 3, 0.1F};
  std::vector<float> sizes = principal_components(points, 2, 1);
  for (float& value : sizes) value = std::abs(value);
  EXPECT_THAT(sizes, testing::Pointwise(testing::FloatNear(1e-4), {3, 1, 1, 3}));
}

TEST(Augment, IsSeededAndBringsInTheSwaps) {
  const std::vector<std::string_view> texts = {"the cat sat on the mat", "what a lovely day it is"};
  const std::vector<std::string> swaps = {"zebra"};
  const std::vector<std::string> made = augment(texts, swaps, 60, 1);
  EXPECT_EQ(augment(texts, swaps, 20, 1), std::vector(made.begin(), made.begin() + 20));
  EXPECT_GT(std::set(made.begin(), made.end()).size(), 25U);
  EXPECT_THAT(made, testing::Contains(testing::HasSubstr("ebra")));
}

TEST(ComposeLetters, NeverMixesTwoEmotions) {
  const TempFolder folder;
  const LabelledTexts given{{"glad", "sad", "plain"}, {{0}, {1}, {2}}};
  const Letters letters = compose_letters(given, 2, folder.write("frames.txt", "Dear Jo, {} Bye\n"), 50, 1);
  ASSERT_EQ(letters.texts.size(), 50U);
  for (std::size_t index = 0; index < letters.texts.size(); ++index) {
    EXPECT_EQ(letters.texts[index].find("glad") != std::string::npos, letters.labels[index][0] == 0);
    EXPECT_EQ(letters.texts[index].find("sad") != std::string::npos, letters.labels[index][0] == 1);
  }
  EXPECT_THAT(letters.texts, testing::Contains(testing::StartsWith("Dear Jo,")));
}

}  // namespace
}  // namespace mien
