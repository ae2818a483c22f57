#include <fmt/core.h>

#include "eval/report/report.h"
#include "eval/report/tables.h"

namespace mien {
namespace {

std::string section(const std::string& title, const CellTable& table) {
  if (table.empty()) return "";
  TableRows rows;
  for (const std::vector<Cell>& cells : table) {
    std::vector<std::string>& row = rows.emplace_back();
    for (const Cell& cell : cells)
      row.push_back(cell.aside.empty() ? cell.text : cell.text + " " + cell.aside);
  }
  rows[0][0] = title;
  return "\n" + format_table(rows);
}

std::string confusion_section(const HeatMap& map) {
  CellTable table(1, std::vector<Cell>(1));
  for (const std::string& name : map.columns) table[0].push_back({name});
  auto value = map.values.begin();
  for (const std::string& name : map.rows) {
    std::vector<Cell>& cells = table.emplace_back(1, Cell{name});
    while (cells.size() <= map.columns.size()) cells.push_back({fmt::format("{:.0f}", *value++)});
  }
  return section("True \\ predicted", table);
}

}  // namespace

std::string text_report(const Evaluation& evaluation, bool details) {
  constexpr std::size_t kLabelsThatFitALine = 10;
  std::string report = format_table({{summary_line(evaluation)}});
  if (evaluation.systems.empty()) return report;
  report += section("", measures_table(evaluation, details));
  report += section("Minus " + evaluation.systems[0].name, differences_table(evaluation, details));
  if (!evaluation.labels.empty()) {
    report += section("F1 (precision, recall)", labels_table(evaluation));
    const bool alone = evaluation.systems.size() == 1;
    for (const SystemResult& system : evaluation.systems) {
      if (!details && !(alone && evaluation.labels.size() <= kLabelsThatFitALine)) break;
      report += (alone ? "" : "\n" + system.name) + confusion_section(confusion_map(evaluation, system));
    }
  }
  if (!evaluation.notes.empty()) report += '\n';
  for (const std::string& note : evaluation.notes) report += format_table({{note}});
  return report;
}

}  // namespace mien
