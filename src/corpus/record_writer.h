#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/files.h"
#include "base/json_object.h"
#include "corpus/reader.h"

namespace mien {

class RowSpool;
class SheetWriter;

// Standard output for "-", or else a file that appears on commit(). It is a table where the name ends in
// .csv, .tsv or .xlsx, and JSON Lines otherwise.
class RowOutput {
 public:
  explicit RowOutput(const Path& path);
  // `columns` are for a table.
  RowOutput(const Path& path, std::vector<std::string> columns);
  ~RowOutput();
  // Throws when the name promises another format.
  static void check_name(const Path& path);

  bool is_table() const { return table_ != nullptr; }
  void write_cells(std::vector<std::string> cells);
  void write_line(const JsonObject& object);
  // Writes the rest, so that of several files all can be whole before any is put in place.
  void finish();
  void commit();

 private:
  std::ostream& stream();

  std::string name_;
  std::optional<OutputFile> file_;
  std::unique_ptr<SheetWriter> table_;
};

// Writes a corpus so that open_corpus() reads it back: a line of JSON for each record, or a row for each
// turn.
class RecordWriter {
 public:
  explicit RecordWriter(const Path& path);
  ~RecordWriter();
  void write(const Record& record);
  // As RowOutput's.
  void finish();
  void commit();

 private:
  void hold_rows(const Record& record);
  void place(const std::string& name, const OtherField& field, std::vector<std::string>& cells);

  RowOutput output_;
  // A table's rows wait here, since any record may bring a new column.
  std::unique_ptr<RowSpool> rows_;
  std::vector<std::string> header_;
  std::unordered_map<std::string, std::size_t> other_columns_;
  std::unordered_set<std::size_t> used_ids_;  // hashes; a table would join dialogues that share an id
};

}  // namespace mien
