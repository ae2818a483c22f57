#include "engine/performer.h"

#include <algorithm>
#include <cmath>

#include "models/model_file.h"
#include "support/helpers.h"

namespace mien {
namespace {

constexpr std::size_t kMouth = 5;

// eSpeak NG, keeping its last result for the test to compare with the frames.
class WatchedVoice final : public Voice {
 public:
  explicit WatchedVoice(Speech& last) : last_(last) {}
  int sample_rate() const override { return voice_->sample_rate(); }
  Speech speak(std::string_view sentence, Language language, const VoiceStyle& style) override {
    return last_ = voice_->speak(sentence, language, style);
  }

 private:
  Speech& last_;
  std::unique_ptr<Voice> voice_ = make_espeak_voice();
};

TEST(Performer, LipsCloseAndOpenWithTheSoundInEveryEmotion) {
  Speech speech;
  Performer performer({.intensity = 1}, std::make_unique<WatchedVoice>(speech));
  const LabelSet emotions = LabelSet::load("actions");
  std::int64_t samples = 0;
  std::int64_t frames = 0;
  for (const std::string& emotion : emotions.names()) {
    std::string_view text = "Mom bought a big map. Bob's puppy hopped up. 妈妈怕爸爸。";
    while (const auto next = performer.next(text, emotion)) {
      SCOPED_TRACE(emotion + ": " + next->sentence.text);
      const Clip& clip = next->clip;
      // The clock is taken from the audio, not from the reported start.
      const auto sound = std::ranges::find_if(clip.samples, [](int sample) { return sample != 0; });
      const double offset = static_cast<double>(sound - clip.samples.begin()) / performer.sample_rate();
      const auto frame_at = [&](double time) { return std::lround((offset + time) * kFramesPerSecond); };
      EXPECT_NEAR(next->sentence.start, static_cast<double>(samples) / performer.sample_rate() + offset,
                  1e-3);
      int closures = 0;
      for (const auto& [viseme, begin, end] : speech.lips) {
        double widest = 0;
        for (auto frame = frame_at(begin); frame <= frame_at(end); ++frame) {
          widest = std::max(widest, clip.frames[frame][kMouth]);
        }
        closures += viseme == Viseme::pp;
        EXPECT_TRUE(viseme != Viseme::pp || widest == 0) << "open at " << begin;
        EXPECT_TRUE(viseme != Viseme::aa || widest >= 100) << "only " << widest << " at " << begin;
      }
      EXPECT_GE(closures, 5);
      samples += clip.samples.size();
      frames += clip.frames.size();
      EXPECT_EQ(samples, frames * performer.sample_rate() / kFramesPerSecond);
    }
  }
}

TEST(Performer, MakesOneSentenceAtATimeAndStartsWithSound) {
  Performer performer;
  std::string_view text = "... \nPut it down. Later.";
  const auto first = performer.next(text, "Grieving");
  ASSERT_TRUE(first);
  EXPECT_EQ(text, "Later.");
  EXPECT_EQ(first->sentence.emotion, "grief");
  EXPECT_EQ(first->sentence.action, "sadness");
  EXPECT_NE(first->clip.samples[0], 0);
  EXPECT_GT(performer.rest().frames.size(), 0U);
  EXPECT_EQ(performer.rest().frames.size(), 0U);
}

// A chooser whose classifier gives every English text the same scores.
ActionChooser chooser_with(const TempFolder& folder, std::vector<std::string> labels,
                           const std::vector<float>& scores, const std::string& emotion_map = {}) {
  const auto model = make_model(
      {.architecture = "cnn", .labels = LabelSet(std::move(labels)), .languages = {Language::english}});
  nn::FloatWeights weights;
  for (const nn::ParameterSpec& parameter : model->parameters()) weights.emplace_back(parameter.size());
  std::ranges::transform(scores, weights.back().begin(), [](float score) { return std::log(score); });
  const Path path = folder.path() / "model.safetensors";
  save_model(model->spec(), model->parameters(), weights, nn::Precision::float32, path);
  return {load_actions(Rig::load("ren-xin")), emotion_map, {.model = path.string()}};
}

TEST(ActionChooser, PoolsLabelsAndScalesByTheirScore) {
  const TempFolder folder;
  ActionChooser chooser = chooser_with(folder, {"neutral", "remorse", "grief"}, {0.4F, 0.25F, 0.35F});
  const ActionChoice choice = chooser.for_sentence("It is over.");
  EXPECT_EQ(choice.action->name, "sadness");
  EXPECT_EQ(choice.emotion, "grief");
  EXPECT_NEAR(choice.intensity, 0.56, 1e-3);
  EXPECT_NEAR(chooser.for_sentence("It is over!").intensity, 0.76, 1e-3);
  EXPECT_EQ(chooser.for_sentence("I am sleepy.").action->name, "tired");
  EXPECT_EQ(chooser.for_sentence("结束了。").action->name, "neutral");
  EXPECT_FALSE(chooser.for_sentence("结束了。").supported);
}

TEST(ActionChooser, LabelsWithoutAnActionAreReportedOrMapped) {
  const TempFolder folder;
  const std::vector<std::string> labels{"positive", "negative", "neutral"};
  const std::vector<float> scores{0.8F, 0.1F, 0.1F};
  EXPECT_ERROR(chooser_with(folder, labels, scores).load_classifier(), "(positive, negative); map them");
  const Path map = folder.write("map.toml", "labels = ['joy']\nincludes.joy = ['positive']");
  ActionChooser chooser = chooser_with(folder, labels, scores, map);
  EXPECT_THAT(chooser.load_classifier(), testing::ElementsAre("negative"));
  EXPECT_EQ(chooser.for_sentence("Fine.").action->name, "joy");
  folder.write("map.toml", "labels = ['dance']");
  EXPECT_ERROR(chooser_with(folder, labels, scores, map), "\"dance\" is not an action");
}

TEST(CueFinder, FindsTirednessButNotItsLookAlikes) {
  const std::vector<Action> actions = load_actions(Rig::load("ren-xin"));
  CueFinder finder(actions);
  for (const char* sentence : {"I'm so TIRED.", "No, I am worn out", "I can’t keep my eyes open.",
                               "我今天好累啊", "Not sad, just sleepy.", "我有点困了。"}) {
    const auto found = finder.find(sentence);
    EXPECT_EQ(found ? actions[*found].name : "", "tired") << sentence;
  }
  for (const char* sentence : {"I'm not tired.", "I don't feel very sleepy.", "I'm tired of your lies.",
                               "She retired.", "我不太累", "经验要慢慢积累", "这很困难", ""}) {
    EXPECT_FALSE(finder.find(sentence)) << sentence;
  }
}

}  // namespace
}  // namespace mien
