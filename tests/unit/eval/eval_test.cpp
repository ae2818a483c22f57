#include <rapidcheck.h>

#include <cmath>
#include <numeric>

#include "eval/label_space.h"
#include "eval/measures/labels.h"
#include "eval/measures/mean.h"
#include "eval/measures/ngrams.h"
#include "eval/plots.h"
#include "eval/report/report.h"
#include "support/helpers.h"

namespace mien {
namespace {

using testing::ElementsAre;
using testing::FloatEq;
using testing::HasSubstr;
using testing::Not;
using Names = std::vector<std::string>;

std::vector<int> one_group_a_row(int rows) {
  std::vector<int> groups(rows);
  std::iota(groups.begin(), groups.end(), 0);
  return groups;
}

// `ones` rows of 1, then zeros.
Scorer share_scorer(int ones, int rows, Measure measure = {"share", "Share"}) {
  std::vector<std::optional<double>> values(rows, 0.0);
  std::fill_n(values.begin(), ones, 1.0);
  return mean_scorer(std::move(measure), values);
}

TEST(Classification, MacroLeavesOutALabelThatNeverOccurs) {
  const ClassificationScores scores = score_classification({{0}, {0}, {1}}, {{0}, {1}, {1}}, 3);
  EXPECT_DOUBLE_EQ(scores.macro.f1, 2.0 / 3);
  EXPECT_DOUBLE_EQ(scores.macro.precision, 0.75);
  EXPECT_DOUBLE_EQ(scores.accuracy, 2.0 / 3);
}

TEST(Classification, TheTableAlignsChineseLabels) {
  const std::string table =
      format_scores(score_classification({{0}, {1}}, {{0}, {0}}, 2), Names{"高兴", "sad"});
  EXPECT_THAT(table, HasSubstr("高兴          0.500   1.000  0.667        1\n"
                               "sad           0.000   0.000  0.000        1\n"));
}

TEST(Thresholds, LieBetweenScoresAndDefaultToAHalf) {
  const std::vector<float> scores{0.9F, 0.1F, 0.3F, 0.7F, 0.2F, 0.2F};
  EXPECT_THAT(choose_thresholds({{0}, {0}, {}}, scores, 2), ElementsAre(FloatEq(0.25F), 0.5F));
}

TEST(Thresholds, NoOtherGivesABetterF1) {
  EXPECT_TRUE(rc::check([](const std::vector<std::pair<std::uint8_t, bool>>& texts) {
    LabelLists truth{{0}};
    std::vector<float> scores{0.5F};
    for (const auto& [score, has_label] : texts) {
      truth.emplace_back(has_label ? 1 : 0, 0);
      scores.push_back((score % 8) / 8.0F);  // many ties
    }
    const auto f1 = [&](float threshold) {
      LabelLists predicted;
      predicted.reserve(scores.size());
      for (const float score : scores) predicted.emplace_back(score >= threshold ? 1 : 0, 0);
      return score_classification(truth, predicted, 1).micro.f1;
    };
    const double chosen = f1(choose_thresholds(truth, scores, 1)[0]);
    for (const float other : scores) RC_ASSERT(chosen >= f1(other));
  }));
}

TEST(Confusion, CountsMissesAgainstWrongPredictions) {
  EXPECT_THAT(confusion_matrix({{0, 1}, {0}, {1}}, {{0}, {0, 1}, {0}}, 2),
              ElementsAre(2, 0, 0, 1, 0, 1, 0, 1, 0));
}

TEST(Bootstrap, TheIntervalOfAShareIsTheBinomialOne) {
  const std::vector<std::vector<Scorer>> systems{{share_scorer(120, 400)}};
  const Interval interval =
      estimate(systems, one_group_a_row(400), {.resamples = 2000})[0][0].interval.value_or(Interval());
  const double margin = 1.96 * std::sqrt(0.3 * 0.7 / 400);
  EXPECT_NEAR(interval.low, 0.3 - margin, 0.006);
  EXPECT_NEAR(interval.high, 0.3 + margin, 0.006);
}

TEST(Bootstrap, DialoguesAreDrawnWhole) {
  std::vector<int> groups = one_group_a_row(400);
  for (int& group : groups) group /= 20;
  const std::vector<std::vector<Scorer>> systems{{share_scorer(200, 400)}};
  const Interval interval = estimate(systems, groups, {})[0][0].interval.value_or(Interval());
  EXPECT_NEAR(interval.high - interval.low, 2 * 1.96 * std::sqrt(0.25 / 20), 0.06);
}

TEST(Bootstrap, PairingFindsAGainThatTheIntervalsHide) {
  const std::vector<std::vector<Scorer>> systems{
      {share_scorer(100, 200)}, {share_scorer(110, 200)}, {share_scorer(100, 200)}};
  const auto estimates = estimate(systems, one_group_a_row(200), {});
  EXPECT_GT(estimates[0][0].interval.value_or(Interval()).high, estimates[1][0].value);
  EXPECT_LT(estimates[1][0].from_first.value_or(Difference()).p, 0.01);
  EXPECT_EQ(estimates[2][0].from_first.value_or(Difference{.p = 0}).p, 1);
}

TEST(Bootstrap, PerplexitiesOverOtherVocabulariesAreNotCompared) {
  const auto perplexity = [](std::size_t vocabulary) {
    return std::vector{
        share_scorer(5, 20, {.key = "perplexity", .title = "Perplexity", .scale = vocabulary})};
  };
  Evaluation evaluation;
  evaluation.systems = {{"a"}, {"b"}, {"c"}};
  evaluation.estimate_all(std::vector{perplexity(7), perplexity(8), perplexity(7)}, one_group_a_row(20), {});
  EXPECT_FALSE(evaluation.systems[1].estimates[0].from_first);
  EXPECT_TRUE(evaluation.systems[2].estimates[0].from_first);
  EXPECT_THAT(text_report(evaluation, false), HasSubstr("Perplexity, vocabulary 2"));
}

TEST(Distinct, TheIntervalSurroundsTheValue) {
  std::vector<TokenIds> replies(200);
  for (int row = 0; row < 200; ++row) replies[row] = {1, 2, row % 2 ? 3 : 10 + row};
  const std::vector<std::vector<Scorer>> systems{{distinct_scorer(replies, 1)}};
  const Estimate distinct = estimate(systems, one_group_a_row(200), {})[0][0];
  EXPECT_DOUBLE_EQ(distinct.value, 103.0 / 600);
  EXPECT_LT(distinct.interval.value_or(Interval()).low, distinct.value);
  EXPECT_GT(distinct.interval.value_or(Interval()).high, distinct.value);
}

TEST(LabelSpace, GroupsFinerEmotionsUnderTheDatas) {
  const LabelSpace space(Names{"angry", "happy", "joy"}, std::nullopt);
  EXPECT_THAT(space.names(), ElementsAre("angry", "happy"));
  EXPECT_EQ(space.find("annoyance"), 0);
  EXPECT_EQ(space.find("gratitude"), 1);
  EXPECT_EQ(space.find("fear"), std::nullopt);
}

TEST(LabelSpace, KeepsWhatTheDataOrASystemTellsApart) {
  const Names data{"afraid", "gratitude", "joy", "terrified"};
  const LabelSpace space(data, std::nullopt, {}, synonyms_among(data));
  EXPECT_EQ(space.names(), data);
}

TEST(Plots, KeepNamesAsText) {
  const std::string name = "<b a=\"1\">&";
  for (const std::string& svg :
       {draw_bar_chart({name, {{name}}}), draw_line_chart({name, name, name, {{name, {{0, 1}}}}}),
        draw_heat_map({name, name, name, {name}, {name}, {1}})}) {
    EXPECT_THAT(svg, Not(HasSubstr("<b ")));
    EXPECT_THAT(svg, HasSubstr("&#60;b a=&#34;1&#34;&#62;&#38;"));
  }
}

TEST(Plots, AxesUseRoundNumbersAndSurviveFlatData) {
  EXPECT_THAT(Axis(3, 47, 0, 1).ticks(), ElementsAre(0, 10, 20, 30, 40, 50));
  EXPECT_THAT(Axis(1, 3, 0, 1, true).ticks(), ElementsAre(1, 2, 3));
  EXPECT_THAT(draw_line_chart({.curves = {{"flat", {{1, 2}, {2, NAN}}}}}), Not(HasSubstr("nan")));
  EXPECT_THAT(draw_line_chart({}), Not(HasSubstr("nan")));
}

}  // namespace
}  // namespace mien
