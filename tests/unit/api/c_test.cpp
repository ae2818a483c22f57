#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <mien/mien.h>

#include <array>
#include <cstddef>
#include <string>
#include <thread>

namespace {

#define EXPECT_STATUS(call, status, piece) \
  EXPECT_EQ(call, status);                 \
  EXPECT_THAT(mien_last_error(), testing::HasSubstr(piece))

TEST(C, Classifies) {
  auto options = MIEN_OPTIONS(mien_classifier_options);
  options.labels = "ekman";
  mien_classifier* classifier = nullptr;
  ASSERT_EQ(mien_classifier_new(&options, &classifier), MIEN_OK);
  EXPECT_EQ(mien_classifier_label_count(classifier), 7);
  EXPECT_EQ(mien_classifier_label(classifier, 7), nullptr);

  std::array<const char*, 2> texts{"I am so happy!", "我好难过"};
  std::array<mien_classification*, 2> results{};
  ASSERT_EQ(mien_classify_all(classifier, texts.data(), 2, 0, results.data()), MIEN_OK);
  EXPECT_STREQ(mien_classifier_label(classifier, results[0]->index), "joy");
  mien_words* words = nullptr;
  ASSERT_EQ(mien_driving_words(classifier, texts[0], &words), MIEN_OK);

  mien_classification* refused = results[0];
  EXPECT_STATUS(mien_classify(classifier, "\xff", &refused), MIEN_FAILED, "UTF-8");
  EXPECT_EQ(refused, nullptr);
  mien_classifier_free(classifier);  // results do not need it
  EXPECT_STREQ(results[1]->label, "sadness");
  EXPECT_LT(results[1]->valence, 0);
  EXPECT_STREQ(words->words[0], "happy");
  mien_words_free(words);
  for (mien_classification* result : results) mien_classification_free(result);
}

TEST(C, OptionsOfAnotherVersionWork) {
  struct {
    mien_classifier_options known;
    double later;
  } newer{{sizeof newer}, 0};
  mien_classifier* classifier = nullptr;
  EXPECT_EQ(mien_classifier_new(&newer.known, &classifier), MIEN_OK);
  mien_classifier_free(classifier);
  newer.later = 1;
  EXPECT_STATUS(mien_classifier_new(&newer.known, &classifier), MIEN_WRONG_CALL, "newer Mien");

  mien_classifier_options older{offsetof(mien_classifier_options, labels), nullptr, "not read"};
  EXPECT_EQ(mien_classifier_new(&older, &classifier), MIEN_OK);
  mien_classifier_free(classifier);
  older.size = 0;
  EXPECT_STATUS(mien_classifier_new(&older, &classifier), MIEN_WRONG_CALL, "MIEN_OPTIONS");
}

TEST(C, NullIsRefusedAndEachThreadHasItsOwnError) {
  mien_classification* result = nullptr;
  const mien_frame* frame = nullptr;
  EXPECT_STATUS(mien_classifier_new(nullptr, nullptr), MIEN_WRONG_CALL, "result is NULL");
  EXPECT_STATUS(mien_classify(nullptr, "Hi", &result), MIEN_WRONG_CALL, "classifier is NULL");
  EXPECT_STATUS(mien_classify_all(nullptr, nullptr, 1, 1, &result), MIEN_WRONG_CALL, "texts is NULL");
  EXPECT_STATUS(mien_performer_next(nullptr, &frame), MIEN_WRONG_CALL, "performer is NULL");
  EXPECT_STATUS(mien_performance_feed(nullptr, "a", 1), MIEN_WRONG_CALL, "performance is NULL");
  EXPECT_STATUS(mien_conversation_reply(nullptr, "Hi", nullptr, nullptr, nullptr), MIEN_WRONG_CALL,
                "conversation");
  EXPECT_STATUS(mien_set_data_folder("/no/such/folder"), MIEN_FAILED, "models/ and assets/");
  std::thread([] { EXPECT_STREQ(mien_last_error(), ""); }).join();
  EXPECT_EQ(mien_performer_channel(nullptr, 0), nullptr);
  EXPECT_EQ(mien_performer_busy(nullptr), 0);
  mien_performer_free(nullptr);
  mien_reply_free(nullptr);
  mien_clip_free(nullptr);
}

TEST(C, PerformsOnTheCallersClock) {
  auto options = MIEN_OPTIONS(mien_performer_options);
  options.rig = "three-servo";
  mien_performer* performer = nullptr;
  ASSERT_EQ(mien_performer_new(&options, &performer), MIEN_OK);
  EXPECT_EQ(mien_performer_why_silent(performer), nullptr);
  std::array<float, 3> values{};
  EXPECT_STATUS(mien_performer_current_frame(performer, values.data(), 2, nullptr), MIEN_WRONG_CALL,
                "room for 3");
  EXPECT_STATUS(mien_performer_read_audio(performer, nullptr, 8, 1, nullptr), MIEN_WRONG_CALL, "null");
  EXPECT_STATUS(mien_performer_read_audio(performer, values.data(), 1, 0, nullptr), MIEN_WRONG_CALL,
                "channels");
  ASSERT_EQ(mien_performer_current_frame(performer, values.data(), 3, nullptr), MIEN_OK);
  EXPECT_FLOAT_EQ(values[2], mien_performer_channel(performer, 2)->rest);

  std::string subtitles;
  auto manner = MIEN_OPTIONS(mien_performance_options);
  manner.on_sentence = [](void* user, const mien_sentence* sentence) {
    *static_cast<std::string*>(user) += sentence->text;
  };
  manner.user = &subtitles;
  mien_performance* performance = nullptr;
  ASSERT_EQ(mien_performer_begin(performer, &manner, &performance), MIEN_OK);
  EXPECT_EQ(mien_performance_feed(performance, "Hello. Goodbye. Not this.", 15), MIEN_OK);
  mien_heard* heard = nullptr;
  EXPECT_EQ(mien_performance_outcome(performance, &heard), MIEN_OK);
  EXPECT_EQ(heard, nullptr);
  EXPECT_EQ(mien_performance_end(performance), MIEN_OK);
  std::size_t frames = 0;
  std::size_t samples = 0;
  for (const mien_frame* frame = nullptr; mien_performer_wait_next(performer, &frame) == MIEN_OK && frame;
       ++frames) {
    samples += frame->sample_count;
  }
  EXPECT_EQ(samples, frames * mien_performer_sample_rate(performer) / MIEN_FRAMES_PER_SECOND);
  EXPECT_EQ(subtitles, "Hello.Goodbye.");
  mien_performer_free(performer);
  ASSERT_EQ(mien_performance_wait(performance, &heard), MIEN_OK);
  EXPECT_STREQ(heard->text, "Hello. Goodbye.");
  mien_heard_free(heard);
  mien_performance_free(performance);
}

TEST(C, TalksAndLetsNoExceptionOut) {
  mien_conversation* conversation = nullptr;
  mien_performer* performer = nullptr;
  ASSERT_EQ(mien_conversation_new(nullptr, &conversation), MIEN_OK);
  ASSERT_EQ(mien_performer_new(nullptr, &performer), MIEN_OK);
  mien_reply* reply = nullptr;
  auto options = MIEN_OPTIONS(mien_reply_options);
  options.on_text = [](void*, const char*) { throw 42; };
  EXPECT_STATUS(mien_conversation_reply(conversation, "Hi", performer, &options, &reply), MIEN_FAILED,
                "callback");
  EXPECT_EQ(mien_performer_busy(performer), 0);

  ASSERT_EQ(mien_conversation_reply(conversation, "I am so sad.", nullptr, nullptr, &reply), MIEN_OK);
  EXPECT_STREQ(reply->heard, "sadness");
  EXPECT_GT(reply->face->never_count, 0);
  mien_clip* clip = nullptr;
  ASSERT_EQ(mien_performer_render(performer, reply->text, reply->face, &clip), MIEN_OK);
  EXPECT_THAT(reply->text, testing::StartsWith(clip->sentences[0]->text));
  EXPECT_EQ(clip->channel_count, 12);

  char* json = nullptr;
  ASSERT_EQ(mien_conversation_to_json(conversation, &json), MIEN_OK);
  EXPECT_THAT(json,
              testing::AllOf(testing::HasSubstr("I am so sad."), testing::Not(testing::HasSubstr("\"Hi\""))));
  EXPECT_EQ(mien_conversation_load_json(conversation, json), MIEN_OK);
  EXPECT_STATUS(mien_conversation_load(conversation, "/no/such/file"), MIEN_FAILED, "/no/such/file");
  mien_text_free(json);
  mien_clip_free(clip);
  mien_reply_free(reply);
  mien_performer_free(performer);
  mien_conversation_free(conversation);
}

}  // namespace
