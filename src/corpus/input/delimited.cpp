#include <csv.h>

#include <algorithm>
#include <map>

#include "corpus/input/formula_guard.h"
#include "corpus/input/table.h"

namespace mien {
namespace {

constexpr std::string_view kDelimiters = "\t,;|";
constexpr char kOneColumn = '\n';  // a delimiter that no line holds
constexpr auto npos = std::string_view::npos;

// How many of the first rows have the most usual number of delimiters outside quotes, not counting none.
int regular_rows(const std::vector<std::string_view>& lines, char delimiter, int& rows) {
  std::map<int, int> rows_with;
  bool quoted = false;
  int count = 0;
  int most = rows = 0;
  for (const std::string_view line : lines) {
    for (const char byte : line) {
      quoted ^= byte == '"' && delimiter != '\t';
      count += !quoted && byte == delimiter;
    }
    if (quoted) continue;
    ++rows;
    if (count > 0) most = std::max(most, ++rows_with[std::exchange(count, 0)]);
  }
  return most;
}

char find_delimiter(Input& input) {
  const std::vector<std::string_view> lines = input.head_lines(50);
  // A header decides, as texts can be full of commas.
  bool lone_name = false;
  for (const std::string_view line : lines) {
    const bool whole = names_text_column({&line, 1}, input.options());
    lone_name |= whole;
    for (const char delimiter : kDelimiters) {
      const std::vector<std::string_view> cells = split_at(line, {&delimiter, 1});
      if (whole || cells.size() < 2 || !names_text_column(cells, input.options())) continue;
      int rows = 0;
      const int regular = regular_rows(lines, delimiter, rows);
      if (!lone_name || 2 * regular > rows) return delimiter;
    }
  }
  if (lone_name) return kOneColumn;
  const bool named_tsv = input.extension() == ".tsv";
  char best = named_tsv ? '\t' : kOneColumn;
  int most = 0;
  for (const char delimiter : kDelimiters) {
    int rows = 0;
    const int regular = regular_rows(lines, delimiter, rows);
    if (regular > most && (named_tsv ? regular == rows && rows > 2 : 2 * regular > rows)) {
      most = regular;
      best = delimiter;
    }
  }
  return best;
}

// libcsv is fed one line at a time, which gives line numbers and never reads ahead of a pipe.
class DelimitedRows : public RowSource {
 public:
  DelimitedRows(Input& input, char delimiter) : input_(input), delimiter_(delimiter) {
    const std::vector<std::string_view> first = input.head_lines(1);
    std::string_view line;
    if (!first.empty() && first[0].size() == 5 && first[0].starts_with("sep=")) {  // Excel's hint
      while (input.next_line(line) && line != first[0]) {
      }
      delimiter_ = first[0][4];
    }
    if (delimiter_ == 0) delimiter_ = find_delimiter(input);
    csv_init(&parser_, CSV_STRICT);
    csv_set_delim(&parser_, delimiter_ == kOneColumn ? '\0' : delimiter_);
    csv_set_blk_size(&parser_, 1 << 20);
    csv_set_term_func(&parser_, [](unsigned char byte) -> int { return byte == '\n'; });
  }
  DelimitedRows(const DelimitedRows&) = delete;
  ~DelimitedRows() override { csv_free(&parser_); }

  char delimiter() const override { return delimiter_ == kOneColumn ? ',' : delimiter_; }

  bool next(Row& row) override {
    std::string_view line;
    if (!next_line(line)) return false;
    row_ = &row;
    row.line = line_number();
    row.numbers.clear();
    count_ = 0;
    if (line.find('"') == npos) {
      split_plainly(line);
    } else if (!parse_quoted(line)) {
      // Many tab-separated files know no quoting, and neither does a plain list.
      if (delimiter_ != '\t' && delimiter_ != kOneColumn) {
        input_.fail(row.line,
                    "a quoted cell does not end properly; close it with \", and write \"\" for a "
                    "quotation mark inside it");
      }
      unread_.insert(unread_.begin(), taken_.begin() + 1, taken_.end());
      count_ = 0;
      split_plainly(taken_.front());
    }
    if (count_ > kMaxColumns) input_.fail(row.line, "the row has more than {} cells", kMaxColumns);
    row.cells.resize(count_);
    return true;
  }

