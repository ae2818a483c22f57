#include "corpus/input/table.h"

#include <algorithm>

#include "corpus/input/column_guess.h"
#include "corpus/input/label_values.h"
#include "text/unicode.h"

namespace mien {
namespace {

constexpr std::size_t kRowsSampled = 200;  // to tell what a column holds

bool is_filled(const std::string& cell) { return !trimmed(cell).empty(); }

class TableReader : public Reader {
 public:
  TableReader(Input& input, std::unique_ptr<Table> table)
      : input_(input), table_(std::move(table)), others_(table_->columns().others()), joiner_(input) {
    for (const Row& row : table_->rows_above_header()) {
      if (!is_blank(row)) input.skip(row.line, "row above the header");
    }
  }

  bool next(Record& record) override {
    while (table_->next(row_)) {
      if (is_blank(row_)) continue;
      if (table_->has_header() && row_.cells == table_->names()) {
        input_.skip(row_.line, "repeated header");
        continue;
      }
      record = {.line = row_.line};
      table_->columns().read(row_.cells, row_.line, record);
      for (const auto& [column, name] : others_)
        table_->columns().place_of_others(record).push_back({name, row_.cells[column]});
      if (joiner_.add(table_->columns(), row_.cells, record)) return true;
    }
    return joiner_.finish(record);
  }

