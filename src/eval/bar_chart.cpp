#include <fmt/core.h>

#include <algorithm>

#include "eval/plots.h"

namespace mien {
namespace {

constexpr double kBarHeight = 14;
constexpr double kGroupGap = 8;
constexpr double kPlotWidth = 210;
constexpr double kValueWidth = 62;
constexpr double kAxisHeight = 26;

void draw_interval(Svg& svg, double left, double right, double middle) {
  constexpr std::string_view kColour = "#222";
  constexpr double kCap = 3;
  svg.line({left, middle}, {right, middle}, kColour);
  for (const double end : {left, right}) svg.line({end, middle - kCap}, {end, middle + kCap}, kColour);
}

}  // namespace

std::string draw_bar_chart(const BarChart& chart) {
  std::vector<std::string> names;
  std::vector<double> tops;
  double lowest = 0, highest = chart.reach, bottom = Svg::kTitleHeight;
  for (const Bar& bar : chart.bars) {
    names.push_back(bar.name);
    tops.push_back(bottom + (bar.name.empty() ? 1 : kGroupGap));
    bottom = tops.back() + kBarHeight;
    lowest = std::min({lowest, bar.value, bar.low});
    highest = std::max({highest, bar.value, bar.high});
  }
  bottom += kGroupGap;
  const double left = widest_name(names) + 20;
  const double right = left + kPlotWidth;
  const Axis axis(lowest, highest, left, right);

  Svg svg(right + kValueWidth, bottom + kAxisHeight, chart.title);
  for (const double tick : axis.ticks()) {
    svg.line({axis.pixel(tick), Svg::kTitleHeight}, {axis.pixel(tick), bottom}, Svg::kGridColour);
    svg.text({axis.pixel(tick), bottom + 11}, fmt::format("{:g}", tick), {"middle", "#666", 11});
  }
  for (std::size_t index = 0; index < chart.bars.size(); ++index) {
    const Bar& bar = chart.bars[index];
    const double middle = tops[index] + kBarHeight / 2;
    const double start = axis.pixel(std::min(bar.value, 0.0));
    const double end = axis.pixel(std::max(bar.value, 0.0));
    svg.text({left - 8, middle}, shortened(bar.name), {.anchor = "end"});
    svg.rectangle({start, tops[index]}, {end - start, kBarHeight}, series_colour(bar.series));
    if (bar.low < bar.high) draw_interval(svg, axis.pixel(bar.low), axis.pixel(bar.high), middle);
    svg.text({right + kValueWidth - 8, middle}, fmt::format("{:.{}f}", bar.value, chart.decimals),
             {.anchor = "end", .size = 11});
  }
  return svg.finish();
}

}  // namespace mien
