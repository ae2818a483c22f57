#include <cmath>
#include <map>
#include <numeric>
#include <sstream>

#include "corpus/lexicon.h"
#include "corpus/splits.h"
#include "corpus/word_vectors.h"
#include "support/helpers.h"
#include "text/profanity.h"

namespace mien {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

Record dialogue(const std::vector<std::string>& texts) {
  Record record;
  for (const std::string& text : texts) record.turns.push_back({.text = text});
  return record;
}

Record labelled(const std::string& text, const std::string& label) { return {.turns = {{text, {label}}}}; }

std::vector<std::string> texts_of(const std::vector<Record>& records) {
  std::vector<std::string> texts;
  for (const Record& record : records) {
    for (const Turn& turn : record.turns) texts.push_back(turn.text);
  }
  std::sort(texts.begin(), texts.end());
  return texts;
}

TEST(Overlap, IgnoresCaseSpacesAndPunctuation) {
  EXPECT_EQ(overlap_key("I ’ m fine , OK ?"), overlap_key("i'm fine ｏｋ"));
  EXPECT_EQ(overlap_key("你 好 ！"), overlap_key("你好"));
  EXPECT_NE(overlap_key("on"), overlap_key("no"));
  EXPECT_NE(overlap_key("well 😀"), overlap_key("well 😢"));
}

TEST(Overlap, RemovesCopiesAndCutsDialoguesThatShareAGreeting) {
  OverlapIndex index;
  index.add(dialogue({"x", "hi", "hello"}));
  index.add(dialogue({"alone."}));
  const auto pruned = [&](Record record) { return index.prune(record); };
  EXPECT_EQ(pruned(dialogue({"hi", "hello", "c"})), Pruned::everything);
  EXPECT_EQ(pruned(dialogue({"Alone"})), Pruned::everything);
  EXPECT_EQ(pruned(dialogue({"Hello.", "Hi!"})), Pruned::nothing);
  Record greeting = dialogue({"Hi!", "Hello.", "a", "b"});
  EXPECT_EQ(index.prune(greeting), Pruned::some_turns);
  EXPECT_THAT(texts_of({greeting}), ElementsAre("a", "b"));
}

TEST(Overlap, ACutDialogueStillStartsWithItsFirstSpeaker) {
  Record named = dialogue({"hi", "hello", "a", "b", "c"});
  for (int turn = 0; turn < 5; ++turn) named.turns[turn].speaker = turn % 3 == 0 ? "guest" : "host";
  OverlapIndex held_out;
  held_out.add(dialogue({"hi", "hello"}));
  EXPECT_EQ(held_out.prune(named), Pruned::some_turns);
  EXPECT_THAT(texts_of({named}), ElementsAre("b", "c"));
}

TEST(Splits, ParsesThePapersRatios) {
  EXPECT_THAT(parse_ratios("9:0.5:0.5"), ElementsAre(9, 0.5, 0.5));
  EXPECT_THAT(parse_ratios("4v1"), ElementsAre(4, 0, 1));
  for (const char* bad : {"", "8", "8:1:", "8:-1:1", "0:1", "1:1:1:1", "nan:1", "a:b"}) {
    EXPECT_ERROR(parse_ratios(bad), "not a ratio");
  }
}

TEST(Splits, KeepsARareLabelInEveryPartAndDependsOnlyOnTheSeed) {
  std::vector<Record> records;
  records.reserve(103);
  for (int text = 0; text < 103; ++text)
    records.push_back(labelled(std::to_string(text), text < 3 ? "-1" : "1"));
  const Splits splits = split_records(records, {8, 1, 1}, 7);
  EXPECT_NEAR(splits.test.size(), 11, 1);
  EXPECT_NEAR(splits.validation.size(), 11, 1);
  for (const auto& part : {splits.train, splits.validation, splits.test}) {
    EXPECT_EQ(
        std::count_if(part.begin(), part.end(), [](auto& one) { return one.turns[0].labels[0] == "-1"; }), 1);
  }
  std::reverse(records.begin(), records.end());
  EXPECT_EQ(texts_of(split_records(records, {8, 1, 1}, 7).test), texts_of(splits.test));
  EXPECT_NE(texts_of(split_records(records, {8, 1, 1}, 8).test), texts_of(splits.test));
}

TEST(Splits, KeepsCopiesTogetherEvenUnderOtherLabels) {
  std::vector<Record> records;
  records.reserve(60);
  for (int text = 0; text < 60; ++text)
    records.push_back(labelled(std::to_string(text % 20), text < 30 ? "a" : "b"));
  const Splits splits = split_records(records, {1, 0, 1}, 1);
  for (const std::string& text : texts_of(splits.test))
    EXPECT_THAT(texts_of(splits.train), testing::Each(testing::Ne(text)));
  EXPECT_EQ(splits.test.size(), 30);
  EXPECT_THAT(splits.validation, IsEmpty());
}

TEST(Profanity, MatchesWholeWordsAndPhrases) {
  const TempFolder folder;
  ProfanityFilter filter;
  filter.add_list(folder.write("list.txt", "\uFEFFass\r\n# a comment\r\n\r\n Piss off \r\n性\r\n奶\r\n傻逼"));
  EXPECT_EQ(filter.find("You ASS!"), "ass");
  EXPECT_EQ(filter.find("oh, piss  off"), "Piss off");
  EXPECT_EQ(filter.find("你这个傻 逼啊"), "傻逼");
  EXPECT_EQ(filter.find("啊，奶！"), "奶");
  for (const char* innocent :
       {"a classic assumption", "piss, off", "a comment", "他性格好，爱喝牛奶", "鲜奶性价比高", ""}) {
    EXPECT_EQ(filter.find(innocent), std::nullopt) << innocent;
  }
  EXPECT_ERROR(filter.add_list(folder.write("gbk.txt", "ok\n\xC4\xCC\n")), "gbk.txt:2:");
  EXPECT_EQ(ProfanityFilter::built_in().find("What the fuck's that?"), "fuck");
}

TEST(WordVectors, ReadsBothTextFormatsAndWritesThemBack) {
  const TempFolder folder;
  for (const char* text :
       {"Cat 1 -2.5\n猫 0.1 3e-2\ncat 9 9\n", "\uFEFF2 2\r\nCat 1 -2.5 \r\n\r\n猫\t0.1\t0.03"}) {
    const WordVectors vectors = read_word_vectors(folder.write("v.txt", text));
    EXPECT_THAT(vectors[vectors.vocabulary.find("cat")], ElementsAre(1, -2.5));
    std::ostringstream out;
    write_word_vectors(vectors, out, true);
    EXPECT_EQ(out.str(), "2 2\nCat 1 -2.5\n猫 0.1 0.03\n");
  }
}

TEST(WordVectors, NamesTheLineThatIsWrong) {
  const TempFolder folder;
  EXPECT_ERROR(read_word_vectors(folder.write("v.txt", "a 1 2\nb 1\n")), "v.txt:2: expected a word and 2");
  EXPECT_ERROR(read_word_vectors(folder.write("v.txt", "a 1 2\nb 1 2 3\n")),
               "v.txt:2: expected a word and 2");
  EXPECT_ERROR(read_word_vectors(folder.write("v.txt", "a 1 nan\n")), "v.txt:1: \"nan\"");
  EXPECT_ERROR(read_word_vectors(folder.write("v.txt", "3 2\na 1 2\n")), "promises 3 words");
  EXPECT_ERROR(read_word_vectors(folder.write("v.txt", "")), "no word vectors");
}

TEST(Glove, PutsWordsOfOneTopicCloseTogether) {
  std::vector<std::vector<int>> texts(600);  // words 2 to 11 never meet words 12 to 21
  for (int text = 0; text < 600; ++text) {
    for (int word = 0; word < 8; ++word)
      texts[text].push_back(2 + text % 2 * 10 + combined_key(text, word) % 10);
  }
  const std::vector<std::span<const int>> spans(texts.begin(), texts.end());
  const WordVectors vectors{{}, 16, train_glove(spans, 23, {.dimension = 16, .epochs = 50})};
  const auto dot = [&](int a, int b) {
    return std::inner_product(vectors[a].begin(), vectors[a].end(), vectors[b].begin(), 0.0);
  };
  for (int word = 3; word < 12; ++word) EXPECT_GT(dot(2, word), dot(2, word + 10));
  EXPECT_EQ(dot(22, 22), 0);
  EXPECT_EQ(vectors.values, train_glove(spans, 23, {.dimension = 16, .epochs = 50}));
}

// The lists that grow from each text with twenty different numbers after it.
std::vector<std::vector<std::string>> grown(const std::map<std::string, int>& texts, const LabelSet& labels) {
  Vocabulary vocabulary;
  WordSplitter splitter;
  std::vector<std::vector<int>> ids;
  std::vector<LexiconSample> samples;
  for (const auto& [text, label] : texts) {
    for (int number = 0; number < 20; ++number) {
      std::vector<int>& words = ids.emplace_back();
      for (const std::string_view word : splitter.split(text + " " + std::to_string(number)))
        words.push_back(vocabulary.add(word));
      samples.push_back({words, label});
    }
  }
  std::vector<std::vector<std::string>> lists;
  for (const auto& list : grow_lexicon(samples, vocabulary, labels, 10)) {
    lists.emplace_back();
    for (const LexiconWord& entry : list) lists.back().push_back(entry.word);
  }
  return lists;
}

TEST(Lexicon, LearnsUnseededLabelsWithoutMarksOrFunctionWords) {
  const auto lists = grown({{"my refund 42 today!", 0}, {"the parcel today", 1}, {"hello today", 2}},
                           LabelSet({"billing", "shipping", "other"}));
  EXPECT_THAT(lists, ElementsAre(ElementsAre("refund"), ElementsAre("parcel"), IsEmpty()));
}

TEST(Lexicon, GrowsFromSeedsThroughUnlabelledTexts) {
  const auto lists = grown({{"happy yippee today", -1}, {"伤心 sob today", -1}, {"bus today", -1}},
                           LabelSet({"Happiness", "sad"}));
  EXPECT_THAT(lists,
              ElementsAre(UnorderedElementsAre("happy", "yippee"), UnorderedElementsAre("伤心", "sob")));
}

}  // namespace
}  // namespace mien
