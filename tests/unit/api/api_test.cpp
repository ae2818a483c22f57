#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <mien/mien.hpp>
#include <span>
#include <thread>

namespace {

using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr const char* kTwoSentences = "[joy] My brother bought a map. [sadness] Now we are lost again.";

void on_threads(int count, const std::function<void(int)>& work) {
  std::vector<std::thread> threads(count);
  for (int index = 0; index < count; ++index) threads[index] = std::thread(work, index);
  for (std::thread& thread : threads) thread.join();
}

std::vector<float> column(const mien::Performer& performer, const mien::Clip& clip, const std::string& name) {
  const auto& channels = performer.channels();
  const std::size_t place = std::ranges::find(channels, name, &mien::Channel::name) - channels.begin();
  std::vector<float> values(clip.frame_count);
  for (std::size_t row = 0; row < values.size(); ++row)
    values[row] = clip.frames.at(row * channels.size() + place);
  return values;
}

int openings(const std::vector<float>& jaw) {
  int count = 0;
  for (std::size_t row = 2; row < jaw.size(); ++row) {
    count += jaw[row - 1] > 0.1F && jaw[row - 2] < jaw[row - 1] && jaw[row - 1] >= jaw[row];
  }
  return count;
}

TEST(Classifier, GivesLabelsScoresAffectAndWords) {
  const mien::Classifier classifier({.labels = "ekman"});
  const mien::Classification result = classifier.classify("I am so happy today!");
  EXPECT_EQ(result.label, "joy");
  EXPECT_EQ(classifier.labels().at(result.index), "joy");
  EXPECT_EQ(result.scores.size(), 7);
  EXPECT_EQ(result.score, std::ranges::max(result.scores));
  EXPECT_THAT(result.present, Contains(result.index));
  EXPECT_GT(result.affect.value_or(mien::Affect()).valence, 0.3);
  EXPECT_EQ(classifier.driving_words("I am so happy today!").at(0).word, "happy");
  EXPECT_STREQ(classifier.classify("我好难过").language, "zh");
  EXPECT_FALSE(classifier.classify("Мне грустно").supported);
  EXPECT_THROW(mien::Classifier({.labels = "nonsense"}), std::runtime_error);
}

TEST(Classifier, GivesTheSameOnManyThreadsAndNamesABadText) {
  const mien::Classifier classifier;
  std::vector<std::string> texts(500);
  for (std::size_t index = 0; index < texts.size(); ++index) {
    texts[index] = std::string(index % 3 ? "I hate this, " : "Thank you, ") + std::to_string(index);
  }
  const auto all = classifier.classify_all(texts, 0);
  on_threads(4, [&](int) {
    for (std::size_t index = 0; index < texts.size(); ++index) {
      ASSERT_EQ(classifier.classify(texts[index]).scores, all.at(index).scores);
    }
  });
  texts[321] = "\xff";
  EXPECT_THAT([&] { classifier.classify_all(texts, 2); },
              ThrowsMessage<std::runtime_error>(HasSubstr("index 321")));
  EXPECT_THROW(classifier.classify_all({"a"}, -1), std::invalid_argument);
}

TEST(Performer, RendersAudioFramesAndSentencesOfOneLength) {
  const mien::Performer performer({.rig = "arkit", .sample_rate = 48000});
  EXPECT_EQ(performer.why_silent(), "");
  const mien::Clip clip = performer.render(kTwoSentences);
  EXPECT_EQ(clip.frames.size(), clip.frame_count * performer.channels().size());
  EXPECT_EQ(clip.audio.samples.size(), clip.frame_count * 800);
  EXPECT_GT(std::ranges::max(clip.audio.samples), 5000);
  ASSERT_EQ(clip.sentences.size(), 2);
  EXPECT_EQ(clip.sentences[1].text, "Now we are lost again.");
  EXPECT_EQ(clip.sentences[1].action, "sadness");
  EXPECT_EQ(performer.render(" ").frame_count, 0);
  EXPECT_THROW(performer.render("Hi.", {.emotion = "nonsense"}), std::runtime_error);
  EXPECT_THROW(performer.render("Hi.", {.intensity = NAN}), std::invalid_argument);
  EXPECT_THROW(mien::Performer({.sample_rate = 5}), std::invalid_argument);
}

TEST(Performer, WithoutAVoiceTheLipsFollowTheText) {
  const mien::Performer voiced({.rig = "arkit"});
  const mien::Performer mime({.rig = "arkit", .silent = true});
  EXPECT_THAT(mime.why_silent(), HasSubstr("silent"));
  for (const char* text :
       {"My mother bought a map, and then we lost it in the park.", "妈妈买了一本书，我们都很喜欢。"}) {
    const mien::Clip clip = mime.render(text, {.emotion = "neutral"});
    EXPECT_THAT(clip.audio.samples, Each(0));
    const double spoken = voiced.render(text, {.emotion = "neutral"}).sentences.at(0).end;
    EXPECT_NEAR(clip.sentences.at(0).end / spoken, 1, 0.3) << text;
    EXPECT_GE(openings(column(mime, clip, "jawOpen")), 6) << text;
  }
}

TEST(Performer, WithoutAVoiceTheLipsFollowARecording) {
  const mien::Clip original = mien::Performer().render(kTwoSentences);
  mien::Audio recording = original.audio;
  recording.samples.insert(recording.samples.begin(), recording.sample_rate, 0);
  const mien::Performer mime({.rig = "arkit", .silent = true});
  const mien::Clip clip = mime.render(kTwoSentences, {.emotion = "neutral", .recording = recording});
  const auto& played = clip.audio.samples;
  const auto piece = std::span(original.audio.samples).subspan(9000, 9000);
  EXPECT_NE(std::search(played.begin(), played.end(), piece.begin(), piece.end()), played.end());
  ASSERT_EQ(clip.sentences.size(), 2);
  EXPECT_NEAR(clip.sentences[0].start, original.sentences[0].start + 1, 0.1);
  EXPECT_NEAR(clip.sentences[1].start, original.sentences[1].start + 1, 0.6);
  const std::vector<float> jaw = column(mime, clip, "jawOpen");
  EXPECT_EQ(openings({jaw.begin(), jaw.begin() + 50}), 0);
  EXPECT_GE(openings(jaw), 5);
  EXPECT_THROW(mime.render("Hi.", {.recording = mien::Audio{{1, 2}, 0}}), std::invalid_argument);
}

TEST(Performer, TextFedByTheByteGivesTheFramesOfTheWholeText) {
  mien::Performer performer({.silent = true});
  const std::string text = "我好开心！That is all.";
  const mien::Performance performance = performer.begin();
  for (const char byte : text) EXPECT_TRUE(performance.feed({&byte, 1}));
  performance.end();
  std::vector<float> frames;
  for (mien::Frame frame; performer.wait_next(frame);)
    frames.insert(frames.end(), frame.values.begin(), frame.values.end());
  EXPECT_EQ(frames, performer.render(text).frames);
  EXPECT_EQ(performance.take_sentences().size(), 2);
  EXPECT_TRUE(performance.take_sentences().empty());
  EXPECT_FALSE(performance.wait().cancelled);
  EXPECT_FALSE(performer.busy());
}

TEST(Performer, BlocksOfAnySizeGiveEverySampleOnce) {
  mien::Audio ramp{std::vector<std::int16_t>(20000), 22050};
  for (std::size_t at = 0; at < ramp.samples.size(); ++at)
    ramp.samples[at] = static_cast<std::int16_t>(at + 1);
  for (const std::size_t length : {1, 333, 4096}) {
    mien::Performer performer({.silent = true});
    performer.say("One two three.", {.recording = ramp});
    std::vector<std::int16_t> sound;
    std::vector<float> block(2 * length, 9);
    while (performer.read_audio(block.data(), length, 2) || performer.busy()) {
      for (std::size_t at = 0; at < block.size(); at += 2) {
        ASSERT_EQ(block[at], block[at + 1]);
        if (block[at] != 0) sound.push_back(static_cast<std::int16_t>(block[at] * 32768));
      }
    }
    EXPECT_EQ(sound, ramp.samples);
    EXPECT_GT(performer.current_frame().time, 0.9);
  }
}

TEST(Performer, ACancelFromAnotherThreadWakesThePuller) {
  for (const bool keep_alive : {false, true}) {
    mien::Performer performer({.keep_alive = keep_alive, .silent = true});
    const mien::Performance unfinished = performer.begin();
    std::thread canceller([&] { EXPECT_TRUE(performer.cancel()); });
    mien::Frame frame;
    EXPECT_FALSE(performer.wait_next(frame));
    canceller.join();
    EXPECT_FALSE(unfinished.feed("More."));
    EXPECT_EQ(performer.next(frame), keep_alive);
  }
}

TEST(Performer, APerformanceOutlivesItAndCarriesACallbacksError) {
  std::optional<mien::Performer> performer(std::in_place);
  const auto failed =
      performer->say("Hi.", {.on_sentence = [](const auto&) { throw std::range_error("mine"); }});
  for (mien::Frame frame; performer->wait_next(frame);) {
  }
  const mien::Performance left = performer->begin();
  performer.reset();
  EXPECT_THROW(failed.wait(), std::range_error);
  EXPECT_FALSE(left.feed("[joy] Too late."));
  EXPECT_TRUE(left.wait().cancelled);
}

TEST(Performer, PlaysByItselfToAUrl) {
  const std::string path = testing::TempDir() + "mien-api-" + std::to_string(getpid()) + ".csv";
  {
    mien::Performer performer({.send = {"csv:" + path}, .keep_alive = true});
    performer.say("Hello there.");
    const mien::Performance second = performer.say("Goodbye.");
    performer.wait();
    EXPECT_EQ(second.outcome().value_or(mien::Heard()).text, "Goodbye.");
    mien::Frame frame;
    EXPECT_THROW(performer.next(frame), std::invalid_argument);
  }
  std::ifstream file(path);
  EXPECT_GT(std::count(std::istreambuf_iterator<char>(file), {}, '\n'), 100);
  std::filesystem::remove(path);
}

TEST(Conversation, AnswersRemembersAndIsSaved) {
  mien::Conversation conversation;
  std::string pieces;
  const mien::Reply reply =
      conversation.reply("I am so happy today!",
                         {.emotion = "Happy", .on_text = [&](std::string_view piece) { pieces += piece; }});
  EXPECT_EQ(reply.heard, "joy");
  EXPECT_EQ(reply.emotion, "joy");
  EXPECT_EQ(reply.text, pieces);
  EXPECT_STREQ(reply.writer, "model");
  EXPECT_FALSE(conversation.interrupt());

  const std::string saved = conversation.to_json();
  EXPECT_THROW(conversation.reply(" "), std::runtime_error);
  EXPECT_THROW(conversation.reply("Hi", {.emotion = "nonsense"}), std::runtime_error);
  EXPECT_THROW(conversation.load_json("{"), std::runtime_error);
  EXPECT_EQ(conversation.to_json(), saved);

  mien::Conversation other = conversation.another();
  EXPECT_TRUE(other.history().empty());
  other.load_json(saved);
  EXPECT_EQ(other.history().at(1).text, reply.text);
  EXPECT_EQ(other.reply("Thank you.").text, conversation.reply("Thank you.").text);
}

TEST(Conversation, TactReachesThePerformer) {
  mien::Performer performer({.silent = true});
  mien::Reply reply = mien::Conversation().reply("My dog died yesterday and I am so sad.");
  reply.text = "[joy] Hooray, that is wonderful!";
  reply.face.emotion.clear();
  EXPECT_NE(performer.render(reply).sentences.at(0).action, "joy");
  EXPECT_EQ(performer.render(reply.text).sentences.at(0).action, "joy");
}

TEST(Conversation, KeepsOnlyWhatWasHeard) {
  mien::Conversation conversation;
  mien::Performer performer({.silent = true});
  const mien::Reply reply =
      conversation.reply("I want to kill myself.", performer);  // its reply is fixed, and long
  EXPECT_STREQ(reply.writer, "safeguard");
  EXPECT_EQ(conversation.history().at(1).text, reply.text);
  mien::Frame frame;
  for (int count = 0; count < 60; ++count) ASSERT_TRUE(performer.wait_next(frame));
  EXPECT_TRUE(conversation.interrupt());
  const std::string heard = conversation.history().at(1).text;
  EXPECT_TRUE(reply.text.starts_with(heard)) << heard;
  EXPECT_LT(heard.size(), 40);

  // The next turn interrupts too, and of this reply nothing has sounded.
  conversation.reply("Hello.", performer);
  conversation.reply("Are you there?");
  EXPECT_FALSE(performer.busy());
  EXPECT_EQ(conversation.history().at(3).text, "Are you there?");
}

TEST(Conversation, ManyRunSideBySideAndOneTakesTurns) {
  mien::Conversation shared({.seed = 7});
  const std::string expected = shared.another().reply("I got the job!").text;
  mien::Performer performer;
  std::atomic<bool> done = false;
  std::thread audio([&] {
    for (std::vector<std::int16_t> block(256); !done; std::this_thread::yield()) {
      performer.read_audio(block.data(), block.size());
      performer.current_frame();
    }
  });
  on_threads(4, [&](int) {
    EXPECT_EQ(shared.another().reply("I got the job!").text, expected);
    shared.reply("How are you?", performer);
    shared.interrupt();
    EXPECT_EQ(performer.render("Hello.").sentences.size(), 1);
  });
  performer.wait();
  done = true;
  audio.join();
  EXPECT_EQ(std::ranges::count(shared.history(), false, &mien::Turn::own), 4);
}

}  // namespace
