// DailyDialog and its translations: a dialogue a line, with __eou__ after each turn. Emotions, acts and
// topics are in parallel files, or follow the text between tabs.
#include <array>

#include "corpus/formats/format.h"
#include "corpus/input/detokenize.h"
#include "corpus/input/label_values.h"
#include "text/unicode.h"

namespace mien {
namespace {

constexpr std::string_view kEndOfTurn = "__eou__";
constexpr std::string_view kPrefix = "dialogues";

// One annotation of each dialogue: its file beside the text, if any, and its numbers on the current line.
struct Annotation {
  std::unique_ptr<Input> file;
  std::vector<std::string> values;

  void parse(std::string_view line) {
    values.clear();
    for (const std::string_view value : split_at(trimmed(line), " ")) {
      if (!value.empty()) values.emplace_back(value);
    }
  }
};

class DailyDialogReader : public Reader {
 public:
  explicit DailyDialogReader(Input& input) : input_(input) {
    annotations_[kTopic].file = open_parallel({"topic"});
    annotations_[kAct].file = open_parallel({"act", "action"});
    annotations_[kEmotion].file = open_parallel({"emotion"});
  }

  bool next(Record& record) override {
    std::string_view line;
    if (!next_filled_line(input_, line)) return false;
    record = {.line = input_.lines_read()};
    const std::vector<std::string_view> cells = split_at(line, "\t");
    const bool annotated = cells.size() == annotations_.size() + 1;
    for (const std::string_view text : split_at(annotated ? cells[0] : line, kEndOfTurn)) {
      record.turns.push_back({.text = detokenized(trimmed(text))});
    }
    if (record.turns.back().text.empty()) record.turns.pop_back();

    for (std::size_t kind = 0; kind < annotations_.size(); ++kind) {
      Annotation& annotation = annotations_[kind];
      std::string_view values = annotated ? cells[kind + 1] : "";
      if (!annotated && annotation.file && !next_filled_line(*annotation.file, values)) {
        input_.fail(record.line, "{} has no line for this dialogue", annotation.file->name());
      }
      annotation.parse(values);
    }
    annotate(record);
    return true;
  }

 private:
  enum Kind { kTopic, kAct, kEmotion };

  static bool next_filled_line(Input& file, std::string_view& line) {
    while (file.next_line(line)) {
      if (!trimmed(line).empty()) return true;
    }
    return false;
  }

  // dialogues_test.txt goes with dialogues_act_test.txt, and dialogues_text.txt with dialogues_act.txt.
  std::unique_ptr<Input> open_parallel(std::initializer_list<std::string_view> kinds) const {
    const std::string stem = input_.path().stem().string();
    if (!stem.starts_with(kPrefix)) return nullptr;
    const std::string rest = stem.substr(kPrefix.size());
    for (const std::string_view kind : kinds) {
      const std::string name =
          fmt::format("{}_{}{}.txt", kPrefix, kind, rest.starts_with("_text") ? "" : rest);
      if (input_.exists_beside(name)) return input_.open_beside(name);
    }
    return nullptr;
  }

  bool fits(Kind kind, const Record& record, std::string_view otherwise) const {
    const std::size_t count = annotations_[kind].values.size();
    if (count > 0 && count != record.turns.size()) input_.skip(record.line, otherwise);
    return count == record.turns.size();
  }

  void annotate(Record& record) const {
    if (!annotations_[kTopic].values.empty()) {
      record.topic = annotations_[kTopic].values.front();
      topics_.apply(record.topic, input_, record.line);
    }
    const bool emotions = fits(kEmotion, record, "emotions of a dialogue that has another number of turns");
    const bool acts = fits(kAct, record, "acts of a dialogue that has another number of turns");
    for (std::size_t index = 0; index < record.turns.size(); ++index) {
      Turn& turn = record.turns[index];
      if (emotions) turn.labels = {annotations_[kEmotion].values[index]};
      if (acts) turn.act = annotations_[kAct].values[index];
      acts_.apply(turn.act, input_, record.line);
    }
  }

  Input& input_;
  std::array<Annotation, 3> annotations_;
  LabelNames acts_{"1=inform,2=question,3=directive,4=commissive"};
  LabelNames topics_{
      "1=ordinary life,2=school life,3=culture and education,4=attitude and emotion,5=relationship,6=tourism,"
      "7=health,8=work,9=politics,10=finance"};
};

bool recognises(Input& input) {
  const std::vector<std::string_view> lines = input.head_lines(1);
  return !lines.empty() && lines[0].find(kEndOfTurn) != std::string_view::npos;
}

}  // namespace

extern const Format kDailyDialog{"dailydialog", recognises, open_with<DailyDialogReader>, nullptr,
                                 "none,anger,disgust,fear,happiness,sadness,surprise"};

}  // namespace mien
