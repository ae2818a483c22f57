// EmpatheticDialogues, in two layouts: the original CSV, and one CSV for each emotion with splits.tsv beside
// it. The emotion belongs to the situation, not to each turn, so it is the dialogue's topic.
#include <unordered_map>

#include "corpus/formats/format.h"
#include "text/unicode.h"

namespace mien {
namespace {

bool is_original(Input& input) { return header_starts_with(input, "conv_id,utterance_idx,context,prompt"); }

std::string with_commas(std::string_view text) {
  std::string out;
  for (const std::string_view part : split_at(trimmed(text), "_comma_")) out.append(part) += ',';
  out.pop_back();
  return out;
}

struct Line {
  std::string id;
  std::string emotion;
  std::string situation;
  Turn turn;
};

template <bool kSituations>
class EmpatheticReader : public Reader {
 public:
  explicit EmpatheticReader(Input& input) : input_(input) {
    if (is_original(input)) {
      std::string_view header;
      while (input.next_line(header) && !name_key(header).starts_with("convid")) {
      }
    } else {
      if (!header_starts_with(input, "Dialog_ID,Type,Actor,Text")) {
        input.fail(1, "expected EmpatheticDialogues' header, which starts with conv_id or Dialog_ID");
      }
      table_ = std::make_unique<Table>(input, open_delimited(input));
      if (table_->names().size() < 4) input.fail(1, "expected the columns Dialog_ID, Type, Actor and Text");
      if (input.exists_beside("splits.tsv")) read_splits(*input.open_beside("splits.tsv"));
    }
    more_ = read_line();
  }

  bool next(Record& record) override {
    if (!more_) return false;
    record = {.id = line_.id, .topic = line_.emotion, .line = row_.line};
    if (const auto split = splits_.find(record.id); split != splits_.end()) record.split = split->second;
    for (; more_ && line_.id == record.id; more_ = read_line()) {
      if (!kSituations && !line_.turn.speaker.empty()) record.turns.push_back(std::move(line_.turn));
      if (kSituations && record.turns.empty() && !line_.situation.empty()) {
        record.turns.push_back({.text = line_.situation, .labels = {line_.emotion}});
      }
    }
    return true;
  }

 private:
  void read_splits(Input& file) {
    for (std::string_view line; file.next_line(line);) {
      const std::vector<std::string_view> cells = split_at(line, "\t");
      splits_.emplace(cells.front(), split_named(cells.back()));
    }
  }

  bool read_line() { return table_ ? read_by_emotion() : read_original(); }

  // The Label column is a classifier's guess, and is left alone.
  bool read_by_emotion() {
    do {
      if (!table_->next(row_)) return false;
    } while (is_blank(row_));
    const Columns& columns = table_->columns();
    line_ = {std::string(columns.cell(row_.cells, Role::dialogue)), folded(input_.path().stem().string())};
    const std::string text = with_commas(row_.cells[columns.require_text()]);
    if (name_key(row_.cells[1]) == "situation") {
      line_.situation = text;
    } else {
      line_.turn = {.text = text, .speaker = std::string(columns.cell(row_.cells, Role::speaker))};
    }
    return true;
  }

  // Its commas are escaped and its quotation marks are not, so no CSV parser applies.
  bool read_original() {
    std::string_view text;
    do {
      if (!input_.next_line(text)) return false;
    } while (trimmed(text).empty());
    row_.line = input_.lines_read();
    const std::vector<std::string_view> cells = split_at(text, ",");
    if (cells.size() < 6) input_.fail(row_.line, "expected at least 6 cells but found {}", cells.size());
    const bool opens = cells[1].find_last_of("13579") + 1 == cells[1].size();
    line_ = {std::string(cells[0]),
             folded(cells[2]),
             with_commas(cells[3]),
             {.text = with_commas(cells[5]), .speaker = opens ? "speaker" : "listener"}};
    return true;
  }

  Input& input_;
  std::unique_ptr<Table> table_;
  std::unordered_map<std::string, std::string_view> splits_;
  Row row_;
  Line line_;
  bool more_ = false;
};

bool recognises(Input& input) {
  return is_original(input) || header_starts_with(input, "Dialog_ID,Type,Actor,Text");
}

}  // namespace

extern const Format kEmpathetic{"empatheticdialogues", recognises, open_with<EmpatheticReader<false>>};
extern const Format kEmpatheticSituations{"empathetic-situations", nullptr,
                                          open_with<EmpatheticReader<true>>};

}  // namespace mien
