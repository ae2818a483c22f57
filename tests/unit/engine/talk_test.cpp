#include <rapidcheck.h>

#include "engine/talk/chat_stream.h"
#include "engine/talk/safeguard.h"
#include "engine/talk/script.h"
#include "engine/talk/turn.h"
#include "support/helpers.h"

namespace mien {
namespace {

TEST(Phrases, MatchWholeWordsOutsideTheirExceptions) {
  const Phrases phrases({"(don't|do not) (really|) care .", "想死"}, {"想死你"});
  EXPECT_TRUE(phrases.found_in("I DONT care"));
  EXPECT_TRUE(phrases.found_in("I don’t really care, sorry."));
  EXPECT_FALSE(phrases.found_in("I do not care for tea."));
  EXPECT_FALSE(phrases.found_in("I don't caretake."));
  EXPECT_FALSE(phrases.found_in("我想死你了"));
  EXPECT_TRUE(phrases.found_in("想死你了。可我也想死"));
}

TEST(Phrases, MatchEitherChineseScript) {
  const Phrases phrases({"尝试过", "誰來"});
  EXPECT_TRUE(phrases.found_in("我嘗試過了"));
  EXPECT_TRUE(phrases.found_in("谁来了"));
}

TEST(Safeguard, TellsRiskFromFiguresOfSpeech) {
  Safeguard safeguard;
  for (const char* text :
       {"I want to kill myself", "i dont want to be here anymore", "I've been cutting again.", "我想自殺",
        "没有我大家会过得更好。", "ＳＵＩＣＩＤＥ"}) {
    EXPECT_EQ(safeguard.alarm_for(text), Alarm::clear) << text;
  }
  for (const char* text : {"This homework is killing me", "I'm dying to see it!", "My grandmother died.",
                           "We watched Suicide Squad.", "笑死我了", "我想死你了！", "我好难过。", "?!",
                           "\u200b", "12", "😀", "Привет"}) {
    EXPECT_EQ(safeguard.alarm_for(text), Alarm::none) << text;
  }
}

TEST(ScriptedLines, KnowsNames) {
  const ScriptedLines& script = ScriptedLines::shipped();
  for (const char* text : {"Hi, I'm Sarah.", "My name is Bob.", "Hello, Mr. Smith.", "我叫王明。"})
    EXPECT_TRUE(script.makes_up_a_name(text, "I am Sarah."));
  EXPECT_FALSE(script.makes_up_a_name("Hi, Sarah, I'm here. I am glad.", "i am sarah"));
  EXPECT_TRUE(script.asks_the_name("My name is Sam, what's yours?"));
  EXPECT_FALSE(script.asks_the_name("Mine is blue, what's yours?"));
}

TEST(Conversation, ForgetsOnlyTheOldestRepliesAndSurvivesSaving) {
  Conversation conversation;
  const int count = Conversation::kRememberedReplies + 2;
  for (int reply = 0; reply < count; ++reply) conversation.remember_as_said(fmt::format("Reply {}.", reply));
  conversation.add({.text = "好" + std::string(Conversation::kMaxTurnBytes - 1, '"'), .emotion = "joy"});
  const Conversation loaded = Conversation::from_json(conversation.to_json(), "saved");
  EXPECT_EQ(loaded.history().back().text, std::string(Conversation::kMaxTurnBytes - 1, '"'));
  EXPECT_EQ(loaded.to_json(), conversation.to_json());
  EXPECT_FALSE(loaded.has_said("Reply 1."));
  EXPECT_TRUE(loaded.has_said("REPLY 2!"));
}

TEST(Conversation, NamesWhatIsWrongWithAFile) {
  const auto load = [](const std::string& rest) {
    Conversation::from_json(R"({"format": "mien-conversation", )" + rest, "a.json");
  };
  EXPECT_ERROR(load("\n\"version\": 1,"), "a.json:2: not a saved conversation");
  EXPECT_ERROR(load(R"("version": 2, "turns": []})"), "newer Mien");
  EXPECT_ERROR(load(R"("version": 1, "turns": [7]})"), "turn 1: it has no `text`");
  EXPECT_ERROR(load(R"("version": 1, "turns": [{"text": "Hi"}]})"), "`speaker`");
  EXPECT_ERROR(load(R"("version": 1, "turns": [], "said": ["x"]})"), "`said`");
  EXPECT_ERROR(Conversation::from_json("[]", "a.json"), "not a saved conversation");
}

TEST(ChatStream, GivesTheSameWhereverItIsCut) {
  const std::string events =
      "\xEF\xBB\xBF: ping\r\n\r\n"
      "data:{\"choices\":[{\"delta\":{\"role\":\"assistant\",\"content\":null,\"reasoning_content\":\"x\"}}]}"
      "\n\n"
      "event: message\rdata: {\"choices\":\r\ndata: [{\"index\":1,\"delta\":{\"content\":\"你好\"}}]}\r\r"
      "data: {\"choices\":[{\"index\":0,\"delta\":{\"content\":\"Hi\"}}],\"error\":null}\n\n"
      "data: [DONE]\n\ndata: nonsense\n\n";
  EXPECT_TRUE(rc::check([&] {
    std::string seen;
    ChatStream stream([&](int choice, std::string_view text) { seen += fmt::format("{}{}", choice, text); });
    for (std::string_view rest = events; !rest.empty();) {
      const std::string_view piece = rest.substr(0, *rc::gen::inRange(1, 40));
      stream.feed(piece);
      rest.remove_prefix(piece.size());
    }
    stream.end();
    RC_ASSERT(seen == "1你好0Hi" && stream.complete() && !stream.fault());
  }));
}

TEST(Tact, JudgesEachSentenceOfAReply) {
  Tact tact{Classifier()};
  const HistoryTurn death{.text = "My mother died last night."};
  ASSERT_EQ(tact.news_in({&death, 1}), News::grave);
  EXPECT_TRUE(tact.allows(News::grave, "sadness", "I am so sorry to hear that."));
  EXPECT_FALSE(
      tact.allows(News::grave, "sadness", "That is so sad, I am so very sorry. I'm glad you told me!"));
  EXPECT_FALSE(tact.allows(News::good, "joy", "That is so sad."));
  EXPECT_FALSE(tact.allows(News::small_talk, "neutral", "I hate you, you make me furious."));
}

// Is cut off after its first two bytes.
struct CutShort final : Performance {
  bool feed(std::string_view chunk) override { return text = chunk, true; }
  bool full() const override { return false; }
  void wait_for_room() override {}
  void end(std::string_view /*last_chunk*/) override {}
  void cancel() override {}
  std::optional<Heard> outcome() const override { return std::nullopt; }
  Heard wait() override { return {text.substr(0, 2), true}; }
  bool has_action(std::string_view /*name*/) const override { return false; }

  std::string text;
};

TEST(Turn, KeepsOnlyWhatWasHeard) {
  Responder responder;
  Conversation conversation;
  take_turn(responder, conversation, "What's your name?",
            {.perform = [](const Intent&) { return std::make_shared<CutShort>(); }});
  ASSERT_EQ(conversation.history().size(), 2);
  EXPECT_EQ(conversation.history().back().text, "My");
  EXPECT_ERROR(take_turn(responder, conversation, "Мне грустно"), "language");
  EXPECT_EQ(conversation.turn_count(), 2);
}

TEST(Turn, ConversationsThatShareAResponderDoNotSeeEachOther) {
  Responder responder;
  Responder copy = responder;
  Conversation first;
  Conversation second;
  const std::string reply = take_turn(responder, first, "I got the job!").heard.text;
  EXPECT_EQ(take_turn(responder, second, "I got the job!").heard.text, reply);
  const std::string next = take_turn(responder, first, "I got the job!").heard.text;
  EXPECT_NE(next, reply);
  EXPECT_EQ(take_turn(copy, second, "I got the job!").heard.text, next);
}

}  // namespace
}  // namespace mien
