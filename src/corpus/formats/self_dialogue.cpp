// The Self-dialogue Corpus: Mechanical Turk's batch results, with a dialogue a row. No worker id leaves this
// file.
#include <set>

#include "corpus/formats/format.h"
#include "corpus/input/chosen_columns.h"
#include "text/unicode.h"

namespace mien {
namespace {

class SelfDialogueReader : public Reader {
 public:
  explicit SelfDialogueReader(Input& input) : input_(input), rows_(open_delimited(input, ',')) {
    rows_->next(row_);
    const Columns columns(row_.cells, input, row_.line);
    status_ = columns.find("AssignmentStatus");
    reject_ = columns.find("Reject");
    worker_ = columns.find("WorkerId");
    while (true) {
      const int column = columns.find(fmt::format("Answer.sentence{}", turns_.size() + 1));
      if (column < 0) break;
      turns_.push_back(column);
    }
    if (turns_.empty()) input.fail(1, "there is no column \"Answer.sentence1\"");
    for (const char* name : {"blocked_workers.txt", "../blocked_workers.txt"}) {
      if (!input.exists_beside(name)) continue;
      const std::unique_ptr<Input> file = input.open_beside(name);
      for (std::string_view line; file->next_line(line);) blocked_.emplace(trimmed(line));
    }
    blocked_.erase("");
  }

  bool next(Record& record) override {
    while (rows_->next(row_)) {
      if (is_blank(row_)) continue;
      if (cell(status_) == "Rejected" || !cell(reject_).empty()) {
        input_.skip(row_.line, "rejected dialogue");
      } else if (blocked_.contains(cell(worker_))) {
        input_.skip(row_.line, "dialogue by a blocked worker");
      } else {
        record = {.line = row_.line};
        for (const int column : turns_)
          record.turns.push_back({.text = cell(column) == "{}" ? "" : cell(column)});
        return true;
      }
    }
    return false;
  }

 private:
  std::string cell(int column) const {
    return std::string(column >= 0 && column < std::ssize(row_.cells) ? trimmed(row_.cells[column]) : "");
  }

  Input& input_;
  std::unique_ptr<RowSource> rows_;
  Row row_;
  int status_ = -1;
  int reject_ = -1;
  int worker_ = -1;
  std::vector<int> turns_;
  std::set<std::string> blocked_;
};

bool recognises(Input& input) { return header_has(input, "HITId,Answer.sentence1"); }

}  // namespace

extern const Format kSelfDialogue{"self-dialogue", recognises, open_with<SelfDialogueReader>};

}  // namespace mien
