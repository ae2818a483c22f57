#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "corpus/input/table.h"

// For published tables, whose columns have known names. `names` are such as "id,text", and match in any
// order and spelling.
namespace mien {

// True when one of the first lines has all of the names.
bool header_has(Input& input, std::string_view names);

// The rows under the header that has the names, without blank ones.
class ChosenColumns {
 public:
  ChosenColumns(Input& input, std::unique_ptr<RowSource> source, std::string_view names);

  // A row with one trimmed cell for each name, in their order.
  bool next(Row& row);

 private:
  Input& input_;
  std::unique_ptr<RowSource> source_;
  Row header_;
  Row whole_;
  std::vector<std::size_t> columns_;
};

}  // namespace mien
