// CSV and TSV with any columns. MELD, CPED, BRIGHTER and their like need no more than their headers.
#include <algorithm>
#include <set>

#include "corpus/formats/format.h"
#include "corpus/input/label_values.h"
#include "text/unicode.h"

namespace mien {
namespace {

// For a pipe or a .txt file: whether the first line is a header with this delimiter.
bool starts_with_header(Input& input, std::string_view delimiter) {
  const std::vector<std::string_view> lines = input.head_lines(1);
  if (lines.empty()) return false;
  const std::vector<std::string_view> cells = split_at(lines[0], delimiter);
  const auto known = std::ranges::count_if(cells, [](auto cell) { return has_role(name_key(cell)); });
  return known > 1 && names_text_column(cells, input.options());
}

// Whether most lines have labels before their first tab or after their last, and so are not dialogues.
bool has_tabbed_labels(Input& input) {
  constexpr std::size_t kLongestLabel = 16;
  const std::vector<std::string_view> lines = input.head_lines(50);
  for (const bool first : {true, false}) {
    std::set<std::string_view> seen;
    const auto is_labelled = [&](std::string_view line) {
      const std::vector<std::string_view> cells = split_at(trimmed(line), "\t");
      const std::string_view cell = first ? cells.front() : cells.back();
      const bool recurs = cell.size() <= kLongestLabel && !seen.insert(cell).second;
      return cells.size() > 1 && (recurs || is_label_ids(cell) || is_label_cell(cell));
    };
    if (2 * std::ranges::count_if(lines, is_labelled) > std::ssize(lines)) return true;
  }
  return false;
}

bool is_tsv(Input& input) {
  return input.extension() == ".tsv" || input.extension() == ".tab" ||
         (input.extension() != ".csv" && !starts_with_header(input, "\t") && has_tabbed_labels(input));
}

bool is_csv(Input& input) {
  return input.extension() == ".csv" || !input.options().text_column.empty() ||
         !input.options().label_column.empty() || starts_with_header(input, ",") ||
         starts_with_header(input, ";") || starts_with_header(input, "\t");
}

std::unique_ptr<Table> open_csv(Input& input) {
  return std::make_unique<Table>(input, open_delimited(input));
}

std::unique_ptr<Table> open_tsv(Input& input) {
  const bool has_tabs = input.head().find('\t') != std::string_view::npos;
  return std::make_unique<Table>(input, open_delimited(input, has_tabs ? '\t' : 0));
}

}  // namespace

extern const Format kCsv{"csv", is_csv, open_rows_of<open_csv>, open_csv};
extern const Format kTsv{"tsv", is_tsv, open_rows_of<open_tsv>, open_tsv};

}  // namespace mien
