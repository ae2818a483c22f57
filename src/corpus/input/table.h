#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "corpus/input/columns.h"
#include "corpus/input/input.h"

namespace mien {

// A spreadsheet's limit.
constexpr std::size_t kMaxColumns = 16384;
// For the header.
constexpr std::size_t kRowsSearched = 30;
// A longer cell is neither a column's name nor a label.
constexpr std::size_t kLongestName = 200;

// A workbook's number as it is stored, so that it can be written back unchanged.
struct StoredNumber {
  std::size_t column = 0;
  std::string value;
  std::string format;  // such as "yyyy-mm-dd"; empty for General
  bool boolean = false;
};

struct Row {
  std::vector<std::string> cells;
  std::vector<StoredNumber> numbers;  // in column order
  std::size_t line = 0;
};

bool is_blank(const Row& row);
std::size_t filled_cells(const Row& row);
// The number of cells that are usual names of columns.
std::size_t known_names(const Row& row);

class RowSource {
 public:
  virtual ~RowSource() = default;
  virtual bool next(Row& row) = 0;
  virtual char delimiter() const { return ','; }
  // True when numbers come as Row::numbers, so that every other cell is meant as text.
  virtual bool has_typed_cells() const { return false; }
};

// A delimiter of 0 is told from the text.
std::unique_ptr<RowSource> open_delimited(Input& input, char delimiter = 0);
std::unique_ptr<RowSource> open_sheet(Input& input);

// Rows under a header, which is found below any title rows. The columns of a table without a header are
// named after what they hold.
class Table {
 public:
  // `names` are given for a layout that has no header.
  Table(Input& input, std::unique_ptr<RowSource> source, std::vector<std::string> names = {});

  // A row with one cell for each column. It may be blank.
  bool next(Row& row);

  const Columns& columns() const { return *columns_; }
  const std::vector<std::string>& names() const { return names_; }
  bool has_header() const { return header_.line > 0; }
  // As it stands in the file; without cells when there is none.
  const Row& header() const { return header_; }
  const std::vector<Row>& rows_above_header() const { return above_; }
  char delimiter() const { return source_->delimiter(); }
  bool has_typed_cells() const { return source_->has_typed_cells(); }
  bool has_rows_waiting() const { return !ahead_.empty(); }

 private:
  const Row* look_ahead(std::size_t index);
  std::optional<std::size_t> find_header();
  void take_title(std::size_t rows);
  void take_header(std::size_t index);
  void name_by_content();

  Input& input_;
  std::unique_ptr<RowSource> source_;
  std::deque<Row> ahead_;
  std::vector<Row> above_;
  Row header_;
  std::vector<std::string> names_;
  std::unique_ptr<Columns> columns_;
};

// True for a cell of emotion names.
bool is_label_cell(std::string_view cell);

// True when these cells name a text column, or the one that the options ask for.
bool names_text_column(std::span<const std::string_view> cells, const ReadOptions& options);

// Reads each row as a record, or as a turn where a column holds dialogue ids.
std::unique_ptr<Reader> read_table(Input& input, std::unique_ptr<Table> table);

}  // namespace mien
