#include <fmt/core.h>

#include <algorithm>

#include "eval/report/report.h"
#include "eval/report/tables.h"

namespace mien {
namespace {

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Mien evaluation</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 1240px; margin: 32px auto; padding: 0 20px; overflow-wrap: break-word; }
h1 { font-size: 26px; margin: 0; }
h2 { font-size: 18px; margin: 40px 0 0; }
p, li, small { color: #5a6068; }
p { margin: 2px 0 12px; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 14px; }
th, td { padding: 3px 14px; border-bottom: 1px solid #e3e6ea; text-align: right; white-space: nowrap; }
th { font-weight: 500; }
thead th { font-weight: 600; border-bottom: 2px solid #c4c9d0; }
tr > :first-child { text-align: left; padding-left: 0; }
tbody tr:hover { background: #f4f8fc; }
small { font-size: 12px; }
.texts th, .texts td { text-align: left; white-space: normal; vertical-align: top; }
.key { display: inline-block; width: 11px; height: 11px; border-radius: 2px; margin-right: 6px; }
.plots { display: flex; flex-wrap: wrap; gap: 12px 28px; align-items: flex-start; margin-top: 20px; }
svg { max-width: 100%; height: auto; }
</style>
</head>
<body>
)";

// Beyond this, a plot of the labels cannot be read.
constexpr std::size_t kMostLabelsDrawn = 64;

std::string tag(std::string_view name, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>", name, escape_markup(text));
}

std::string heading(std::string_view title, std::string_view caption) {
  return tag("h2", title) + tag("p", caption) + '\n';
}

std::string plots(const std::string& drawings) {
  return drawings.empty() ? "" : R"(<div class="plots">)" + drawings + "</div>\n";
}

// A column that is named after a system gets its colour in the plots.
std::string column_name(const std::string& name, const Evaluation& evaluation) {
  const auto system = std::ranges::find(evaluation.systems, name, &SystemResult::name);
  if (system == evaluation.systems.end()) return tag("th", name);
  return fmt::format(R"(<th><span class="key" style="background:{}"></span>{}</th>)",
                     series_colour(system - evaluation.systems.begin()), escape_markup(name));
}

std::string table(const CellTable& cells, const Evaluation& evaluation, bool of_figures = true) {
  std::string markup =
      fmt::format(R"(<div class="wide"><table class="{}"><thead><tr>)", of_figures ? "figures" : "texts");
  for (const Cell& name : cells[0]) markup += column_name(name.text, evaluation);
  markup += "</tr></thead><tbody>\n";
  for (const std::vector<Cell>& row : std::span(cells).subspan(1)) {
    markup += "<tr>" + tag(of_figures ? "th" : "td", row[0].text);
    for (const Cell& cell : std::span(row).subspan(1)) {
      markup += "<td>" + (cell.stands_out ? tag("b", cell.text) : escape_markup(cell.text));
      markup += (cell.aside.empty() ? "" : " " + tag("small", cell.aside)) + "</td>";
    }
    markup += "</tr>\n";
  }
  return markup + "</tbody></table></div>\n";
}

std::string measure_charts(const Evaluation& evaluation, bool details) {
  std::string drawings;
  for (const auto& [measure, estimates] : measure_rows(evaluation, details)) {
    const bool lower = measure.better == Measure::Better::lower;
    BarChart chart{.title = measure.title + (lower ? " (lower is better)" : ""),
                   .decimals = measure.decimals};
    for (int system = 0; system < std::ssize(estimates); ++system) {
      const Estimate* estimate = estimates[system];
      if (!estimate) continue;
      const Interval interval = estimate->interval.value_or(Interval());
      chart.bars.push_back(
          {evaluation.systems[system].name, system, estimate->value, interval.low, interval.high});
    }
    if (chart.bars.size() > 1) drawings += draw_bar_chart(chart);
  }
  return plots(drawings);
}

std::string label_chart(const Evaluation& evaluation) {
  BarChart chart{.title = "F1", .reach = 1};
  for (std::size_t label = 0; label < evaluation.labels.size(); ++label) {
    for (int system = 0; system < std::ssize(evaluation.systems); ++system) {
      chart.bars.push_back({system == 0 ? evaluation.labels[label] : "", system,
                            evaluation.systems[system].scores.per_label[label].f1});
    }
  }
  return draw_bar_chart(chart);
}

std::string calibration_section(const Evaluation& evaluation) {
  LineChart chart{
      .title = "Accuracy by confidence", .x_title = "confidence in the best label", .y_title = "share right"};
  for (const SystemResult& system : evaluation.systems)
    chart.curves.push_back({system.name, system.calibration});
  if (std::ranges::all_of(chart.curves, [](const Curve& curve) { return curve.points.empty(); })) return "";
  chart.curves.push_back({"perfect calibration", {{0, 0}, {1, 1}}, true});
  return heading("Calibration", "A curve below the dashed line is too sure of itself.") +
         plots(draw_line_chart(chart));
}

std::string label_sections(const Evaluation& evaluation) {
  std::string markup = heading("Labels", "F1, with precision and recall in brackets.");
  const std::string figures = table(labels_table(evaluation), evaluation);
  if (evaluation.labels.size() > kMostLabelsDrawn) return markup + figures + calibration_section(evaluation);
  std::string maps;
  for (const SystemResult& system : evaluation.systems)
    maps += draw_heat_map(confusion_map(evaluation, system));
  markup += plots(figures + label_chart(evaluation));
  markup += heading("Confusions", "Counts, shaded by their share of the row.") + plots(maps);
  return markup + calibration_section(evaluation);
}

std::string examples_section(const Evaluation& evaluation) {
  constexpr std::size_t kExamples = 10;
  CellTable cells;
  const auto add = [&](const std::vector<std::string>& row) {
    cells.emplace_back();
    for (const std::string& text : row) cells.back().push_back({text});
  };
  add(evaluation.outputs[0]);
  const std::size_t count = std::min(kExamples, evaluation.rows);
  for (std::size_t example = 0; example < count; ++example)
    add(evaluation.outputs[1 + example * evaluation.rows / count]);
  return heading("Examples", "Rows at even steps through the data.") + table(cells, evaluation, false);
}

}  // namespace

std::string html_report(const Evaluation& evaluation, bool details) {
  std::string page = std::string(kHead) + tag("h1", "Mien evaluation") + tag("p", summary_line(evaluation));
  page += heading("Scores", evaluation.systems.size() > 1
                                ? "Brackets and whiskers are 95% intervals. The best of each row is bold."
                                : "Brackets are 95% intervals.");
  page += table(measures_table(evaluation, details), evaluation) + measure_charts(evaluation, details);
  if (const CellTable differences = differences_table(evaluation, details); !differences.empty()) {
    page += heading(
        "Differences from " + evaluation.systems[0].name,
        "Paired tests on the same resamples. Bold has p below 0.05, not corrected for the number of tests.");
    page += table(differences, evaluation);
  }
  if (!evaluation.labels.empty()) page += label_sections(evaluation);
  if (evaluation.task == "reply") page += examples_section(evaluation);
  page += tag("h2", "How this was measured") + "<ul>";
  for (const std::string& note : evaluation.notes) page += tag("li", note) + '\n';
  return page + "</ul>\n</body>\n</html>\n";
}

}  // namespace mien
