#include "corpus/reader.h"

#include <fmt/format.h>
#include <rapidcheck.h>

#include <sstream>

#include "corpus/input/detokenize.h"
#include "corpus/sheets/cell_values.h"
#include "corpus/sheets/sheet_writer.h"
#include "corpus/sheets/zip.h"
#include "support/helpers.h"

namespace mien {
namespace {

using testing::ElementsAre;

class Reading : public testing::Test {
 protected:
  std::vector<Record> records(const Path& path, ReadOptions options = {}) {
    skipped_.clear();
    options.on_skipped = [&](const Skipped& entry) {
      skipped_.push_back(fmt::format("{} {}", entry.count, entry.reason));
    };
    return read_corpus(path, options);
  }

  // "speaker: text=label+label", with " / " between turns and " | " between records.
  std::string show(const Path& path, const ReadOptions& options = {}) {
    std::vector<std::string> shown;
    for (const Record& record : records(path, options)) {
      std::vector<std::string> turns;
      turns.reserve(record.turns.size());
      for (const Turn& turn : record.turns) {
        turns.push_back(fmt::format("{}{}{}{}{}", turn.speaker, turn.speaker.empty() ? "" : ": ", turn.text,
                                    turn.labels.empty() ? "" : "=", fmt::join(turn.labels, "+")));
      }
      shown.push_back(fmt::format("{}", fmt::join(turns, " / ")));
    }
    return fmt::format("{}", fmt::join(shown, " | "));
  }

  std::string read(const std::string& name, std::string_view bytes, const ReadOptions& options = {}) {
    return show(folder_.write(name, bytes), options);
  }