 private:
  Input& input_;
  std::unique_ptr<Table> table_;
  Columns::Others others_;
  DialogueJoiner joiner_;
  Row row_;
};

}  // namespace

bool is_blank(const Row& row) { return std::ranges::none_of(row.cells, is_filled); }

std::size_t filled_cells(const Row& row) { return std::ranges::count_if(row.cells, is_filled); }

std::size_t known_names(const Row& row) {
  return std::ranges::count_if(row.cells, [](const std::string& cell) {
    return cell.size() <= kLongestName && has_role(name_key(cell));
  });
}

bool is_label_cell(std::string_view cell) {
  const std::vector<std::string> labels = parse_labels(cell.substr(0, kLongestName));
  return !labels.empty() && std::ranges::all_of(labels, is_emotion_name);
}

bool names_text_column(std::span<const std::string_view> cells, const ReadOptions& options) {
  const std::string wanted = is_label_ids(options.text_column) ? "" : name_key(options.text_column);
  return std::ranges::any_of(cells, [&](std::string_view cell) {
    if (cell.size() > kLongestName && cell != options.text_column) return false;
    // "Text." and "Comment:" are rather data or a title.
    if (wanted.empty() && (cell.ends_with('.') || cell.ends_with(':'))) return false;
    const std::string key = name_key(cell);
    if (!wanted.empty()) return key == wanted;
    return rank_as(Role::text, key) || rank_as(Role::response, key) || rank_as(Role::turns, key);
  });
}

Table::Table(Input& input, std::unique_ptr<RowSource> source, std::vector<std::string> names)
    : input_(input), source_(std::move(source)), names_(std::move(names)) {
  if (!names_.empty()) {
    std::size_t first = 0;
    while (first < kRowsSearched && look_ahead(first) && filled_cells(ahead_[first]) < 2) ++first;
    if (first < ahead_.size() && first < kRowsSearched) take_title(first);
    columns_ = std::make_unique<Columns>(names_, input_, 1);
  } else if (const std::optional<std::size_t> header = find_header()) {
    take_header(*header);
  } else {
    name_by_content();
  }
}

const Row* Table::look_ahead(std::size_t index) {
  while (ahead_.size() <= index) {
    Row row;
    if (!source_->next(row)) return nullptr;
    ahead_.push_back(std::move(row));
  }
  return &ahead_[index];
}

std::optional<std::size_t> Table::find_header() {
  std::optional<std::size_t> lone_name;  // a one-column header, unless it turns out to be a title
  std::size_t widest_above = 0;
  for (std::size_t index = 0; index < kRowsSearched && !(lone_name && !input_.ready()); ++index) {
    const Row* row = look_ahead(index);
    if (!row) break;
    const std::vector<std::string_view> cells(row->cells.begin(), row->cells.end());
    const std::size_t filled = filled_cells(*row);
    if (names_text_column(cells, input_.options())) {
      if (filled > 1 &&
          (filled > widest_above || known_names(*row) > 1 || !input_.options().text_column.empty())) {
        return index;
      }
      // In a plain list, a later "Hello" ... "Comment" is one more text; a title has a gap under it.
      const bool opens = widest_above == 0 || is_blank(ahead_[index - 1]) || name_key(cells[0]) == "text";
      if (filled == 1 && !lone_name && (opens || !input_.options().text_column.empty())) lone_name = index;
    }
    widest_above = std::max(widest_above, filled);
  }
  return lone_name;
}

void Table::take_title(std::size_t rows) {
  std::move(ahead_.begin(), ahead_.begin() + rows, std::back_inserter(above_));
  ahead_.erase(ahead_.begin(), ahead_.begin() + rows);
}

void Table::take_header(std::size_t index) {
  take_title(index);
  header_ = std::move(ahead_.front());
  ahead_.pop_front();
  names_ = header_.cells;
  // A workbook stores no empty cells, so a last column without a name shows only in the rows.
  if (has_typed_cells()) {
    look_ahead(kRowsSampled - 1);
    for (const Row& row : ahead_) names_.resize(std::max(names_.size(), row.cells.size()));
  }
  columns_ = std::make_unique<Columns>(names_, input_, header_.line);
}

void Table::name_by_content() {
  look_ahead(kRowsSampled - 1);
  const ColumnGuess guess = guess_columns(ahead_);
  const std::string& wanted = input_.options().text_column;
  const bool by_number = is_label_ids(wanted);
  const bool by_name = !wanted.empty() && !by_number;
  const bool empty = guess.first == ahead_.size();
  const std::size_t line = empty ? 1 : ahead_[guess.first].line;
  // With nothing to go by, a column's number means that there are no names.
  const bool is_data = guess.first_is_data || (by_number && guess.label < 0);

  if (!empty && (by_name || guess.first_has_names || !is_data)) {
    take_header(guess.first);
    std::vector<std::string> roles = names_;
    const auto rename = [&](int column, const char* role) {
      if (column >= 0 && column < std::ssize(roles) && !has_role(name_key(roles[column])))
        roles[column] = role;
    };
    if (wanted.empty() && (guess.label >= 0 || guess.first_has_names)) rename(guess.text, "text");
    if (guess.label_holds_emotions && input_.options().label_column.empty()) rename(guess.label, "label");
    columns_ = std::make_unique<Columns>(std::move(roles), input_, line);
    return;
  }
  if (guess.label >= 0) take_title(guess.first);
  for (std::size_t column = 1; column <= guess.width; ++column)
    names_.push_back(fmt::format("column {}", column));
  if (guess.label >= 0) names_[guess.label] = "label";
  if (guess.text >= 0 && !by_number) names_[guess.text] = by_name ? wanted : "text";
  columns_ = std::make_unique<Columns>(names_, input_, line);
}

bool Table::next(Row& row) {
  if (!ahead_.empty()) {
    row = std::move(ahead_.front());
    ahead_.pop_front();
  } else if (!source_->next(row)) {
    return false;
  }
  for (std::size_t column = names_.size(); column < row.cells.size(); ++column) {
    if (!is_filled(row.cells[column])) continue;
    input_.fail(row.line, "{} is in column {}, but the table has {}; {}", excerpt(row.cells[column]),
                column + 1, names_.size(),
                has_typed_cells() ? "give the column a name"
                                  : "a text that holds the delimiter needs double quotes around it");
  }
  row.cells.resize(names_.size());
  return true;
}

std::unique_ptr<Reader> read_table(Input& input, std::unique_ptr<Table> table) {
  return std::make_unique<TableReader>(input, std::move(table));
}

}  // namespace mien
