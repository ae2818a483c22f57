// EmpatheticDialogues, in two layouts: the original CSV, and one CSV for each emotion with splits.tsv beside
// it. The emotion belongs to the situation, not to each turn, so it is the dialogue's topic.
#include <algorithm>
#include <unordered_map>

#include "corpus/formats/format.h"
#include "corpus/input/chosen_columns.h"
#include "text/unicode.h"

namespace mien {
namespace {

constexpr std::string_view kOriginalColumns = "conv_id,utterance_idx,context,prompt,utterance";
// Its Label column is a classifier's guess, and is left alone.
constexpr std::string_view kByEmotionColumns = "Dialog_ID,Type,Actor,Text";

// As published, the original's commas are escaped and its quotation marks are not, so no CSV parser applies.
// Some of its rows go on past the header, with replies to choose among.
class PublishedRows : public RowSource {
 public:
  static constexpr std::string_view kHeader = "conv_id,utterance_idx,context,prompt,speaker_idx,utterance";
  explicit PublishedRows(Input& input) : input_(input) {}

  bool next(Row& row) override {
    constexpr std::size_t kColumns = 6;
    std::string_view line;
    if (!input_.next_line(line)) return false;
    const std::vector<std::string_view> cells = split_at(line, ",");
    row.cells.assign(cells.begin(), cells.begin() + std::min(cells.size(), kColumns));
    row.line = input_.lines_read();
    return true;
  }

 private:
  Input& input_;
};

std::unique_ptr<RowSource> open_rows(Input& input) {
  if (input.head().find(PublishedRows::kHeader) == std::string_view::npos) return open_delimited(input);
  return std::make_unique<PublishedRows>(input);
}

std::string with_commas(std::string_view text) {
  std::string out;
  for (const std::string_view part : split_at(text, "_comma_")) out.append(part) += ',';
  out.pop_back();
  return out;
}

struct Line {
  std::string id;
  std::string emotion;
  std::string situation;
  Turn turn;
};

Line original_line(const std::vector<std::string>& cells) {
  enum { kId, kNumber, kEmotion, kSituation, kText };
  const bool opens = cells[kNumber].find_last_of("13579") + 1 == cells[kNumber].size();
  return {cells[kId],
          folded(cells[kEmotion]),
          with_commas(cells[kSituation]),
          {.text = with_commas(cells[kText]), .speaker = opens ? "speaker" : "listener"}};
}

Line line_of_emotion(const std::vector<std::string>& cells, const std::string& emotion) {
  enum { kId, kType, kActor, kText };
  if (name_key(cells[kType]) == "situation") return {cells[kId], emotion, with_commas(cells[kText])};
  return {cells[kId], emotion, "", {.text = with_commas(cells[kText]), .speaker = cells[kActor]}};
}

template <bool kSituations>
class EmpatheticReader : public Reader {
 public:
  explicit EmpatheticReader(Input& input)
      : original_(header_has(input, kOriginalColumns)),
        file_name_(folded(input.path().stem().string())),
        rows_(input, open_rows(input), original_ ? kOriginalColumns : kByEmotionColumns) {
    if (!original_ && input.exists_beside("splits.tsv")) read_splits(*input.open_beside("splits.tsv"));
    more_ = read_line();
  }

  bool next(Record& record) override {
    if (!more_) return false;
    record = {.id = line_.id, .topic = line_.emotion, .line = row_.line};
    if (const auto split = splits_.find(record.id); split != splits_.end()) record.split = split->second;
    for (; more_ && line_.id == record.id; more_ = read_line()) {
      const bool has_turn = !line_.turn.speaker.empty() || !line_.turn.text.empty();
      if (!kSituations && has_turn) record.turns.push_back(std::move(line_.turn));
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

  bool read_line() {
    if (!rows_.next(row_)) return false;
    line_ = original_ ? original_line(row_.cells) : line_of_emotion(row_.cells, file_name_);
    return true;
  }

  bool original_;
  std::string file_name_;
  ChosenColumns rows_;
  std::unordered_map<std::string, std::string_view> splits_;
  Row row_;
  Line line_;
  bool more_ = false;
};

bool recognises(Input& input) {
  return header_has(input, kOriginalColumns) || header_has(input, kByEmotionColumns);
}

}  // namespace

extern const Format kEmpathetic{"empatheticdialogues", recognises, open_with<EmpatheticReader<false>>};
extern const Format kEmpatheticSituations{"empathetic-situations", nullptr,
                                          open_with<EmpatheticReader<true>>};

}  // namespace mien