  TempFolder folder_;
  std::vector<std::string> skipped_;
};

TEST_F(Reading, TablesAsPeopleSaveThem) {
  for (const char* bytes : {
           "text,label\n\"Yes, great\",joy\nOh no,fear\n",
           "\xEF\xBB\xBFtext,label\r\n\"Yes, great\",joy\r\nOh no,fear",
           "text,label\r\"Yes, great\",joy\rOh no,fear\r",
           " Emotion ;TEXT\n Joy ;Yes, great\n;\n\nFEAR;Oh no\n",
           "sep=;\ntext;label\nYes, great;joy\nOh no;fear\n",
           "Comments\nExported, today\n\ntext,label,,\n\"Yes, great\",joy,,\nOh no,fear,,\n",
           "label, text\njoy, \"Yes, great\"\nfear, Oh no\n",
           "文本\t情绪\nYes, great\tjoy\nOh no\tfear\n",
           "joy,\"Yes, great\"\nfear,Oh no\n",
           "What they said,How it felt\n\"Yes, great\",joy\nOh no,fear\n",
       }) {
    EXPECT_EQ(read("a.csv", bytes), "Yes, great=joy | Oh no=fear") << bytes;
  }
}

TEST_F(Reading, Quotes) {
  EXPECT_EQ(read("a.csv", "text,label\r\n\"a\r\n\r\n\"\"b\"\"\",x\r\n5\" disk,\"y\"\r\n"),
            "a\n\n\"b\"=x | 5\" disk=y");
  EXPECT_EQ(read("a.tsv", "text\tlabel\n\"Hi\" I said\tx\n\"open\ty\nshut\"\tz\n"),
            "\"Hi\" I said=x | \"open=y | shut\"=z");
  EXPECT_EQ(read("a.csv", "text\nYes, great\nOh, no\n"), "Yes, great | Oh, no");
}

TEST_F(Reading, BrokenTablesNameFileLineAndCause) {
  EXPECT_ERROR(read("a.csv", "text,label\n\"a\nb\",x\n\"open,y\nc,z\n"), "a.csv:4: a quoted cell");
  EXPECT_ERROR(read("a.csv", "text,label\nok,x\nYes, great,joy\n"), "a.csv:3: \"joy\" is in column 3");
  EXPECT_ERROR(read("a.csv", "text,label\nok,x\ncaf\xE9,x\n"), "a.csv:3: byte 0xE9");
  EXPECT_ERROR(read("a.csv", "text,label,emotion\nok,x,y\n"), "--label-column");
  EXPECT_ERROR(read("a.csv", "first,second\nso it goes,and on\nmore of it,and so\n"), "--column");
  EXPECT_ERROR(read("a.csv", "text,label\nok,x\n", {.text_column = "body"}), "no column \"body\"");
  EXPECT_ERROR(read("a.csv", "text,joy,fear\nok,1,lots\n"), "a.csv:2: \"lots\"");
  EXPECT_ERROR(read("a.txt", std::string((16 << 20) + 1, 'a')), "a.txt:1: the line is longer");
  EXPECT_ERROR(records(folder_.path() / "missing.csv"), "No such file");
}

TEST_F(Reading, Encodings) {
  EXPECT_EQ(read("a.csv", "text,label\n\xB8\xDF\xD0\xCB,joy\n", {.encoding = "GBK"}), "高兴=joy");
  EXPECT_EQ(read("a.txt", std::string_view("\xFF\xFEh\0i\0\n\0", 8), {.encoding = "utf-16"}), "hi");
  std::string many = "a";  // so that a character straddles two blocks
  for (int count = 0; count < 40'000; ++count) many += "\xB8\xDF";
  EXPECT_EQ(read("a.txt", many, {.encoding = "gbk"}).size(), 120'001);
  EXPECT_ERROR(read("a.txt", "ok\n\xB8", {.encoding = "gbk"}), "a.txt:2: the text is not valid gbk");
  EXPECT_ERROR(read("a.txt", "ok", {.encoding = "klingon"}), "unknown encoding");
}

TEST_F(Reading, Labels) {
  EXPECT_EQ(read("a.csv", "text,labels\na,Joy; love;joy\nb,\"['fear', 'anger']\"\nc,No Emotion\nd,\n"),
            "a=joy+love | b=fear+anger | c=no emotion | d");
  EXPECT_EQ(read("a.csv", "text,label\na,1.0\nb,0\n", {.label_names = "calm,Joy"}), "a=joy | b=calm");
  EXPECT_ERROR(read("a.csv", "text,label\na,2\n", {.label_names = "calm,joy"}),
               "a.csv:2: label \"2\" has no name");
  EXPECT_FALSE(records(folder_.path() / "a.csv")[0].multi_label);
  EXPECT_EQ(read("a.csv", "text,hot,cold\na,x,\n", {.label_column = "hot,cold"}), "a=hot");

  const Path columns = folder_.write("b.csv", "text;Joy;Fear\na;0,5;2\nb;0;0\nc;;\n");
  EXPECT_EQ(show(columns), "a=fear+joy | b=neutral | c");
  EXPECT_THAT(records(columns)[0].turns[0].intensities, ElementsAre(2, 0.5));
  EXPECT_TRUE(records(columns)[1].multi_label);
}

TEST_F(Reading, NothingIsDroppedSilently) {
  EXPECT_EQ(read("a.csv", "Title\ntext,label\n,joy\na,x\ntext,label\n ,fear\n"), "a=x");
  EXPECT_THAT(skipped_, ElementsAre("1 row above the header", "2 row without text", "1 repeated header"));
}

TEST_F(Reading, DialoguesInTables) {
  EXPECT_EQ(read("a.csv",
                 "Utterance,Speaker,Emotion,Sentiment,Dialogue_ID,Utterance_ID\nb,B,joy,positive,0,1\na,A,"
                 "fear,negative,0,0\nc,A,joy,positive,1,0\n"),
            "A: a=fear / B: b=joy | A: c=joy");
  EXPECT_EQ(read("a.csv", "post,response,emotion\nhi,hello,joy\n"), "hi / hello=joy");
  EXPECT_EQ(read("a.csv", "conversation\n\"A: hi\n(later)\nB: at 5:30\"\n"), "A: hi / B: at 5:30");
  EXPECT_EQ(read("a.csv", "text,Scene_ID,Episode\na,1,1\nb,1,2\n"), "a | b");
  EXPECT_ERROR(read("a.csv", "dialogue_id,text\n1,a\n2,b\n1,c\n"), "a.csv:4: dialogue \"1\" goes on");
}

TEST_F(Reading, JsonShapes) {
  EXPECT_EQ(read("a.txt", R"([{"id": 1, "content": "a", "label": "Sad"}, {"id": 2, "content": "b]\""}])"),
            "a=sad | b]\"");
  EXPECT_EQ(read("a.json", R"({"version": 2, "data": [{"text": "a", "labels": ["joy", "love"]}]})"),
            "a=joy+love");
  EXPECT_EQ(read("a.json", R"(["a", "b"])"), "a | b");
  EXPECT_EQ(read("a.jsonl", "[\"a\", \"b\"]\n\n[\"c\"]"), "a / b | c");
  EXPECT_EQ(read("a.json", "{\"text\": \"a\"}\n{\"text\": \"b\", \"emotions\": {\"joy\": 0.2, \"fear\": 1}}"),
            "a | b=fear+joy");
  EXPECT_EQ(read("a.json", R"({"train": [["a", "b"]], "valid": [["c", "d"]]})", {.split = "dev"}), "c / d");
  EXPECT_EQ(
      read(
          "a.json",
          R"({"7": [{"speaker": "A", "utterance": "a"}], "t_8": {"content": [{"message": "b", "sentiment": "Happy"}]}})"),
      "A: a | b=happy");
  EXPECT_EQ(read("a.jsonl", R"({"dialog": ["a", "b"], "emotion": ["joy", "fear"]})"), "a=joy / b=fear");
  EXPECT_EQ(
      read(
          "a.jsonl",
          R"({"messages": [{"role": "system", "content": "s"}, {"role": "user", "content": [{"type": "text", "text": "a"}]}, {"role": "assistant", "content": "b"}]})"),
      "user: a / assistant: b");
  EXPECT_EQ(read("ecm.json", R"([[["p", 2, 0], [["q", 1, 0], ["r", 5, 0]]], [["s", 0, 0], ["t", 4, 0]]])"),
            "p=sadness / q=like | p=sadness / r=happiness | s=other / t=anger");
  EXPECT_EQ(read("a.txt", "[laughs] Hello\n{name} left\n"), "[laughs] Hello | {name} left");
}

TEST_F(Reading, BrokenJson) {
  EXPECT_ERROR(read("a.jsonl", "{\"text\": \"a\"}\n{\"text\": \n{\"text\": \"c\"}\n"),
               "a.jsonl:2: invalid JSON");
  EXPECT_ERROR(read("a.json", "[\n{\"text\": \"a\"},\n{\"text\":\n oops}]"), "a.json:4: invalid JSON");
  EXPECT_ERROR(read("a.json", "[\n{\"text\": \"a\"}"), "the end of the file");
  EXPECT_ERROR(read("a.json", "[{\"text\": \"a\"},\n{\"other\": 1}]"), "a.json:2: cannot tell");
  EXPECT_ERROR(read("a.json", std::string(1'000'000, '[')), "nested deeper");
}

TEST_F(Reading, PlainLinesWithAndWithoutLabels) {
  EXPECT_EQ(read("a.txt", "Yes, great\n\nOh no\n"), "Yes, great | Oh no");
  EXPECT_EQ(read("a.txt", "你 好\t你 也 好\n再 见\t好 的\n"), "你 好 / 你 也 好 | 再 见 / 好 的");
  EXPECT_EQ(read("a.txt", "so good\tjoy\nso bad\tsad\n"), "so good=joy | so bad=sad");
  folder_.write("mapping.txt", "0\tanger\n1\tjoy\n");
  folder_.write("val_labels.txt", "1\n\n");
  EXPECT_EQ(read("val_text.txt", "a\nb\n"), "a=joy | b=none");
  EXPECT_ERROR(read("val_text.txt", "a\nb\nc\n"), "val_text.txt:3:");
}

TEST_F(Reading, GoEmotionsFolder) {
  folder_.write("train.tsv", "\"Say \"\"hi\"\"\"\t17,27\teabcdef\n");
  folder_.write("dev.tsv", "Sad.\t25\tebcdefg\n");
  folder_.write("LICENSE.txt", "Terms");
  EXPECT_EQ(show(folder_.path(), {.split = "train"}), "Say \"hi\"=joy+neutral");
  EXPECT_EQ(records(folder_.path())[0].split, "validation");
  EXPECT_TRUE(records(folder_.path())[0].multi_label);
  EXPECT_EQ(records(folder_.path() / "dev.tsv")[0].split, "");
  EXPECT_ERROR(records(folder_.path(), {.split = "test"}), "has no test split");
  EXPECT_EQ(read("a.tsv", "text\tlabels\tid\na\t1\teabcdef\nb\t2\tebcdefg\n"), "a=1 | b=2");
}

TEST_F(Reading, DailyDialog) {
  folder_.write("test/dialogues_test.txt", "I ’ m here . __eou__ Why ? __eou__\nOne . __eou__\n");
  folder_.write("test/dialogues_emotion_test.txt", "0 6 \n4 4 \n");
  folder_.write("test/dialogues_act_test.txt", "1 2 \n1 \n");
  EXPECT_EQ(show(folder_.path(), {.split = "test"}), "I'm here.=none / Why?=surprise | One.");
  EXPECT_THAT(skipped_, ElementsAre("1 emotions of a dialogue that has another number of turns"));
  EXPECT_EQ(records(folder_.path())[0].turns[1].act, "question");
  EXPECT_EQ(read("zh.txt", "好。__eou__对。__eou__\t8\t1 1\t4 0\n"), "好。=happiness / 对。=none");
  EXPECT_EQ(records(folder_.path() / "zh.txt")[0].topic, "work");
}

TEST(Detokenized, GivesNormalText) {
  EXPECT_EQ(detokenized("That ’ s right.But I don't pay $ 3.50 , OK ?"),
            "That's right. But I don't pay $3.50, OK?");
  EXPECT_EQ(detokenized("He said \" no \" ( twice ) in the U.S.A at 9 : 30 a.m."),
            "He said \"no\" (twice) in the U.S.A at 9:30 a.m.");
}

TEST_F(Reading, EmpatheticDialogues) {
  folder_.write("sad.csv",
                "Dialog_ID,Type,Actor,Text,Label\nh1,situation,none,It "
                "broke,x\nh1,utterance,speaker,Oh,y\nh1,utterance,listener,Why?,z\n");
  folder_.write("splits.tsv", "Dialog_ID\tsplit\nh1\tvalid\n");
  EXPECT_EQ(show(folder_.path(), {.split = "validation"}), "speaker: Oh / listener: Why?");
  EXPECT_EQ(records(folder_.path())[0].topic, "sad");
  EXPECT_EQ(show(folder_.path(), {.format = "empathetic-situations"}), "It broke=sad");
  EXPECT_EQ(read("train.csv",
                 "conv_id,utterance_idx,context,prompt,speaker_idx,utterance\nh,1,proud,p,4,\"Yes_comma_ I "
                 "won\nh,2,proud,p,9,Wow\n"),
            "speaker: \"Yes, I won / listener: Wow");
}

TEST_F(Reading, PublishedTablesWithTheirColumnsInAnotherOrder) {
  EXPECT_EQ(read("sad.csv",
                 "Label;Text;Actor;Type;Dialog_ID\nx;It broke;none;situation;h\ny;Oh;speaker;utterance;h\n"),
            "speaker: Oh");
  EXPECT_EQ(
      read("a.csv",
           "utterance,prompt,context,utterance_idx,conv_id\n\"\"\"Yes\"\"_comma_ I won\",p,proud,1,h\n"),
      "speaker: \"Yes\", I won");
  EXPECT_EQ(read("a.csv", "chinese,name,emotion\n好,x/G00003_1_01_001,happy\n"), "01: 好=happy");
  EXPECT_ERROR(read("a.csv", "Dialog_ID,Type,Actor,Text\nh,utterance,speaker,Oh, no\n"),
               "a.csv:2: the header has 4 cells");
}

TEST_F(Reading, Xml) {
  const Path weibo = folder_.write(
      "a.xml",
      R"(<Data><weibo id="1" emotion-type1="like" emotion-type2="none"><sentence id="1" opinionated="N">a&amp;</sentence>
    <sentence id="2" opinionated="Y" emotion-1-type="like" emotion-2-type="fear">b</sentence></weibo></Data>)");
  EXPECT_EQ(show(weibo), "a&=none | b=like+fear");
  EXPECT_EQ(records(weibo)[1].line, 2);
  EXPECT_EQ(show(weibo, {.format = "nlpcc-posts"}), "a&b=like");
  EXPECT_EQ(read("cet_1.xml",
                 R"(<document><Joy>1.0</Joy><paragraph><Joy>1.0</Joy><sentence S="好"><Keywords Hate="0.9"/>
    <Joy>0.0</Joy><Hate>0</Hate><Love>0.4</Love><Sorrow>0.7</Sorrow><Anxiety>0.4</Anxiety><Surprise>0</Surprise>
    <Anger>0</Anger><Expect>0</Expect></sentence></paragraph></document>)"),
            "好=sorrow+love+anxiety");
  EXPECT_ERROR(read("a.xml", "<Data>\n<weibo>\n</Data>"), "a.xml:3: invalid XML");
}

TEST_F(Reading, OtherCorpora) {
  EXPECT_EQ(read("en-annotated.tsv", "Go away !\t1, 3\nbroken\n"), "Go away!=anger+disgust");
  EXPECT_EQ(read("neu_en.txt", "9\tA chair.\n"), "A chair.=neutral");
  EXPECT_EQ(
      read("a.qna", "# ? Hi\n- Hello\n\n**Filters:**\n- editorial = chitchat\n\n```markdown\nHey!\n```\n"),
      "Hi / Hey! | Hello / Hey!");
  EXPECT_EQ(read("a.yml", "categories:\n- AI\nconversations:\n- - a\n  - 'b: c'\n- [d, e]\n"),
            "a / b: c | d / e");
  EXPECT_ERROR(read("a.yml", "conversations:\n- - a\n  - b: c\n"), "a.yml:3:");
  EXPECT_EQ(read("a.csv",
                 "name,emotion,chinese\nx/G00003_1_02_002,sad,[over/]不[/over]\nx/"
                 "G00003_1_01_001,happy,好[laughing]\n",
                 {.split = "test"}),
            "01: 好=happy / 02: 不=sad");
  EXPECT_EQ(
      read(
          "a.json",
          R"([{"chat_logs": [{"text": "Hi", "task_data": {}, "id": "A"}, {"text": "Submit-Deal", "task_data": {"a": 1}, "id": "B"}]}])"),
      "A: Hi");
  folder_.write("blocked_workers.txt", "W2\n");
  EXPECT_EQ(read("films/a.csv",
                 "HITId,WorkerId,AssignmentStatus,Answer.sentence2,Answer.sentence1,Reject\n1,W1,Approved,b,"
                 "a,\n2,W2,Approved,d,c,\n3,W3,Rejected,f,e,\n"),
            "a / b");
  EXPECT_THAT(skipped_, ElementsAre("1 dialogue by a blocked worker", "1 rejected dialogue"));
}

TEST_F(Reading, AFolderIsOneCorpus) {
  folder_.write("films/a.csv", "text\na\n");
  folder_.write("music/b.jsonl", R"({"text": "b"})");
  folder_.write("cover.png", "");
  folder_.write(".git/c.txt", "c");
  EXPECT_EQ(show(folder_.path()), "a | b");
  EXPECT_THAT(skipped_, ElementsAre("1 file of an unknown kind"));
  EXPECT_EQ(records(folder_.path())[1].topic, "music");
}

TEST_F(Reading, WorkbookAsExcelWritesIt) {
  const Path path = folder_.path() / "a.xlsx";
  const auto write = [&](const std::string& sheet) {
    std::ofstream file(path, std::ios::binary);
    write_zip(
        file,
        {{"xl/_rels/workbook.xml.rels",
          R"(<R><Relationship Id="a" Type="x/worksheet" Target="s.xml"/><Relationship Id="b" Type="x/sharedStrings" Target="/t.xml"/></R>)"},
         {"xl/workbook.xml", R"(<workbook><sheets><sheet name="One" r:id="a"/></sheets></workbook>)"},
         {"t.xml",
          R"(<sst><si><t>text</t></si><si><r><t>so</t></r><r><t> </t></r><r><t>good_x0021_</t></r><rPh><t>no</t></rPh></si></sst>)"},
         {"xl/s.xml", sheet}});
  };
  write(
      R"(<x:sheetData><x:row r="2"><x:c r="B2" t="s"><x:v>0</x:v></x:c></x:row><x:row r="3"/><x:row r="4"><x:c r="B4" t="s"><x:v>1</x:v></x:c></x:row></x:sheetData>)");
  EXPECT_EQ(show(path), "so good!");
  EXPECT_EQ(records(path)[0].line, 4);
  EXPECT_ERROR(records(path, {.sheet = "Two"}), "it has \"One\"");
  write(std::string(80 << 20, ' '));
  EXPECT_ERROR(records(path), "unpacks to more than");
  EXPECT_ERROR(read("a.xlsx", "text\na\n"), "is not an .xlsx workbook");
}

TEST(CellValues, NumbersReadAsTheyAreShown) {
  EXPECT_EQ(number_as_text(0.1 + 0.2, ""), "0.3");
  EXPECT_EQ(number_as_text(-12, "0.00;[Red]-0.00"), "-12");
  EXPECT_EQ(number_as_text(42, "00000"), "00042");
  EXPECT_EQ(number_as_text(1.23456789012345E+18, ""), "1234567890123450000");
  EXPECT_EQ(number_as_text(45351, built_in_format(14)), "2024-02-29");
  EXPECT_EQ(number_as_text(45351.75, "yyyy-mm-dd h:mm"), "2024-02-29 18:00:00");
  EXPECT_EQ(number_as_text(0.5, "h:mm"), "12:00:00");
  EXPECT_EQ(number_as_text(3, "0 \"days\""), "3");
}

TEST(SheetWriter, FormulasStayTextAndNumbersStayNumbers) {
  std::ostringstream out;
  write_delimited(out, ',', false)
      ->write({.cells = {"=1+1", " @a", "-2+3", "- hi", "-5", "+1.5e3", "-12%", "007", "a;=b"}});
  EXPECT_EQ(out.str(), "'=1+1,' @a,'-2+3,'- hi,-5,+1.5e3,-12%,007,\"a;=b\"\n");
}

TEST_F(Reading, AnyTextSurvivesWritingAndReading) {
  EXPECT_TRUE(rc::check([&] {
    const auto piece =
        rc::gen::element<std::string>("a", " ", ",", ";", "\"", "\n", "<", "&", "_x0041_", "\1", "好");
    const std::string text =
        fmt::format("{}<{}>", *rc::gen::element<std::string>("", "=", "'", "'=", "''@", "- ", "' -"),
                    fmt::join(*rc::gen::container<std::vector<std::string>>(piece), ""));
    for (const std::string name : {"a.csv", "a.tsv", "a.xlsx"}) {
      OutputFile file(folder_.path() / name);
      const auto writer = name == "a.xlsx"
                              ? write_workbook(file, true)
                              : write_delimited(file.stream(), name == "a.csv" ? ',' : '\t', true);
      writer->write({.cells = {"text", "label"}});
      writer->write({.cells = {text, "joy"}});
      writer->finish();
      file.commit();
      RC_ASSERT(show(folder_.path() / name) == text + "=joy");
    }
  }));
}

}  // namespace
}  // namespace mien
