#pragma once

#include <string>
#include <vector>

#include "eval/evaluation.h"
#include "eval/plots.h"

// What the text and HTML reports both show.
namespace mien {

// The values of one measure that can be compared.
struct MeasureRow {
  Measure measure;
  std::vector<const Estimate*> estimates;  // by system; null for one that lacks it
};

std::vector<MeasureRow> measure_rows(const Evaluation& evaluation, bool details);

struct Cell {
  std::string text;
  std::string aside;        // such as an interval
  bool stands_out = false;  // the best of its row, or a clear difference
};

// The first row and column are names.
using CellTable = std::vector<std::vector<Cell>>;

CellTable measures_table(const Evaluation& evaluation, bool details);
// Each later system against the first. Empty when there is nothing to test.
CellTable differences_table(const Evaluation& evaluation, bool details);
// The labels that are true or predicted at least once, with each system's precision, recall and F1.
CellTable labels_table(const Evaluation& evaluation);
// Without the rows and columns that would be empty.
HeatMap confusion_map(const Evaluation& evaluation, const SystemResult& system);

// The data, its rows and those left out.
std::string summary_line(const Evaluation& evaluation);

}  // namespace mien
