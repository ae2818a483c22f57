#include "emotion/labels.h"

#include "emotion/affect.h"
#include "emotion/optional_map.h"
#include "support/helpers.h"

namespace mien {
namespace {

TEST(LabelSet, TakesSynonymsInAnyCaseAndLanguage) {
  const LabelSet ekman = LabelSet::load("ekman");
  for (const char* name : {"joy", " HAPPY ", "Happiness", "高兴", "gratitude"})
    EXPECT_EQ(ekman[ekman.require(name)], "joy");
  EXPECT_ERROR(ekman.require("hungry"), "choose from anger, disgust");
}

TEST(LabelSet, ACorpusWithABuiltInSetsEmotionsGetsItsMap) {
  const LabelSet own({"angry", "disgusted", "scared", "happy", "sad", "surprised", "none"});
  EXPECT_EQ(own.find("grief"), 4);
  EXPECT_EQ(LabelSet({"happy", "sad"}).find("grief"), std::nullopt);
}

TEST(LabelSet, EveryBuiltInLabelHasAPlaceInEveryOtherSet) {
  for (const char* to : {"ekman", "ren", "desg", "actions"}) {
    for (const char* from : {"goemotions", "ekman", "ren", "desg", "actions"}) {
      const LabelSet source = LabelSet::load(from);
      for (const std::string& name : source.names())
        EXPECT_TRUE(LabelSet::load(to).find(name)) << name << " in " << to;
    }
  }
}

TEST(LabelSet, AUsersFileIsChecked) {
  const TempFolder folder;
  EXPECT_EQ(LabelSet::load(folder.write("a.toml", "labels = ['up', 'down']\nincludes.down = ['Sad']"))
                .find("sorrow"),
            1);
  EXPECT_ERROR(LabelSet::load(folder.write("b.toml", "labels = ['up']\nincludes.down = ['sad']")),
               "b.toml:2");
  EXPECT_ERROR(LabelSet::load(folder.write("c.toml", "name = 'x'")), "not a label set");
  EXPECT_ERROR(LabelSet::load(folder.write("d.toml", "labels = ['up']\ninclude.up = ['joy']")),
               "d.toml:2: unknown key \"include\"");
  EXPECT_ERROR(LabelSet::load(folder.write("e.toml", "labels = ['up', 'Up']")), "Up is listed twice");
}

TEST(LabelMap, AddsExclusiveScoresAndCombinesIndependentOnes) {
  const LabelMap map(LabelSet({"grief", "remorse", "joy"}), LabelSet::load("ekman"));
  std::vector<float> mapped;
  map.apply(std::vector{0.5F, 0.25F, 0.25F}, false, mapped);
  EXPECT_THAT(mapped, testing::ElementsAre(0, 0, 0, 0.25F, 0.75F, 0, 0));
  map.apply(std::vector{0.5F, 0.25F, 0.25F}, true, mapped);
  EXPECT_FLOAT_EQ(mapped[4], 0.625F);
  EXPECT_ERROR(LabelMap(LabelSet({"spam", "ham"}), LabelSet::load("ekman")), "none of the labels");
  EXPECT_FALSE(optional_map(LabelSet({"spam", "ham"}), LabelSet::load("ekman")));
  EXPECT_TRUE(optional_map(LabelSet({"spam", "grief"}), LabelSet::load("ekman")));
}

TEST(Affect, FollowsTheScores) {
  const AffectScale scale(LabelSet({"happy", "sad", "neutral"}));
  const Affect sad = scale(std::vector{0.0F, 0.9F, 0.1F}).value();
  EXPECT_LT(sad.valence, -0.5);
  EXPECT_LT(sad.arousal, 0);
  EXPECT_GT(sad.intensity, scale(std::vector{0.0F, 0.4F, 0.6F}).value().intensity);
  EXPECT_FALSE(AffectScale(LabelSet({"spam", "other"}))(std::vector{1.0F, 0.0F}));
}

}  // namespace
}  // namespace mien
