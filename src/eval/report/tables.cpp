#include "eval/report/tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace mien {
namespace {

// Marks the one or more best of a row's values, unless all are alike.
void mark_best(std::span<Cell> cells, std::span<const std::optional<double>> values, Measure::Better better) {
  std::vector<double> given;
  for (const std::optional<double>& value : values) {
    if (value) given.push_back(*value);
  }
  if (given.empty() || better == Measure::Better::neither) return;
  const auto [lowest, highest] = std::ranges::minmax(given);
  for (std::size_t index = 0; index < values.size(); ++index) {
    cells[index].stands_out =
        lowest < highest && values[index] == (better == Measure::Better::lower ? lowest : highest);
  }
}

std::vector<Cell> header(std::span<const SystemResult> systems) {
  std::vector<Cell> names(1);
  for (const SystemResult& system : systems) names.push_back({system.name});
  return names;
}

}  // namespace

std::vector<MeasureRow> measure_rows(const Evaluation& evaluation, bool details) {
  std::vector<MeasureRow> rows;
  const auto key = [](const MeasureRow& row) { return row.measure.key; };
  for (std::size_t system = 0; system < evaluation.systems.size(); ++system) {
    for (const Estimate& estimate : evaluation.systems[system].estimates) {
      if (estimate.measure.detail && !details) continue;
      auto row = std::ranges::find_if(
          rows, [&](const auto& one) { return one.measure.compares_with(estimate.measure); });
      if (row == rows.end()) {
        const auto kin = std::ranges::find(rows.rbegin(), rows.rend(), estimate.measure.key, key);
        row = rows.insert(kin == rows.rend() ? rows.end() : kin.base(),
                          {estimate.measure, std::vector<const Estimate*>(evaluation.systems.size())});
      }
      row->estimates[system] = &estimate;
    }
  }
  int vocabulary = 0;
  for (MeasureRow& row : rows) {
    if (std::ranges::count(rows, row.measure.key, key) > 1)
      row.measure.title += fmt::format(", vocabulary {}", ++vocabulary);
  }
  return rows;
}

CellTable measures_table(const Evaluation& evaluation, bool details) {
  CellTable table{header(evaluation.systems)};
  for (const auto& [measure, estimates] : measure_rows(evaluation, details)) {
    std::vector<Cell>& cells = table.emplace_back(1, Cell{measure.title});
    std::vector<std::optional<double>> values;
    for (const Estimate* estimate : estimates) {
      Cell& cell = cells.emplace_back();
      values.push_back(estimate ? std::optional(estimate->value) : std::nullopt);
      if (!estimate) continue;
      cell.text = fmt::format("{:.{}f}", estimate->value, measure.decimals);
      if (const std::optional<Interval>& interval = estimate->interval) {
        cell.aside = fmt::format("[{0:.{2}f}, {1:.{2}f}]", interval->low, interval->high, measure.decimals);
      }
    }
    mark_best(std::span(cells).subspan(1), values, measure.better);
  }
  return table;
}

CellTable differences_table(const Evaluation& evaluation, bool details) {
  constexpr double kSignificance = 0.05;
  if (evaluation.systems.size() < 2) return {};
  CellTable table{header(std::span(evaluation.systems).subspan(1))};
  for (const auto& [measure, estimates] : measure_rows(evaluation, details)) {
    std::vector<Cell> cells{{measure.title}};
    bool tested = false;
    for (const Estimate* estimate : std::span(estimates).subspan(1)) {
      Cell& cell = cells.emplace_back();
      const std::optional<Difference> difference = estimate ? estimate->from_first : std::nullopt;
      if (!difference) continue;
      tested = true;
      cell = {fmt::format("{:+.{}f}", difference->value, measure.decimals),
              fmt::format("[{0:+.{3}f}, {1:+.{3}f}] p={2:.3f}", difference->interval.low,
                          difference->interval.high, std::max(difference->p, 0.001), measure.decimals),
              difference->p < kSignificance};
    }
    if (tested) table.push_back(std::move(cells));
  }
  return table.size() > 1 ? table : CellTable();
}

CellTable labels_table(const Evaluation& evaluation) {
  CellTable table{header(evaluation.systems)};
  table[0].push_back({"support"});
  for (std::size_t label = 0; label < evaluation.labels.size(); ++label) {
    std::vector<Cell> cells{{evaluation.labels[label]}};
    std::vector<std::optional<double>> values;
    int support = 0, predicted = 0;
    for (const SystemResult& system : evaluation.systems) {
      const PrecisionRecall& own = system.scores.per_label[label];
      cells.push_back(
          {fmt::format("{:.3f}", own.f1), fmt::format("({:.3f}, {:.3f})", own.precision, own.recall)});
      values.emplace_back(own.f1);
      support = own.support;
      predicted += own.predicted;
    }
    mark_best(std::span(cells).subspan(1), values, Measure::Better::higher);
    cells.push_back({std::to_string(support)});
    if (support + predicted > 0) table.push_back(std::move(cells));
  }
  return table;
}

HeatMap confusion_map(const Evaluation& evaluation, const SystemResult& system) {
  const std::size_t none = evaluation.labels.size(), side = none + 1;
  HeatMap map{.title = system.name, .row_title = "true", .column_title = "predicted", .shade_by_row = true};
  std::vector<std::size_t> rows, columns;
  for (std::size_t label = 0; label < side; ++label) {
    double in_row = 0, in_column = 0;
    for (std::size_t other = 0; other < side; ++other) {
      in_row += system.confusion[label * side + other];
      in_column += system.confusion[other * side + label];
    }
    // A label keeps both or neither, so that the diagonal stays straight.
    if (label < none) in_row = in_column = in_row + in_column;
    const std::string name = label < none ? evaluation.labels[label] : "(none)";
    if (in_row > 0) {
      rows.push_back(label);
      map.rows.push_back(name);
    }
    if (in_column > 0) {
      columns.push_back(label);
      map.columns.push_back(name);
    }
  }
  for (const std::size_t row : rows) {
    for (const std::size_t column : columns) map.values.push_back(system.confusion[row * side + column]);
  }
  return map;
}

std::string summary_line(const Evaluation& evaluation) {
  std::string line =
      fmt::format("{}: {} {}{}", evaluation.data, evaluation.rows,
                  evaluation.task == "classify" ? "text" : "post", evaluation.rows == 1 ? "" : "s");
  std::string_view separator = "; left out: ";
  for (const auto& [reason, count] : evaluation.left_out) {
    line += fmt::format("{}{} {}", std::exchange(separator, ", "), count, reason);
  }
  return line;
}

}  // namespace mien
