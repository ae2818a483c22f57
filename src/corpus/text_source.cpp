#include "corpus/text_source.h"

#include <algorithm>

#include "corpus/formats/format.h"
#include "text/unicode.h"

namespace mien {
namespace {

class Arguments : public TextSource {
 public:
  explicit Arguments(std::vector<std::string> texts) : texts_(std::move(texts)) {
    std::ranges::for_each(texts_, require_utf8);
  }

  bool next(Row& row) override {
    if (taken_ == texts_.size()) return false;
    row = {.cells = {texts_[taken_++]}};
    return true;
  }

 private:
  std::vector<std::string> texts_;
  std::size_t taken_ = 0;
};

// An input, with the log that it writes to.
struct OpenInput {
  OpenInput(const Path& path, const ReadOptions& options) : input(path, options, log) {}
  // Reports what was left out, and returns false.
  bool end() const {
    log.report(input.options());
    return false;
  }

  SkipLog log;
  Input input;
};

class Lines : public TextSource {
 public:
  explicit Lines(std::unique_ptr<OpenInput> file) : file_(std::move(file)) {}

  bool next(Row& row) override {
    std::string_view line;
    if (!file_->input.next_line(line)) return false;
    row.cells.resize(1);
    row.cells[0] = line;
    return true;
  }
  bool ready() override { return file_->input.ready(); }

 private:
  std::unique_ptr<OpenInput> file_;
};

class TableRows : public TextSource {
 public:
  TableRows(std::unique_ptr<OpenInput> file, const Format& format)
      : file_(std::move(file)),
        table_(format.open_table(file_->input)),
        text_(table_->columns().require_text()) {}

  bool next(Row& row) override { return table_->next(row) || file_->end(); }
  bool ready() override { return table_->has_rows_waiting() || file_->input.ready(); }
  const Table* table() const override { return table_.get(); }
  int text_column() const override { return text_; }
  int id_column() const override { return table_->columns()[Role::id]; }

  bool has_decimal_commas() override {
    if (table_->delimiter() != ';') return false;
    const auto is_decimal = [](std::string_view cell) {
      return cell.size() > 2 && std::ranges::count(cell, ',') == 1 &&
             cell.find_first_not_of("-0123456789,") == std::string_view::npos;
    };
    return std::ranges::any_of(file_->input.head_lines(200), [&](std::string_view line) {
      return std::ranges::any_of(split_at(line, ";"), is_decimal);
    });
  }

 private:
  std::unique_ptr<OpenInput> file_;
  std::unique_ptr<Table> table_;
  int text_;
};

// Each turn of each record, with the record's id.
class Turns : public TextSource {
 public:
  // `file` is null when the reader has its own.
  Turns(std::unique_ptr<Reader> reader, std::unique_ptr<OpenInput> file)
      : file_(std::move(file)), reader_(std::move(reader)) {}

  bool next(Row& row) override {
    while (taken_ == record_.turns.size()) {
      if (!reader_->next(record_)) return file_ && file_->end();
      taken_ = 0;
    }
    row.cells.resize(2);
    row.cells[0] = record_.id;
    row.cells[1] = std::move(record_.turns[taken_++].text);
    return true;
  }
  bool ready() override { return taken_ < record_.turns.size() || !file_ || file_->input.ready(); }
  int text_column() const override { return 1; }
  int id_column() const override { return 0; }

 private:
  std::unique_ptr<OpenInput> file_;
  std::unique_ptr<Reader> reader_;
  Record record_;
  std::size_t taken_ = 0;
};

// How many tabs most lines have, as when a spreadsheet is saved as text; otherwise 0.
std::ptrdiff_t tabs_in_each_line(Input& input) {
  const std::vector<std::string_view> lines = input.head_lines(50);
  if (lines.size() < 3) return 0;
  const auto tabs_in = [](std::string_view line) { return std::ranges::count(line, '\t'); };
  const std::ptrdiff_t tabs = tabs_in(lines[0]);
  // A cell with a line break makes two irregular lines.
  return 2 * std::ranges::count(lines, tabs, tabs_in) > std::ssize(lines) ? tabs : 0;
}

// Lines are owed one result each, so nothing is guessed of a pipe, and names and stray tabs in a .txt file
// are text.
bool is_plain_lines(Input& input) {
  const ReadOptions& options = input.options();
  const bool told = !options.format.empty() || !options.text_column.empty();
  if (!told && input.path() == "-") return true;
  const std::string_view format = find_format(input).name;
  if (told || input.extension() == ".tsv" || input.extension() == ".tab") return format == "lines";
  if (format == "tsv") return tabs_in_each_line(input) == 0;
  if (format == "turns" && tabs_in_each_line(input) > 1) {
    input.fail(1, "the lines have columns; name the text's with --column, or give --format lines or turns");
  }
  return format == "lines" || format == "turns" || format == "script";
}

}  // namespace

std::unique_ptr<TextSource> texts_of_arguments(std::vector<std::string> texts) {
  return std::make_unique<Arguments>(std::move(texts));
}

std::unique_ptr<TextSource> texts_of_input(const Path& path, ReadOptions options) {
  options.texts_only = true;
  std::error_code ignored;
  if (!options.split.empty() || (path != "-" && std::filesystem::is_directory(path, ignored))) {
    return std::make_unique<Turns>(open_corpus(path, options), nullptr);
  }
  auto file = std::make_unique<OpenInput>(path, options);
  if (is_plain_lines(file->input)) return std::make_unique<Lines>(std::move(file));
  const Format& format = find_format(file->input);
  if (format.open_table) return std::make_unique<TableRows>(std::move(file), format);
  std::unique_ptr<Reader> reader = format.open(file->input);
  return std::make_unique<Turns>(std::move(reader), std::move(file));
}

}  // namespace mien
