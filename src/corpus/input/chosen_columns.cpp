#include "corpus/input/chosen_columns.h"

#include <algorithm>

#include "text/unicode.h"

namespace mien {
namespace {

// Where each of the names stands. Empty unless all are there.
template <class Cell>
std::vector<std::size_t> find_columns(const std::vector<Cell>& cells, std::string_view names) {
  std::vector<std::size_t> columns;
  for (const std::string_view name : split_at(names, ",")) {
    const auto cell = std::ranges::find(cells, name_key(name), name_key);
    if (cell == cells.end()) return {};
    columns.push_back(cell - cells.begin());
  }
  return columns;
}

}  // namespace

bool header_has(Input& input, std::string_view names) {
  constexpr std::size_t kLinesOfTitle = 8;
  for (const std::string_view line : input.head_lines(kLinesOfTitle)) {
    for (const std::string_view delimiter : {",", ";", "\t", "|"}) {
      if (!find_columns(split_at(line, delimiter), names).empty()) return true;
    }
  }
  return false;
}

ChosenColumns::ChosenColumns(Input& input, std::unique_ptr<RowSource> source, std::string_view names)
    : input_(input), source_(std::move(source)) {
  for (std::size_t row = 0; row < kRowsSearched && source_->next(header_); ++row) {
    columns_ = find_columns(header_.cells, names);
    if (!columns_.empty()) return;
    if (!is_blank(header_)) input.skip(header_.line, "row above the header");
  }
  input.fail(1, "expected a header with the columns {}", names);
}

bool ChosenColumns::next(Row& row) {
  while (source_->next(whole_)) {
    std::vector<std::string>& cells = whole_.cells;
    if (is_blank(whole_)) continue;
    if (cells == header_.cells) {
      input_.skip(whole_.line, "repeated header");
      continue;
    }
    while (cells.size() > header_.cells.size() && trimmed(cells.back()).empty()) cells.pop_back();
    if (cells.size() > header_.cells.size() || cells.size() <= std::ranges::max(columns_)) {
      input_.fail(whole_.line, "the header has {} cells, and this row {}", header_.cells.size(),
                  cells.size());
    }
    row = {.line = whole_.line};
    for (const std::size_t column : columns_) row.cells.emplace_back(trimmed(cells[column]));
    return true;
  }
  return false;
}

}  // namespace mien
