#pragma once

#include <memory>
#include <ostream>

#include "base/files.h"
#include "corpus/input/table.h"

namespace mien {

// Excel's limit.
constexpr std::size_t kMaxSheetRows = 1 << 20;

// Writes rows for a spreadsheet program. No text in them runs as a formula.
class SheetWriter {
 public:
  virtual ~SheetWriter() = default;
  virtual void write(const Row& row) = 0;
  // Call it before the file's commit().
  virtual void finish() {}
};

// CSV or TSV. A text that starts like a formula gets an apostrophe before it; numbers such as -5 do not.
// `for_excel` adds the byte order mark without which Excel misreads UTF-8, and ends rows with CRLF.
std::unique_ptr<SheetWriter> write_delimited(std::ostream& out, char delimiter, bool for_excel);

// An .xlsx workbook of one sheet. Row::numbers are written as stored. With `find_numbers`, so is a text that
// Excel would show unchanged as a number; the rest, such as 007 and long ids, stay text.
std::unique_ptr<SheetWriter> write_workbook(OutputFile& file, bool find_numbers);

}  // namespace mien
