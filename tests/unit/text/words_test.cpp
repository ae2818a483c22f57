#include "text/words.h"

#include <fmt/format.h>
#include <rapidcheck.h>

#include "support/helpers.h"
#include "text/language.h"
#include "text/tokenizer.h"
#include "text/unicode.h"

namespace mien {
namespace {

std::string split(std::string_view text, ChineseUnit unit = ChineseUnit::words) {
  return fmt::to_string(fmt::join(WordSplitter(unit).split(text), "|"));
}

TEST(Words, AreFoldedAndKeepApostrophesAndNumbersWhole) {
  EXPECT_EQ(split("Don’t pay $1,250.50 at 9:30, ＯＫ?!"), "don't|pay|$|1,250.50|at|9:30|,|ok|?|!");
  EXPECT_EQ(split("'Café'😄\u00a0❤️"), "'|café|'|😄|❤");
  EXPECT_EQ(split(" \t\r\n"), "");
}

TEST(Words, SegmentedChineseSplitsLikePlainChinese) {
  EXPECT_EQ(split("我们 今 天 很 happy。"), split("我们今天很happy。"));
  EXPECT_THAT(split("我们今天去北京"), testing::HasSubstr("|北京"));
  EXPECT_EQ(split("很 开心", ChineseUnit::characters), "很|开|心");
}

TEST(Words, OfEveryLengthEndAtTheBytesNextToTheLetters) {
  for (std::size_t length = 1; length < 20; ++length) {
    for (const char mark : std::string_view("@[`{")) {
      const std::string small(length, length % 2 == 0 ? 'a' : 'z');
      const std::string capital(length, length % 2 == 0 ? 'A' : 'Z');
      EXPECT_EQ(split(fmt::format("{}{}{}", capital, mark, small)), fmt::format("{0}|{1}|{0}", small, mark));
      EXPECT_EQ(split(fmt::format("{0}é {0}", small)), fmt::format("{0}é|{0}", small));
    }
  }
}

TEST(Words, JoinWithCapitalsAndSpacing) {
  WordSplitter splitter;
  EXPECT_EQ(
      join_words(splitter.split_as_written("oh no ! I said \" stop \" ( twice ) . well - done , 5 % off ?")),
      "Oh no! I said \"stop\" (twice). Well-done, 5% off?");
}

TEST(Unicode, NamesTheFirstBadByte) {
  EXPECT_ERROR(require_utf8("caf\xe9 au lait"), "byte 4 is 0xE9");
  EXPECT_EQ(trimmed("\uFEFF\u3000 a b \n"), "a b");
}

TEST(Language, FollowsTheScript) {
  EXPECT_EQ(detect_language("Hello"), Language::english);
  EXPECT_EQ(detect_language("我的iPhone坏了"), Language::chinese);
  EXPECT_EQ(detect_language("今日はとても悲しいです"), Language::other);
  EXPECT_EQ(detect_language("Мне грустно"), Language::other);
  EXPECT_EQ(detect_language("123 ?! 😄"), std::nullopt);
}

TEST(Vocabulary, FindsFoldedWordsAndKeepsSpellings) {
  Vocabulary words;
  for (int number = 0; number < 500; ++number) words.add(fmt::format("Word{}", number));
  const Vocabulary copy = Vocabulary::from_lines(words.lines());
  EXPECT_EQ(copy.spelling(copy.find("word321")), "Word321");
  EXPECT_EQ(copy.find("word500"), Vocabulary::kUnknown);
}

class Reading : public testing::Test {
 protected:
  std::string read(std::string_view text) {
    std::vector<int> ids;
    tokenizer.encode(text, ids);
    std::string spelled;
    for (const int id : ids) spelled.append(spelled.empty() ? "" : " ") += words.spelling(id);
    return spelled;
  }

  Vocabulary words = Vocabulary::from_lines("so\ngod\ngood\nhappy\nterrible\ndog\nthe\nis\n开\n心\n");
  WordReading reading{ChineseUnit::characters, true, "開开", "je suis"};
  WordTokenizer tokenizer{words, reading};
};

TEST_F(Reading, RepairsStretchedMisspeltAndTraditionalWords) {
  EXPECT_EQ(read("soooo goooood hapy terribel terrable dog's"), "so good happy terrible terrible dog");
  EXPECT_EQ(read("開心 xylophone"), "开 心 <unknown>");
}

TEST(Tokenizer, ReadsChineseAsItsWordsWhateverItRemembers) {
  const std::vector<std::string> pieces = {"开",     "心",     "開", "鑫", "〇", "⼼",     "，", "。",
                                           "．",     "：",     "＇", "’",  "“",  "…",      "＝", "\u0338",
                                           "\u0301", "\uFE0F", "❤",  "😄",  "　", " ",      "1",  "１",
                                           "a",      "Ａ",     "'",  ".",  "か", "\u3099", "㈠", "\u200B"};
  WordSplitter splitter(ChineseUnit::characters);
  Vocabulary vocabulary;
  for (const std::string_view word : splitter.split("开心〇,。.:'\"=≠❤😄 1 a a1 1a aa 1.1 1,1 a'a á か が"))
    vocabulary.add(word);
  const WordReading reading;
  WordTokenizer tokenizer(vocabulary, reading);
  EXPECT_TRUE(rc::check([&] {
    for (int round = 0; round < 50; ++round) {
      std::string text = "心心心心";
      for (const std::string& piece :
           *rc::gen::container<std::vector<std::string>>(6, rc::gen::elementOf(pieces)))
        text += piece;
      std::vector<int> expected;
      for (const std::string_view word : splitter.split(text)) expected.push_back(vocabulary.find(word));
      std::vector<int> ids;
      tokenizer.encode(text, ids);
      RC_ASSERT(ids == expected);
    }
  }));
}

TEST(Negation, MarksWordsUntilTheClauseEnds) {
  const Vocabulary words = Vocabulary::from_lines("not\nso\nglad\n,\n");
  const WordReading reading{.negation = "not never\n, but\n"};
  std::vector<int> ids;
  WordTokenizer(words, reading).encode("so odd not so glad, so", ids);
  EXPECT_THAT(ids, testing::ElementsAre(3, 0, 2, 6 + 3, 6 + 4, 5, 3));
}

TEST_F(Reading, TellsAnotherLanguageFromUnknownNames) {
  read("je suis malheureuse");
  EXPECT_TRUE(tokenizer.last_was_foreign());
  read("the dog is Rzepka Wojciech");
  EXPECT_FALSE(tokenizer.last_was_foreign());
}

}  // namespace
}  // namespace mien
