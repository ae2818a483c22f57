#pragma once

#include <memory>
#include <string>
#include <vector>

#include "corpus/input/table.h"

namespace mien {

// Texts that are each owed a result, as rows. Unlike a Reader it keeps empty ones, and a table's other cells.
// Texts that come from no table are rows of text, or of id and text.
class TextSource {
 public:
  virtual ~TextSource() = default;
  virtual bool next(Row& row) = 0;
  // False when next() would wait for a pipe or terminal.
  virtual bool ready() { return true; }
  // Null unless the rows are those of a user's table.
  virtual const Table* table() const { return nullptr; }
  // Whether the input's numbers are written as 1,5.
  virtual bool has_decimal_commas() { return false; }
  virtual int text_column() const { return 0; }
  // -1 when there is none.
  virtual int id_column() const { return -1; }
};

std::unique_ptr<TextSource> texts_of_arguments(std::vector<std::string> texts);
std::unique_ptr<TextSource> texts_of_input(const Path& path, ReadOptions options);

}  // namespace mien
