#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "eval/plots.h"
#include "eval/tally.h"

namespace mien {
namespace {

constexpr double kDigitWidth = 7;
constexpr double kSlant = 0.71;  // the sine and cosine of the column names' 45 degrees

// From nearly white to dark blue.
std::string shade(double share) {
  const auto blend = [&](double light, double dark) { return std::lround(std::lerp(light, dark, share)); };
  return fmt::format("#{:02x}{:02x}{:02x}", blend(244, 8), blend(248, 69), blend(252, 148));
}

}  // namespace

std::string draw_heat_map(const HeatMap& map) {
  const auto number = [&](double value) { return fmt::format("{:.{}f}", value, map.decimals); };
  const double largest = map.values.empty() ? 0 : std::ranges::max(map.values);
  const double least_side = map.columns.size() > 12 ? 22 : 36;
  const Point cell{std::max(least_side, kDigitWidth * (number(largest).size() + 1)), least_side};
  const double slanted_names = kSlant * widest_name(map.columns);
  const Point corner{widest_name(map.rows) + 40, Svg::kTitleHeight + 32 + slanted_names};
  const Point size{cell.x * map.columns.size(), cell.y * map.rows.size()};

  Svg svg(corner.x + size.x + std::max(10.0, slanted_names - 4), corner.y + size.y + 10, map.title);
  svg.text({corner.x + size.x / 2, Svg::kTitleHeight + 8}, map.column_title, {"middle", "#666"});
  svg.text({14, corner.y + size.y / 2}, map.row_title, {"middle", "#666", 12, -90});
  for (std::size_t column = 0; column < map.columns.size(); ++column) {
    svg.text({corner.x + (column + 0.5) * cell.x, corner.y - 8}, shortened(map.columns[column]),
             {.angle = -45});
  }
  for (std::size_t row = 0; row < map.rows.size(); ++row) {
    const auto values = std::span(map.values).subspan(row * map.columns.size(), map.columns.size());
    const double darkest = map.shade_by_row ? std::reduce(values.begin(), values.end()) : largest;
    const double top = corner.y + row * cell.y;
    svg.text({corner.x - 6, top + cell.y / 2}, shortened(map.rows[row]), {.anchor = "end"});
    for (std::size_t column = 0; column < values.size(); ++column) {
      const double share = ratio(values[column], darkest);
      const double left = corner.x + column * cell.x;
      svg.rectangle({left, top}, {cell.x - 1, cell.y - 1}, shade(share),
                    fmt::format("{} → {}: {}", shortened(map.rows[row]), shortened(map.columns[column]),
                                number(values[column])));
      if (values[column] == 0) continue;
      svg.text({left + cell.x / 2, top + cell.y / 2}, number(values[column]),
               {"middle", share > 0.55 ? "#fff" : "#222", 11});
    }
  }
  return svg.finish();
}

}  // namespace mien
