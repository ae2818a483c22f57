#include <algorithm>

#include "corpus/input/formula_guard.h"
#include "corpus/sheets/sheet_writer.h"

namespace mien {
namespace {

constexpr auto npos = std::string_view::npos;

class DelimitedWriter : public SheetWriter {
 public:
  DelimitedWriter(std::ostream& out, char delimiter, bool for_excel)
      : out_(out), delimiter_(delimiter), row_end_(for_excel ? "\r\n" : "\n") {
    if (for_excel) line_ = "\xEF\xBB\xBF";
  }

  void write(const Row& row) override {
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      if (column > 0) line_ += delimiter_;
      append(row.cells[column]);
    }
    line_ += row_end_;
    out_.write(line_.data(), std::ssize(line_));
    line_.clear();
  }

 private:
  void append(std::string_view text) {
    // Semicolons and tabs too, as a spreadsheet set to split at those would start a new cell after them.
    const bool quoted = std::ranges::any_of(text, [&](char byte) {
      return byte == delimiter_ || byte == '"' || byte == '\n' || byte == '\r' || byte == ';' || byte == '\t';
    });
    if (quoted) line_ += '"';
    if (needs_guard(text)) line_ += '\'';
    for (std::size_t quote = text.find('"'); quote != npos; quote = text.find('"')) {
      line_.append(text.substr(0, quote + 1)) += '"';
      text.remove_prefix(quote + 1);
    }
    line_ += text;
    if (quoted) line_ += '"';
  }

  std::ostream& out_;
  char delimiter_;
  std::string_view row_end_;
  std::string line_;
};

}  // namespace

std::unique_ptr<SheetWriter> write_delimited(std::ostream& out, char delimiter, bool for_excel) {
  return std::make_unique<DelimitedWriter>(out, delimiter, for_excel);
}

}  // namespace mien
