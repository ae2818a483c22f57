// GoEmotions: text, label ids and a Reddit comment id between tabs, without a header.
#include <algorithm>

#include "corpus/formats/format.h"
#include "corpus/input/label_values.h"
#include "text/unicode.h"

namespace mien {
namespace {

bool is_row(std::string_view line) {
  const std::vector<std::string_view> cells = split_at(trimmed(line), "\t");
  if (cells.size() != 3) return false;
  const std::string id = name_key(cells[2]);
  return is_label_ids(cells[1]) && id.size() == 7 && id.starts_with('e');
}

bool recognises(Input& input) {
  const std::vector<std::string_view> lines = input.head_lines(20);
  // A copy that was given a header is an ordinary table.
  return 2 * std::ranges::count_if(lines, is_row) > std::ssize(lines) &&
         (is_row(lines[0]) || !names_text_column(split_at(lines[0], "\t"), input.options()));
}

std::unique_ptr<Table> open_table(Input& input) {
  return std::make_unique<Table>(input, open_delimited(input, '\t'),
                                 std::vector<std::string>{"text", "labels", "id"});
}

constexpr std::string_view kLabels =
    "admiration,amusement,anger,annoyance,approval,caring,confusion,curiosity,desire,disappointment,"
    "disapproval,disgust,embarrassment,excitement,fear,gratitude,grief,joy,love,nervousness,optimism,pride,"
    "realization,relief,remorse,sadness,surprise,neutral";

}  // namespace

extern const Format kGoEmotions{"goemotions", recognises, open_rows_of<open_table>,
                                open_table,   kLabels,    true};

}  // namespace mien
