#pragma once

#include <deque>

#include "corpus/input/table.h"

namespace mien {

// What a table's first rows suggest, when no row has a usual name for the text.
struct ColumnGuess {
  std::size_t width = 1;
  std::size_t first = 0;         // the first row below any title
  bool first_is_data = true;     // rather than a header
  bool first_has_names = false;  // such as "id" or "label"
  int text = -1;                 // -1 unless exactly one column fits
  int label = -1;
  bool label_holds_emotions = false;
};

ColumnGuess guess_columns(const std::deque<Row>& rows);

}  // namespace mien
