// An Excel workbook: one sheet's cell values, as a table.
#include "corpus/formats/format.h"

namespace mien {
namespace {

bool recognises(Input& input) {
  const std::string& extension = input.extension();
  // The older and foreign kinds come here for the message that says how to save them.
  return extension == ".xlsx" || extension == ".xlsm" || extension == ".xls" || extension == ".ods" ||
         input.head().starts_with("PK\3\4");
}

std::unique_ptr<Table> open_table(Input& input) { return std::make_unique<Table>(input, open_sheet(input)); }

}  // namespace

extern const Format kXlsx{"xlsx", recognises, open_rows_of<open_table>, open_table};

}  // namespace mien