 private:
  std::size_t line_number() const { return input_.lines_read() - unread_.size(); }

  bool next_line(std::string_view& line) {
    if (unread_.empty()) return input_.next_line(line);
    line = reread_ = std::move(unread_.front());
    unread_.pop_front();
    return true;
  }

  void add_cell(std::string_view cell) {
    if (++count_ > kMaxColumns) return;
    if (row_->cells.size() < count_) row_->cells.emplace_back();
    row_->cells[count_ - 1] = without_guard(cell);
  }

  void split_plainly(std::string_view line) {
    for (std::size_t end = line.find(delimiter_); end != npos; end = line.find(delimiter_)) {
      add_cell(line.substr(0, end));
      line.remove_prefix(end + 1);
    }
    add_cell(line);
  }

  std::size_t parse(std::string_view bytes) {
    const auto on_cell = [](void* text, std::size_t size, void* self) {
      static_cast<DelimitedRows*>(self)->add_cell({static_cast<const char*>(text), size});
    };
    const auto on_row = [](int, void* self) { static_cast<DelimitedRows*>(self)->row_ended_ = true; };
    return csv_parse(&parser_, bytes.data(), bytes.size(), on_cell, on_row, this);
  }

  // Strict inside quotes, where a slip would swallow the following rows; a mark elsewhere (5" disk) is text.
  bool feed(std::string_view bytes) {
    for (std::size_t done = parse(bytes); done < bytes.size(); done = parse(bytes)) {
      if (parser_.quoted) return false;
      csv_set_opts(&parser_, 0);
      parse(bytes.substr(done, 1));
      csv_set_opts(&parser_, CSV_STRICT);
      bytes.remove_prefix(done + 1);
    }
    return true;
  }

  bool parse_quoted(std::string_view line) {
    // Spaces belong to a cell, except where a row was typed with spaces around its quotes.
    const bool padded = line.find(std::string{delimiter_, ' ', '"'}) != npos || line.starts_with(" \"") ||
                        line.find(std::string{'"', ' ', delimiter_}) != npos || line.ends_with("\" ");
    int (*const space)(unsigned char) = [](unsigned char byte) -> int { return byte == ' '; };
    int (*const nothing)(unsigned char) = [](unsigned char) { return 0; };
    csv_set_space_func(&parser_, padded ? space : nothing);
    taken_.clear();
    row_ended_ = false;
    std::size_t bytes = 0;
    std::size_t checked = 0;
    do {
      taken_.emplace_back(line);
      bytes += line.size() + sizeof(std::string);
      if (!feed(line) || !feed("\n")) break;
      if (row_ended_) return true;
      if (bytes > kMaxRecordBytes + (1 << 20)) {
        input_.fail(row_->line, "a quoted cell does not end within {} MiB", kMaxRecordBytes >> 20);
      }
      // A cell that would span both lines and tabs is a stray quotation mark running into other rows.
      const std::string_view open_cell(reinterpret_cast<const char*>(parser_.entry_buf), parser_.entry_pos);
      if (delimiter_ == '\t' && open_cell.find('\t', std::exchange(checked, open_cell.size())) != npos) break;
      // A cell that is open here would run into the same fault as the one that gave these lines back.
    } while (unread_.empty() && next_line(line));
    csv_fini(&parser_, nullptr, nullptr, nullptr);
    return false;
  }

  Input& input_;
  char delimiter_;
  csv_parser parser_{};
  Row* row_ = nullptr;
  std::size_t count_ = 0;
  bool row_ended_ = false;
  std::vector<std::string> taken_;  // the lines of the row being parsed
  std::deque<std::string> unread_;  // lines that turned out to start rows of their own
  std::string reread_;
};

}  // namespace

std::unique_ptr<RowSource> open_delimited(Input& input, char delimiter) {
  return std::make_unique<DelimitedRows>(input, delimiter);
}

}  // namespace mien
