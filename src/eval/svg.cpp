#include "eval/svg.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "eval/text_table.h"
#include "text/unicode.h"

namespace mien {

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    if (std::string_view("<>&\"'").find(byte) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(byte));
    } else {
      escaped +=
          static_cast<unsigned char>(byte) < ' ' ? ' ' : byte;  // XML has no way to write most of these
    }
  }
  return escaped;
}

std::string_view series_colour(int series) {
  static constexpr std::array kColours{"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                       "#56b4e9", "#d55e00", "#8c8c8c", "#d9c400"};
  return kColours[series % kColours.size()];
}

Svg::Svg(double width, double height, std::string_view title) {
  constexpr double kTitleLetterWidth = 8;
  width = std::max(width, kTitleLetterWidth * (display_width(title) + 2));
  markup_ = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" )"
      R"(font-family="system-ui, sans-serif" role="img" aria-label="{2}">)",
      width, height, escape_markup(title));
  rectangle({0, 0}, {width, height}, "#fff");
  text({8, kTitleHeight / 2}, title, {.size = 13, .bold = true});
}

void Svg::line(std::span<const Point> points, std::string_view colour, double width, bool dashed) {
  markup_ += R"(<polyline points=")";
  for (const Point& point : points) markup_ += fmt::format("{:.1f},{:.1f} ", point.x, point.y);
  markup_ += fmt::format(R"(" fill="none" stroke="{}" stroke-width="{}"{}/>)", colour, width,
                         dashed ? R"( stroke-dasharray="5 4")" : "");
}

void Svg::line(Point from, Point to, std::string_view colour, double width) {
  line(std::array{from, to}, colour, width);
}

void Svg::rectangle(Point corner, Point size, std::string_view colour, std::string_view tooltip) {
  markup_ += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}")", corner.x,
                         corner.y, size.x, size.y, colour);
  markup_ += tooltip.empty() ? "/>" : fmt::format("><title>{}</title></rect>", escape_markup(tooltip));
}

void Svg::dot(Point centre, std::string_view colour) {
  markup_ += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3" fill="{}"/>)", centre.x, centre.y, colour);
}

void Svg::text(Point at, std::string_view text, const TextStyle& style) {
  markup_ +=
      fmt::format(R"(<text x="{:.1f}" y="{:.1f}" dy=".35em" text-anchor="{}" fill="{}" font-size="{}")", at.x,
                  at.y, style.anchor, style.colour, style.size);
  if (style.bold) markup_ += R"( font-weight="600")";
  if (style.angle != 0) {
    markup_ += fmt::format(R"x( transform="rotate({} {:.1f} {:.1f})")x", style.angle, at.x, at.y);
  }
  markup_ += fmt::format(">{}</text>\n", escape_markup(text));
}

std::string shortened(std::string_view name) {
  constexpr int kMaxWidth = 28;
  if (display_width(name) <= kMaxWidth) return std::string(name);
  std::size_t end = 0;
  while (display_width(name.substr(0, end)) < kMaxWidth - 2) next_code_point(name, end);
  return std::string(name.substr(0, end)) + "…";
}

double widest_name(std::span<const std::string> names) {
  constexpr double kLetterWidth = 7.2;
  int widest = 0;
  for (const std::string& name : names) widest = std::max(widest, display_width(shortened(name)));
  return kLetterWidth * widest;
}

Axis::Axis(double lowest, double highest, double first_pixel, double last_pixel, bool whole)
    : first_pixel_(first_pixel), last_pixel_(last_pixel) {
  constexpr double kMostSteps = 5;
  constexpr double kRoundingError = 1e-9;
  if (!std::isfinite(highest - lowest)) lowest = highest = 0;
  const double magnitude = std::max({1.0, std::abs(lowest), std::abs(highest)});
  if (highest - lowest < kRoundingError * magnitude) highest = lowest + magnitude;
  const double least_step = std::max((highest - lowest) / kMostSteps, whole ? 1.0 : 0.0);
  const double power = std::pow(10, std::floor(std::log10(least_step)));
  double step = 10 * power;
  for (const double factor : {5, 2, 1}) {
    if (factor * power >= least_step * (1 - kRoundingError)) step = factor * power;
  }
  const auto last = std::llround(std::ceil(highest / step - kRoundingError));
  for (auto tick = std::llround(std::floor(lowest / step + kRoundingError)); tick <= last; ++tick) {
    ticks_.push_back(tick * step);
  }
}

double Axis::pixel(double value) const {
  return std::lerp(first_pixel_, last_pixel_, (value - ticks_.front()) / (ticks_.back() - ticks_.front()));
}

}  // namespace mien
