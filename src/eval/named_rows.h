#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/files.h"
#include "corpus/input/table.h"

namespace mien {

// A small table in memory, whose columns are found by name. Unlike a corpus it need have no text column, and
// it keeps empty rows, which can stand for empty outputs.
class NamedRows {
 public:
  using Names = std::vector<std::string>;

  // Reads CSV, TSV, .xlsx, JSON, JSON Lines or plain lines. A table's header is the first row for which
  // `is_header` holds.
  NamedRows(const Path& path, const std::string& encoding,
            const std::function<bool(const Names&)>& is_header);

  const std::string& file() const { return file_; }
  // Empty without a header.
  const Names& names() const { return names_; }
  // Their cells are trimmed, and at least as many as the names.
  const std::vector<Row>& rows() const { return rows_; }
  // The column with the first of these names that the table has.
  std::optional<int> find(const Names& wanted) const;
  int require(const Names& wanted) const;

 private:
  void read_json(Input& input, bool one_a_line);
  void take_header(const std::function<bool(const Names&)>& is_header);

  std::string file_;
  Names names_;
  std::vector<Row> rows_;
};

// Where the first of `wanted` stands in `names`, in any letter case and spacing.
std::optional<int> find_name(const NamedRows::Names& names, const NamedRows::Names& wanted);

}  // namespace mien
