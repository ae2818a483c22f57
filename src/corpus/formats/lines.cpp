// One text a line. NAME_labels.txt beside NAME.txt, NAME_text.txt or NAMEs.txt holds each line's labels.
#include "corpus/formats/format.h"
#include "corpus/input/label_values.h"
#include "text/unicode.h"

namespace mien {
namespace {

std::unique_ptr<Input> open_labels(const Input& input) {
  const std::string stem = input.path().stem().string();
  for (const std::string_view ending : {"", "_text", "_texts", "s"}) {
    if (!stem.ends_with(ending)) continue;
    const std::string name = stem.substr(0, stem.size() - ending.size()) + "_labels.txt";
    if (input.exists_beside(name)) return input.open_beside(name);
  }
  return nullptr;
}

class LinesReader : public Reader {
 public:
  explicit LinesReader(Input& input) : input_(input), labels_(open_labels(input)) {}

  bool next(Record& record) override {
    std::string_view line;
    while (input_.next_line(line)) {
      record = {.turns = {{.text = std::string(trimmed(line))}}, .line = input_.lines_read()};
      Turn& turn = record.turns.front();
      if (labels_ && labels_->next_line(line)) {
        turn.labels = parse_labels(line);
        if (turn.text.empty() && turn.labels.empty()) continue;
        if (turn.labels.empty()) turn.labels = {"none"};
        return true;
      }
      if (turn.text.empty()) continue;
      if (labels_) input_.fail(record.line, "{} has no line for this text", labels_->name());
      return true;
    }
    while (labels_ && labels_->next_line(line)) {
      if (!trimmed(line).empty())
        labels_->fail(labels_->lines_read(), "{} has no line for this label", input_.name());
    }
    return false;
  }

 private:
  Input& input_;
  std::unique_ptr<Input> labels_;
};

}  // namespace

extern const Format kLines{"lines", [](Input&) { return true; }, open_with<LinesReader>};

}  // namespace mien
