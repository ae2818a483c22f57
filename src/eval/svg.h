#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mien {

// Text that stays text in HTML and XML, between tags or in a quoted attribute.
std::string escape_markup(std::string_view text);

// Colours that stay apart for colour-blind readers (Okabe and Ito). They repeat after eight.
std::string_view series_colour(int series);

struct Point {
  double x, y;
};

struct TextStyle {
  std::string_view anchor = "start";  // or "middle", "end"
  std::string_view colour = "#333";
  double size = 12;
  double angle = 0;  // degrees, clockwise
  bool bold = false;
};

// A drawing in pixels, with y downwards. It works as a file of its own and inside an HTML page.
class Svg {
 public:
  // The title is drawn in the top kTitleHeight pixels.
  static constexpr double kTitleHeight = 30;
  static constexpr std::string_view kGridColour = "#e3e6ea";
  Svg(double width, double height, std::string_view title);

  void line(std::span<const Point> points, std::string_view colour, double width = 1, bool dashed = false);
  void line(Point from, Point to, std::string_view colour, double width = 1);
  void rectangle(Point corner, Point size, std::string_view colour, std::string_view tooltip = {});
  void dot(Point centre, std::string_view colour);
  // `at` is halfway up the letters.
  void text(Point at, std::string_view text, const TextStyle& style = {});
  std::string finish() const { return markup_ + "</svg>\n"; }

 private:
  std::string markup_;
};

// A name cut to what fits beside a plot.
std::string shortened(std::string_view name);
// An estimate of the pixels that the widest of the shortened names takes.
double widest_name(std::span<const std::string> names);

// Round numbers that cover a range of values, laid over a range of pixels.
class Axis {
 public:
  // `whole` keeps the ticks at whole numbers.
  Axis(double lowest, double highest, double first_pixel, double last_pixel, bool whole = false);
  double pixel(double value) const;
  const std::vector<double>& ticks() const { return ticks_; }

 private:
  std::vector<double> ticks_;
  double first_pixel_, last_pixel_;
};

}  // namespace mien
