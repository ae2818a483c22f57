#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "eval/plots.h"

namespace mien {
namespace {

constexpr double kLeft = 64, kRight = 444, kTop = Svg::kTitleHeight + 8, kBottom = 290;
constexpr double kLegendLine = 20;
constexpr std::size_t kMostDots = 40;

bool is_finite(Point point) { return std::isfinite(point.x) && std::isfinite(point.y); }

Axis axis_of(const LineChart& chart, double Point::*coordinate, double first_pixel, double last_pixel) {
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -lowest;
  bool whole = true;
  for (const Curve& curve : chart.curves) {
    for (const Point& point : curve.points) {
      if (!is_finite(point)) continue;
      const double value = point.*coordinate;
      lowest = std::min(lowest, value);
      highest = std::max(highest, value);
      whole = whole && value == std::round(value);
    }
  }
  return {lowest, highest, first_pixel, last_pixel, whole};
}

void draw_grid(Svg& svg, const Axis& x, const Axis& y) {
  for (const double tick : x.ticks()) {
    svg.line({x.pixel(tick), kTop}, {x.pixel(tick), kBottom}, Svg::kGridColour);
    svg.text({x.pixel(tick), kBottom + 12}, fmt::format("{:g}", tick), {"middle", "#666", 11});
  }
  for (const double tick : y.ticks()) {
    svg.line({kLeft, y.pixel(tick)}, {kRight, y.pixel(tick)}, Svg::kGridColour);
    svg.text({kLeft - 6, y.pixel(tick)}, fmt::format("{:g}", tick), {"end", "#666", 11});
  }
}

}  // namespace

std::string draw_line_chart(const LineChart& chart) {
  std::vector<std::string> names(chart.curves.size());
  std::ranges::transform(chart.curves, names.begin(), &Curve::name);
  const Axis x = axis_of(chart, &Point::x, kLeft, kRight);
  const Axis y = axis_of(chart, &Point::y, kBottom, kTop);

  Svg svg(kRight + 58 + widest_name(names), std::max(kBottom + 44, kTop + kLegendLine * (names.size() + 1)),
          chart.title);
  draw_grid(svg, x, y);
  svg.text({(kLeft + kRight) / 2, kBottom + 31}, chart.x_title, {.anchor = "middle"});
  svg.text({14, (kTop + kBottom) / 2}, chart.y_title, {.anchor = "middle", .angle = -90});
  double legend_y = kTop - kLegendLine / 2;
  for (int series = 0; series < std::ssize(chart.curves); ++series) {
    const Curve& curve = chart.curves[series];
    if (curve.points.empty()) continue;
    const std::string_view colour = series_colour(series);
    std::vector<Point> pixels;
    for (const Point& point : curve.points) {
      if (is_finite(point)) pixels.push_back({x.pixel(point.x), y.pixel(point.y)});
    }
    svg.line(pixels, colour, 2, curve.dashed);
    if (!curve.dashed && pixels.size() <= kMostDots) {
      for (const Point& pixel : pixels) svg.dot(pixel, colour);
    }
    legend_y += kLegendLine;
    svg.line(std::array<Point, 2>{{{kRight + 16, legend_y}, {kRight + 39, legend_y}}}, colour, 2,
             curve.dashed);
    svg.text({kRight + 46, legend_y}, shortened(curve.name));
  }
  return svg.finish();
}

}  // namespace mien
