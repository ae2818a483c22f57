#include "corpus/input/table.h"

#include <algorithm>
#include <set>

#include "corpus/input/label_values.h"
#include "text/unicode.h"

namespace mien {
namespace {

constexpr std::size_t kRowsSearched = 30;  // for the header
constexpr std::size_t kRowsSampled = 200;  // to tell what a column holds
constexpr std::size_t kLongestName = 200;

bool is_filled(const std::string& cell) { return !trimmed(cell).empty(); }

std::ptrdiff_t filled_cells(const Row& row) { return std::ranges::count_if(row.cells, is_filled); }

std::ptrdiff_t known_names(const Row& row) {
  return std::ranges::count_if(row.cells, [](const std::string& cell) {
    return cell.size() <= kLongestName && has_role(name_key(cell));
  });
}

// What the sampled cells of one column are like.
struct Profile {
  std::size_t cells = 0;
  std::size_t prose = 0;  // with a space or beyond ASCII, and no label
  std::size_t emotions = 0;
  std::size_t ids = 0;
  std::set<std::string> values;
  bool first_is_like_others = false;

  void add(std::string_view cell) {
    if (cell.empty()) return;
    const bool emotion = is_label_cell(cell);
    const bool id = is_label_ids(cell.substr(0, kLongestName));
    const auto wordy = [](unsigned char byte) { return byte == ' ' || byte >= 0x80; };
    emotions += emotion;
    ids += id;
    prose += !emotion && !id && std::ranges::any_of(cell, wordy);
    first_is_like_others = emotion || id || !values.emplace(cell).second;  // the first row is added last
    values.emplace(cell);
    ++cells;
  }
  bool repeats() const { return 2 * values.size() <= cells; }
  bool holds_labels() const { return 2 * emotions > cells || repeats(); }
};

class TableReader : public Reader {
 public:
  TableReader(Input& input, std::unique_ptr<Table> table)
      : input_(input), table_(std::move(table)), joiner_(input) {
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
      if (joiner_.add(table_->columns(), row_.cells, record)) return true;
    }
    return joiner_.finish(record);
  }

 private:
  Input& input_;
  std::unique_ptr<Table> table_;
  DialogueJoiner joiner_;
  Row row_;
};

}  // namespace

bool is_blank(const Row& row) { return std::ranges::none_of(row.cells, is_filled); }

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
  std::ptrdiff_t widest_above = 0;
  for (std::size_t index = 0; index < kRowsSearched && !(lone_name && !input_.ready()); ++index) {
    const Row* row = look_ahead(index);
    if (!row) break;
    const std::vector<std::string_view> cells(row->cells.begin(), row->cells.end());
    const std::ptrdiff_t filled = filled_cells(*row);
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

void Table::take_header(std::size_t index) {
  header_ = std::move(ahead_[index]);
  names_ = header_.cells;
  std::move(ahead_.begin(), ahead_.begin() + index, std::back_inserter(above_));
  ahead_.erase(ahead_.begin(), ahead_.begin() + index + 1);
  // A workbook stores no empty cells, so a last column without a name shows only in the rows.
  if (has_typed_cells()) {
    look_ahead(kRowsSampled - 1);
    for (const Row& row : ahead_) names_.resize(std::max(names_.size(), row.cells.size()));
  }
  columns_ = std::make_unique<Columns>(names_, input_, header_.line);
}

void Table::name_by_content() {
  look_ahead(kRowsSampled - 1);
  std::ptrdiff_t widest = 0;
  std::size_t width = 1;
  for (const Row& row : ahead_) {
    widest = std::max(widest, filled_cells(row));
    width = std::max(width, row.cells.size());
  }
  std::size_t first = 0;  // below any title
  while (first < ahead_.size() && filled_cells(ahead_[first]) < std::min<std::ptrdiff_t>(widest, 2)) ++first;

  std::vector<Profile> profiles(width);
  for (std::size_t index = ahead_.size(); index-- > first;) {
    const std::vector<std::string>& cells = ahead_[index].cells;
    for (std::size_t column = 0; column < cells.size(); ++column)
      profiles[column].add(trimmed(cells[column]));
  }
  const auto only = [&](const auto& fits) {
    const auto found = std::ranges::find_if(profiles, fits);
    return std::ranges::count_if(profiles, fits) == 1 ? found - profiles.begin() : -1;
  };
  auto label = only([](const Profile& column) { return 2 * column.emotions > column.cells; });
  if (label < 0) label = only([](const Profile& column) { return column.cells > 0 && column.repeats(); });
  if (label < 0 && widest == 2)
    label = only([](const Profile& column) { return 2 * column.ids > column.cells; });
  if (widest < 2) label = -1;
  const auto text = only([&](const Profile& column) {
    if (&column - profiles.data() == label) return false;
    return widest <= 1 + (label >= 0) ? column.cells > 0 : 2 * column.prose > column.cells;
  });

  // A first row is data when it has a label or number where the rows under it do.
  const bool is_data =
      widest < 2 || std::ranges::any_of(profiles, [](const Profile& column) {
        return column.first_is_like_others && (column.holds_labels() || 2 * column.ids > column.cells);
      });
  const ReadOptions& options = input_.options();
  const bool by_name = !options.text_column.empty() && !is_label_ids(options.text_column);
  const bool by_number = !options.text_column.empty() && !by_name;
  const std::size_t line = first < ahead_.size() ? ahead_[first].line : 1;
  std::vector<std::string> roles;
  if (first < ahead_.size() &&
      (by_name || (widest > 1 && known_names(ahead_[first]) > 0) || !(is_data || (by_number && label < 0)))) {
    take_header(first);
    roles = names_;
  } else {
    for (std::size_t column = 0; column < width; ++column)
      roles.push_back(fmt::format("column {}", column + 1));
    if (label >= 0) roles[label] = "label";
  }
  const bool sure = !has_header() || label >= 0 || (*columns_)[Role::id] >= 0;
  if (sure && text >= 0 && text < std::ssize(roles) && options.text_column.empty()) roles[text] = "text";
  if (widest == 0 && !by_number) roles[0] = by_name ? options.text_column : "text";
  if (has_header() && label >= 0 && label < std::ssize(roles) &&
      2 * profiles[label].emotions > profiles[label].cells && options.label_column.empty() &&
      !has_role(name_key(roles[label]))) {
    roles[label] = "label";
  }
  if (!has_header()) names_ = roles;
  columns_ = std::make_unique<Columns>(std::move(roles), input_, line);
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
