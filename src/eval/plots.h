#pragma once

#include <string>
#include <vector>

#include "eval/svg.h"

// Each function returns an SVG drawing. Titles and names may be any UTF-8 text.
namespace mien {

struct Bar {
  std::string name;  // empty to stand in a group with the bar before
  int series = 0;    // chooses the colour
  double value = 0;
  double low = 0, high = 0;  // the interval; equal for none
};

struct BarChart {
  std::string title;
  std::vector<Bar> bars;  // from the top down
  int decimals = 3;
  double reach = 0;  // the axis goes at least this far
};

std::string draw_bar_chart(const BarChart& chart);

struct Curve {
  std::string name;
  std::vector<Point> points;  // those that are not finite are left out
  bool dashed = false;
};

struct LineChart {
  std::string title, x_title, y_title;
  std::vector<Curve> curves;
};

std::string draw_line_chart(const LineChart& chart);

struct HeatMap {
  std::string title, row_title, column_title;
  std::vector<std::string> rows, columns;
  std::vector<double> values;  // [rows, columns], none below zero
  int decimals = 0;
  bool shade_by_row = false;  // by the share of the row's total, not of the largest value
};

std::string draw_heat_map(const HeatMap& map);

}  // namespace mien
