#include "eval/named_rows.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "corpus/formats/format.h"
#include "corpus/input/json_values.h"
#include "text/unicode.h"

namespace mien {
namespace {

std::string as_cell(const Json& value) {
  std::string cell;
  append_cell(value, cell);
  return cell;
}

}  // namespace

NamedRows::NamedRows(const Path& path, const std::string& encoding,
                     const std::function<bool(const Names&)>& is_header) {
  SkipLog log;
  Input input(path, {.encoding = encoding}, log);
  file_ = input.name();
  const std::string_view format = find_format(input).name;
  if (format == "json" || format == "jsonl") {
    read_json(input, format == "jsonl");
  } else if (format == "lines") {
    for (std::string_view line; input.next_line(line);) {
      rows_.push_back({.cells = {std::string(line)}, .line = input.lines_read()});
    }
  } else {
    const std::unique_ptr<RowSource> source = format == "xlsx" ? open_sheet(input) : open_delimited(input);
    for (Row row; source->next(row);) rows_.push_back(std::exchange(row, {}));
    take_header(is_header);
  }
  for (Row& row : rows_) {
    for (std::string& cell : row.cells) cell = std::string(trimmed(cell));
    while (row.cells.size() > names_.size() && row.cells.back().empty()) row.cells.pop_back();
    if (!names_.empty() && row.cells.size() > names_.size()) {
      input.fail(row.line, "{} is in a column without a name; a text that holds the delimiter needs quotes",
                 excerpt(row.cells.back()));
    }
    row.cells.resize(std::max({row.cells.size(), names_.size(), std::size_t{1}}));
  }
}

void NamedRows::read_json(Input& input, bool one_a_line) {
  constexpr std::size_t kMaxKeys = 256;
  JsonStream stream(input, one_a_line);
  for (JsonPiece piece; stream.next(piece);) {
    const Json value = parse_piece(piece, input);
    std::vector<std::string>& cells = rows_.emplace_back(Row{.line = piece.line}).cells;
    if (!value.is_object()) {
      cells = {as_cell(value)};
      if (value.is_array() && !value.empty() && value[0].is_structured()) {
        input.fail(piece.line, "expected a text, an object or a list of texts, but found {}",
                   excerpt(piece.text));
      }
      continue;
    }
    const auto set = [&](const std::string& key, const Json& field) {
      const std::size_t column = std::ranges::find(names_, key) - names_.begin();
      if (column == kMaxKeys)
        input.fail(piece.line, "the objects have more than {} different keys", kMaxKeys);
      if (column == names_.size()) names_.push_back(key);
      cells.resize(names_.size());
      cells[column] = as_cell(field);
    };
    for (const auto& [key, field] : value.items()) {
      if (!field.is_object()) {
        set(key, field);
        continue;
      }
      for (const auto& [label, score] : field.items()) set(label, score);
    }
  }
}

void NamedRows::take_header(const std::function<bool(const Names&)>& is_header) {
  for (std::size_t index = 0; index < std::min(rows_.size(), kRowsSearched); ++index) {
    if (!is_header(rows_[index].cells)) continue;
    names_ = rows_[index].cells;
    rows_.erase(rows_.begin(), rows_.begin() + index + 1);
    std::erase_if(rows_, [&](const Row& row) { return names_.size() > 1 && row.cells == names_; });
    return;
  }
}

std::optional<int> NamedRows::find(const Names& wanted) const {
  const std::optional<int> column = find_name(names_, wanted);
  if (column && std::ranges::count(names_, name_key(names_[*column]), name_key) > 1) {
    throw Error("{} has two columns named {}", file_, excerpt(names_[*column]));
  }
  return column;
}

int NamedRows::require(const Names& wanted) const {
  if (const std::optional<int> column = find(wanted)) return *column;
  throw Error("{} has no column {}", file_, excerpt(wanted.front()));
}

std::optional<int> find_name(const NamedRows::Names& names, const NamedRows::Names& wanted) {
  for (const std::string& name : wanted) {
    const auto found = std::ranges::find(names, name_key(name), name_key);
    if (found != names.end()) return found - names.begin();
  }
  return std::nullopt;
}

}  // namespace mien
