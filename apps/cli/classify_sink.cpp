#include "cli/classify_sink.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "base/writing.h"
#include "corpus/sheets/sheet_writer.h"
#include "engine/classification_json.h"
#include "text/unicode.h"

namespace mien::cli {
namespace {

constexpr int kDecimals = 4;

std::string extension_of(const SinkOptions& options) {
  return folded(Path(options.output).extension().string());
}

bool is_sheet(const std::string& extension) {
  return extension == ".csv" || extension == ".tsv" || extension == ".xlsx";
}

std::string listed(const std::vector<DrivingWord>& words) {
  std::string list;
  for (const DrivingWord& driver : words) list.append(list.empty() ? "" : " ") += driver.word;
  return list;
}

// One line for each text: JSON, or label, score and text between tabs.
class LineSink : public ResultSink {
 public:
  LineSink(std::ostream& out, const TextSource& source, const LabelSet& labels, bool json, bool all_scores)
      : out_(out), source_(source), json_(labels), as_json_(json), all_scores_(all_scores) {}

  void render(const Classification& result, const Classifier& classifier, Item& item) const override {
    std::string& line = item.line;
    line.clear();
    if (source_.table() && is_blank(item.row)) return;
    const std::string& text = item.row.cells[source_.text_column()];
    if (as_json_) {
      const int id = source_.id_column();
      json_.append(text, id < 0 ? std::string_view() : item.row.cells[id], result, classifier, item.words,
                   line);
    } else {
      line.append(classifier.labels()[result.label]) += '\t';
      append_score(result.scores[result.label], kDecimals, line);
      for (int label = 0; all_scores_ && label < classifier.labels().size(); ++label) {
        append_score(result.scores[label], kDecimals,
                     line.append("\t").append(classifier.labels()[label]) += '=');
      }
      if (item.words) line.append("\t") += listed(*item.words);
      line += '\t';
      const std::size_t start = line.size();
      line += text;
      // Control characters would break the line, or command the terminal.
      std::replace_if(
          line.begin() + start, line.end(), [](unsigned char byte) { return byte < ' '; }, ' ');
    }
    line += '\n';
  }

  void write(const Item& item) override { out_.write(item.line.data(), std::ssize(item.line)); }

 private:
  std::ostream& out_;
  const TextSource& source_;
  ClassificationJson json_;
  bool as_json_;
  bool all_scores_;
};

// The input's rows, with columns added.
class SheetSink : public ResultSink {
 public:
  SheetSink(std::unique_ptr<SheetWriter> writer, TextSource& source, const LabelSet& labels,
            const SinkOptions& options)
      : writer_(std::move(writer)),
        table_(source.table()),
        all_scores_(options.all_scores),
        decimal_comma_(source.has_decimal_commas()) {
    Row header{.cells = {"text"}};
    if (table_) {
      for (const Row& row : table_->rows_above_header()) write_row(row);
      if (!table_->has_header()) return;
      header = table_->header();
      header.cells = table_->names();
    } else if (source.id_column() >= 0) {
      header.cells = {"id", "text"};
    }
    std::vector<std::string> added{"label", "score"};
    for (int label = 0; all_scores_ && label < labels.size(); ++label)
      added.push_back("score_" + labels[label]);
    if (options.explain) added.emplace_back("words");
    add_names(added, header.cells);
    write_row(header);
  }

  void render(const Classification& result, const Classifier& classifier, Item& item) const override {
    if (table_ && is_blank(item.row)) return;
    item.row.cells.push_back(classifier.labels()[result.label]);
    add_score(result.scores[result.label], item.row);
    for (std::size_t label = 0; all_scores_ && label < result.scores.size(); ++label)
      add_score(result.scores[label], item.row);
    if (item.words) item.row.cells.push_back(listed(*item.words));
  }

  void write(const Item& item) override { write_row(item.row); }
  void finish() override { writer_->finish(); }

 private:
  // A workbook need not store its empty rows. With them put back each row keeps its number, so that the new
  // columns can be pasted into the original.
  void write_row(const Row& row) {
    if (table_ && table_->has_typed_cells() && row.line <= kMaxSheetRows) {
      if (is_blank(row)) return;
      while (++rows_written_ < row.line) writer_->write({});
    }
    writer_->write(row);
  }

  // Where one of the names is taken, they all become predicted_label, or then predicted2_label, and so on.
  static void add_names(const std::vector<std::string>& added, std::vector<std::string>& names) {
    std::vector<std::string> keys(names.size());
    std::ranges::transform(names, keys.begin(), name_key);
    std::string prefix;
    const auto is_taken = [&](const std::string& name) {
      return std::ranges::count(keys, name_key(prefix + name)) > 0;
    };
    for (int attempt = 1; std::ranges::any_of(added, is_taken); ++attempt) {
      prefix = attempt == 1 ? "predicted_" : fmt::format("predicted{}_", attempt);
    }
    for (const std::string& name : added) names.push_back(prefix + name);
  }

  void add_score(float score, Row& row) const {
    std::string& cell = row.cells.emplace_back();
    append_score(score, kDecimals, cell);
    row.numbers.push_back({row.cells.size() - 1, cell, "0.0000"});
    if (decimal_comma_) cell[1] = ',';
  }

  std::unique_ptr<SheetWriter> writer_;
  const Table* table_;
  bool all_scores_;
  bool decimal_comma_;
  std::size_t rows_written_ = 0;
};

bool output_is_redirected_to_file() {
  struct stat status {};
  return ::fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0;
}

}  // namespace

void check_sink_options(const SinkOptions& options) {
  const std::string extension = extension_of(options);
  if (options.json && is_sheet(extension)) {
    throw UsageError("--json does not go with a {} file; name the output .jsonl", extension);
  }
  refuse_misleading_name(options.output, {".csv", ".tsv", ".xlsx", ".jsonl", ".json"});
}

std::unique_ptr<ResultSink> open_sink(const SinkOptions& options, OutputFile* file, TextSource& source,
                                      const LabelSet& labels) {
  const std::string extension = extension_of(options);
  std::ostream& out = file ? file->stream() : std::cout;
  const Table* table = source.table();
  const bool json = options.json || extension == ".json" || extension == ".jsonl" || extension == ".ndjson";
  if (json || !(table || is_sheet(extension))) {
    return std::make_unique<LineSink>(out, source, labels, json, options.all_scores);
  }
  char delimiter = table ? table->delimiter() : ',';
  if (extension == ".tsv") delimiter = '\t';
  if (extension == ".csv" && delimiter != ';') delimiter = ',';
  std::unique_ptr<SheetWriter> writer =
      file && extension == ".xlsx" ? write_workbook(*file, table && !table->has_typed_cells())
                                   : write_delimited(out, delimiter, file || output_is_redirected_to_file());
  return std::make_unique<SheetSink>(std::move(writer), source, labels, options);
}

}  // namespace mien::cli
