// CSV and TSV with any columns. MELD, CPED, BRIGHTER and their like need no more than their headers.
#include <algorithm>

#include "corpus/formats/format.h"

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

bool is_tsv(Input& input) { return input.extension() == ".tsv" || input.extension() == ".tab"; }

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
