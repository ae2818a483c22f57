#include "text/stream/stream_filter.h"

#include <rapidcheck.h>

#include <algorithm>

#include "support/helpers.h"
#include "text/sentences.h"
#include "text/stream/word_list.h"
#include "text/unicode.h"

namespace mien {
namespace {

bool is_emotion(std::string_view name) { return is_one_of(folded(name), "joy sad like 难过"); }

// Each line as "text{emotion}|".
std::string shown(const std::vector<ScriptLine>& lines) {
  std::string result;
  for (const auto& [text, emotion, direction] : lines) {
    result += emotion.empty() ? text + '|' : fmt::format("{}{{{}}}|", text, emotion);
  }
  return result;
}

// Lines are taken after each chunk, as in a live stream.
std::vector<ScriptLine> filtered(std::string_view text, const std::vector<std::size_t>& chunks = {},
                                 bool starts_in_reasoning = false) {
  StreamFilter filter(is_emotion, starts_in_reasoning);
  std::vector<ScriptLine> lines;
  for (std::size_t chunk = 0; !text.empty(); ++chunk) {
    const std::string_view part =
        text.substr(0, chunks.empty() ? text.size() : chunks[chunk % chunks.size()]);
    filter.feed(part);
    text.remove_prefix(part.size());
    if (text.empty()) filter.end();
    for (ScriptLine& line : filter.take()) lines.push_back(std::move(line));
  }
  return lines;
}

void expect_lines(std::string_view text, std::string_view lines) {
  EXPECT_EQ(shown(filtered(text)), lines);
  EXPECT_EQ(shown(filtered(text, {1})), lines) << "a byte at a time";
}

void expect_unchanged(const std::string& sentence) { expect_lines(sentence, sentence + '|'); }

TEST(StreamFilter, DropsReasoning) {
  expect_lines("<think>Hm. ``` *</think>Yes. <THINKING>x</THINKING>No.", "Yes.|No.|");
  expect_lines("Thinking...\r\nShe is low.\n...done thinking.\n\nCome in.", "Come in.|");
  expect_lines("[THINK]a[/THINK]One. <!-- b --><tool_call>{}</tool_call>Two.<|im_end|>", "One.|Two.|");
  expect_lines("<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Hi.",
               "Hi.|");
  expect_lines("Fine. <think>It never ends.", "Fine.|");
  expect_unchanged("Thinking... maybe later.");
  expect_lines("It ends with `</think>` there.", "It ends with </think> there.|");
}

TEST(StreamFilter, ReasoningWithoutAnOpeningTagNeedsTheWholeTextOrTheOption) {
  const std::string text = "She is low. Be brief</think>\nCome in.";
  EXPECT_EQ(shown(filtered(text)), "Come in.|");
  EXPECT_EQ(shown(filtered(text, {1})), "She is low.|Come in.|");
  EXPECT_EQ(shown(filtered(text, {1}, true)), "Come in.|");
  expect_lines("<think></think>One. Two.</think>", "One.|Two.|");
}

TEST(StreamFilter, DropsTerminalEscapesAndUndoesWordWrap) {
  expect_lines("\x1b[?25l⠋ \x1b[2K\x1b[1G\x1b[1;90mThinking...\n\x1b[0mx\n...done thinking.\nHi\a.", "Hi.|");
  expect_lines("\x1b]0;title\x1b\\\x1b(BOne\x1b]8;;x\a.\rTwo", "One.|Two|");
  expect_lines("An exam\x1b[4D\x1b[K\nexample, and \x1b[K\nmore. 你\x1b[K\n好",
               "An example, and more.|你好|");
  expect_lines("\x1b[31mred \x1b[m\x1b[K\nline", "red|line|");
}

TEST(StreamFilter, SpeaksMarkdownWithoutItsMarks) {
  expect_lines("# Plan\n> A quote\n1. **Mix** it.\n2) _Bake_\n  - [x] ~~cool~~\n* eat\n---\n***\n",
               "Plan|A quote|Mix it.|Bake|cool|eat|");
  expect_lines("| Name | Age |\n|---|:-:|\n| 小明 | 3 |", "Name, Age|小明，3|");
  expect_lines("![cat](c.png) See [it](http://a.b/c_(d) \"t\")[^1] or https://www.a.org/x?y=1. Go",
               "See it or a.org.|Go|");
  expect_lines("A &amp; <b>B</b><br/>2 \\* 3", "A & B|2 * 3|");
  expect_lines("So \\(\\frac{1}{2}\\) of $3 \\times 4$ is $\\boxed{6}$.", "So 1/2 of 3 × 4 is 6.|");
  expect_lines("**1. 第一步**：打开。\n2、关上", "第一步：打开。|关上|");
}

TEST(StreamFilter, DropsCodeBlocks) {
  expect_lines("Run:\n```sh\nls. Now\n```\nThen `rm *` it.", "Run:|Then rm * it.|");
  expect_lines("A\n~~~\n```\n~~~\nB ```x``` C\n````\n```\n````\nD\n```\nx()```\nE\n```\nopen", "A|B|C|D|E|");
}

TEST(StreamFilter, KeepsWhatOnlyLooksLikeMarkup) {
  for (const char* sentence :
       {"So 6 * 7 is 42, 6*7 or 6 *7, and 1 < 2 > 0.", "2**3 and snake_case and *.txt",
        "If a <b and c> d, or x <3 y", "#1 in C# costs $5 or $10.", "-5 degrees", "42. That is it.",
        "Press the [like] key or [start].", "The cat (a tabby) sat (see below).", "(Looks like rain.)",
        "北京（中国的首都）很大。", "Open C:\\temp\\times", "Acme™ <speak> ©2020",
        "Dr. Wu paid $2,100.75 at 10:30:15.", "气温是38.5度，票价1,200.00元！", "Trời rất đẹp."}) {
    expect_unchanged(sentence);
  }
}

TEST(StreamFilter, TellsStageDirectionsFromEmphasis) {
  expect_lines("*wipes her eyes* Hello. (laughs) Yes. [yawns] No. _sighs happily_ Go.",
               "Hello.{sadness}|Yes.{joy}|No.{tired}|Go.{joy}|");
  expect_lines("*She smiles sadly.* Well, *nods*, yes. Oh *gasps* no. Bye. *trembles*\nNext",
               "Well, yes.{sadness}|Oh no.{surprise}|Bye.{fear}|Next|");
  expect_lines("（微笑）你好。*擦了擦眼泪* 再见。这*真的*很好。",
               "你好。{joy}|再见。{sadness}|这真的很好。|");
  expect_lines(
      "*Never* do it. *The Hobbit* is good. *Really?* She *smiles* a lot. I love *hugs*. *Be careful.*",
      "Never do it.|The Hobbit is good.|Really?|She smiles a lot.|I love hugs.|Be careful.|");
  expect_lines("**smiles** Hi. *A tear runs down her cheek.* No. I *really adore* Ann.",
               "Hi.{joy}|No.{sadness}|I really adore Ann.|");
  expect_lines("Hi.\n*smiles*", "Hi.|{joy}|");
  EXPECT_EQ(filtered("*pours some tea* Here.")[0], (ScriptLine{"Here.", "", "pours some tea"}));
}

TEST(StreamFilter, ReadsDirectionsInTraditionalCharacters) {
  expect_lines("（搖搖頭）不行。（輕嘆）算了。*緊張地* 誰在那裡？（這個很緊急）快來。",
               "不行。|算了。{sadness}|誰在那裡？{anxiety}|（這個很緊急）快來。|");
}

TEST(StreamFilter, EmojiAreFeltAndNotSpoken) {
  expect_lines("It is noon. 😢 It is one 😡! We won 🎉 Come on :(",
               "It is noon.{sadness}|It is one!{anger}|We won{joy}|Come on{sadness}|");
  expect_lines("I ❤️ Paris, 👨‍👩‍👧 🇫🇷 and 1️⃣ 👍🏽.", "I Paris, and 1.{love}|");
  expect_lines("🎉", "");
}

TEST(StreamFilter, ATagGoesToItsOwnSentence) {
  expect_lines("[Sad] One 😄. Two.[emotion: joy]Three. Four. [sad]\n[joy]\n【难过】五。",
               "One.{Sad}|Two.|Three.{joy}|Four.{sad}|五。{joy}|");
  expect_lines("Hi[joy][joy]. [sad]: Bye.\n[1]: https://a.org\n", "Hi.{joy}|Bye.{sad}|");
  expect_lines("[joy] I won, [sad] but you lost. [joy](a.html)", "I won,{joy}|but you lost.{sad}|joy|");
}

TEST(StreamFilter, ReadsTagsAsModelsSpellThem) {
  for (const char* tag : {"[joy:0.8]", "[Emotion = joy]", "[joy, sad]", "[very joy]", "[[joy]]", "{joy}",
                          "［joy］", "<joy>", "<emotion>joy</emotion>", "<emotion: joy>", "【情绪：joy】"}) {
    expect_lines(std::string(tag) + " One.[/joy] Two.</joy>", "One.{joy}|Two.|");
  }
  expect_lines("That is how it is [sad].", "That is how it is.{sad}|");
  expect_unchanged("Take {a, b}, [joy and pain], [[1, 2]] or List<int>.");
}

TEST(StreamFilter, DropsOtherModelsReasoningAndCodeElements) {
  expect_lines("<|START_THINKING|>a<|END_THINKING|>One. <|channel>thought\nb<channel|>Two.", "One.|Two.|");
  expect_lines("Thinking... \nHm.\n<pre class=\"c\">x</pre>...done thinking.\n<pre id=1>x</pre>Yes.",
               "Yes.|");
}

TEST(StreamFilter, SpeaksLooserMarkdown) {
  expect_lines("Name | Age\n--- | ---\nAnn | 3\n\nls | wc", "Name, Age|Ann, 3|ls | wc|");
  expect_lines("Name | Age\r\n--- | ---\r\nAnn | 3\r\n", "Name, Age|Ann, 3|");
  expect_lines("## Plan ##\n>[!NOTE]\n>See [it][1]:![x](x.png) at www.a.org/b.[1][2] Yes【4†c】.",
               "Plan|NOTE|See it: at a.org.|Yes.|");
  expect_lines("It&#x27;s 5&deg;&#33;", "It's 5°!|");
  expect_unchanged("Take grid[1][2] of $HOME/$USER for $5-$10.");
}

TEST(StreamFilter, SpeaksFormulasWithoutTheirMarks) {
  expect_lines("So $\\frac{\\sqrt{2}}{2} \\le x_1$, $2x$ and \\(\\alpha = 90^\\circ\\).",
               "So √2/2 ≤ x 1, 2x and alpha = 90°.|");
  expect_lines("$$\n\\begin{align}\n\\boxed{\\frac{1}{3}}\n\\end{align}\n$$", "1/3|");
}

TEST(StreamFilter, AnEndlessFormulaIsCutBetweenCharacters) {
  std::string text;
  for (int count = 0; count < 200; ++count) text += "很";
  std::string spoken = spoken_text("\\text{" + text);
  std::erase(spoken, ' ');
  EXPECT_EQ(spoken, text);
}

TEST(StreamFilter, WaitsForTheWordAfterInitials) {
  expect_lines("In the U.S. It is big. The U.S. Italian club won.",
               "In the U.S.|It is big.|The U.S. Italian club won.|");
}

TEST(StreamFilter, FindsDirectionsAndFacesThatAreNotListed) {
  expect_lines("(in a sad voice) One. (pours some tea) Two. <sigh> Three.",
               "One.{sadness}|Two.|Three.{sadness}|");
  expect_lines("（拿起杯子喝水）好。*端来一杯茶*请喝。*千万别忘了*带伞。", "好。|请喝。|千万别忘了带伞。|");
  expect_lines("好的(≧▽≦)。Oh no T_T", "好的。|Oh no{sadness}|");
  expect_unchanged("情绪（比如愤怒）很正常。");
  expect_unchanged("（手机号码必填）请填写。");
  expect_unchanged("(results may vary) Try it.");
  expect_unchanged("[settings menu] Open it.");
}

TEST(StreamFilter, GivesASentenceAsSoonAsItsEndIsSure) {
  for (const auto& [text, lines, released] : {std::tuple{"One. T", "One.|", ""},
                                              {"One.\n", "One.|", ""},
                                              {"It is $5. T", "It is $5.|", ""},
                                              {"One. ", "", "One.|"},
                                              {"你好。", "", "你好。|"},
                                              {"It is 3.", "", ""},
                                              {"Ask Dr. ", "", ""},
                                              {"\"Why?\" ", "", ""}}) {
    StreamFilter filter;
    filter.feed(text);
    EXPECT_EQ(shown(filter.take()), lines) << text;
    filter.release();
    EXPECT_EQ(shown(filter.take()), released) << text;
  }
}

TEST(StreamFilter, AnEndlessSentenceIsSpokenWhileItArrives) {
  for (const std::string piece : {"word ", "很", "*a ", "[b ", "(c", "`` d", "<e ", "$f", "g😄"}) {
    StreamFilter filter;
    std::size_t lines = 0;
    for (std::size_t fed = 0; fed < 20 * kMaxSentenceBytes; fed += piece.size()) {
      filter.feed(piece);
      for (const ScriptLine& line : filter.take()) {
        EXPECT_LE(line.text.size(), kMaxSentenceBytes);
        ++lines;
      }
    }
    EXPECT_GE(lines, 3U) << piece;
  }
}

TEST(StreamFilter, RefusesBytesThatAreNotUtf8AndKeepsWhatCameBefore) {
  StreamFilter filter;
  EXPECT_ERROR(filter.feed("One.\ncaf\xE9 au lait"), "line 2: the text is not valid UTF-8");
  filter.feed("\xE4\xBD");
  EXPECT_ERROR(filter.end(), "0xE4");
  EXPECT_EQ(shown(filter.take()), "One.|caf|");
}

TEST(StreamFilter, TheLinesDoNotDependOnWhereTheChunksAreCut) {
  // A block at the start keeps a later </think> from being the one exception.
  const std::vector<std::string> pieces{"<think>",
                                        "</think>",
                                        "Thinking...\n",
                                        "...done thinking.",
                                        "\x1b[1m",
                                        "\x1b[3D\x1b[K\n",
                                        "\x1b",
                                        "```",
                                        "`",
                                        "~~~",
                                        "*",
                                        "**",
                                        "_",
                                        "[",
                                        "]",
                                        "(",
                                        ")",
                                        "](a.b)",
                                        "![",
                                        "（",
                                        "）",
                                        "<",
                                        ">",
                                        "<b>",
                                        "|",
                                        "# ",
                                        "- ",
                                        "1. ",
                                        "\\",
                                        "$",
                                        "&amp;",
                                        "&#39;",
                                        "\\frac{",
                                        "{",
                                        "}",
                                        "\\(",
                                        "--",
                                        "www.",
                                        "[joy]",
                                        "[sad] ",
                                        "*sighs*",
                                        "smiles",
                                        "微笑",
                                        "😄",
                                        "👍🏽",
                                        ":)",
                                        "https://a.org/",
                                        "Dr. ",
                                        "3.5",
                                        "Hello",
                                        "word",
                                        "I",
                                        "你好",
                                        "đẹp",
                                        "。",
                                        ".",
                                        ". ",
                                        "! ",
                                        "?",
                                        "...",
                                        ",",
                                        "\"",
                                        "”",
                                        " ",
                                        " ",
                                        " ",
                                        "\n",
                                        "\r\n",
                                        std::string(150, 'x')};
  EXPECT_TRUE(rc::check([&] {
    for (int round = 0; round < 10; ++round) {
      std::string text = "<think></think>";
      for (const auto index : *rc::gen::container<std::vector<std::uint16_t>>(
               rc::gen::resize(100, rc::gen::arbitrary<std::uint16_t>()))) {
        text += pieces[index % pieces.size()];
      }
      const auto chunks = *rc::gen::nonEmpty(
          rc::gen::container<std::vector<std::size_t>>(rc::gen::inRange<std::size_t>(1, 20)));
      const std::vector<ScriptLine> whole = filtered(text);
      RC_ASSERT(filtered(text, chunks) == whole);
      for (const ScriptLine& line : whole) {
        RC_ASSERT(line.text.size() <= kMaxSentenceBytes &&
                  find_invalid_utf8(line.text) == std::string_view::npos);
        RC_ASSERT(line.text.find_first_of("\x1b\n") == std::string_view::npos);
      }
    }
  }));
}

}  // namespace
}  // namespace mien
