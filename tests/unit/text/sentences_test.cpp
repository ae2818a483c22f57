#include "text/sentences.h"

#include "support/helpers.h"
#include "text/unicode.h"

namespace mien {
namespace {

using testing::ElementsAre;

// Each "|" marks a break that is expected.
void expect_breaks(std::string marked) {
  std::string joined;
  std::string text = marked;
  std::erase(text, '|');
  for (const std::string_view sentence : split_sentences(text)) joined += std::string(sentence) + '|';
  for (std::size_t at = 0; (at = marked.find("| ")) != std::string::npos;) marked.erase(at + 1, 1);
  EXPECT_EQ(joined, marked + '|');
}

TEST(Sentences, EndAtStopsInAnyScript) {
  expect_breaks("It works.| Really?!| yes it does.| no final stop");
  expect_breaks("Good morning!| 今天我很开心。|他说：“走吧！”|嗯，好的");
  expect_breaks("Hôm nay trời đẹp.| Đi nhé.");
  expect_breaks("So do I.| No.| He came 1st.| I didn't.| Stop!|Now.");
  expect_breaks("We won! 🎉👍🏽| Come along.");
}

TEST(Sentences, DoNotEndInAbbreviationsOrNumbers) {
  expect_breaks("Dr. Wu paid $2,100.75 at 5 p.m. on Jan. 3.| It rose 4.5%.");
  expect_breaks("J. K. Smith likes figs, e.g. Turkish ones, etc.| See example.com/a?b=1 or No. 5.");
  expect_breaks("Ask\u00A0Dr.\u00A0Wu or “Mr. Li”.| He wouldn’t.| Fine.");
  expect_breaks("1. Feed the cat.");
  expect_breaks("体温是37.5度。|票价1,200.00元！");
  expect_breaks("Well... maybe.| \"Why?\" she asked.| \"Because.\"| ...and so on");
}

TEST(Sentences, EndAfterInitialsOnlyBeforeAWordThatOpensOne) {
  expect_breaks("I live in the U.S.| It is big.| Take plan B.| We're late.");
  expect_breaks("The U.S. Navy and U.S. IT firms met J. A. Smith.");
  expect_breaks("B. The second one");
}

TEST(Sentences, PassagesAreWholeSentences) {
  std::string_view text = "One. Two. Three. ";
  EXPECT_EQ(take_passage(text, 6), "One. Two. ");
  EXPECT_EQ(take_passage(text, 60), "Three. ");
  EXPECT_EQ(text, "");
}

TEST(Sentences, EndAtLineBreaks) {
  EXPECT_THAT(split_sentences("\xEF\xBB\xBFOne\r\n\r\n two \n"), ElementsAre("One", "two"));
  EXPECT_THAT(split_sentences(" \n\u3000"), ElementsAre());
}

TEST(Sentences, EndlessOnesAreCutBetweenCharactersAndLoseNothing) {
  for (const std::string piece : {"word ", "很", "a, b", ".", "Dr. "}) {
    std::string text;
    while (text.size() < 5000) text += piece;
    std::string joined;
    for (const std::string_view sentence : split_sentences(text)) {
      EXPECT_LE(sentence.size(), kMaxSentenceBytes);
      EXPECT_EQ(find_invalid_utf8(sentence), std::string_view::npos);
      joined += sentence;
    }
    std::erase(text, ' ');
    std::erase(joined, ' ');
    EXPECT_EQ(joined, text);
  }
}

}  // namespace
}  // namespace mien
