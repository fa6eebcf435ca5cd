#pragma once

#include <array>

#include "files/pictures/scale.hpp"

namespace weft::formats {

/// These are Okabe and Ito's colours, which people with colour blindness can tell apart.
inline constexpr std::array curve_colors{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"};

struct Curve {
  std::string name;
  std::vector<double> x;
  std::vector<double> y;
  std::vector<std::string> notes;  ///< If there are any, each point is a stem with its note above it.
  bool is_scattered = false;       ///< Whether its points are dots with no line between them.
};

/// The range of a scale is that of the curves, unless it is fixed.
struct Panel {
  PlotAxis x;
  PlotAxis y;
  std::vector<Curve> curves;
  bool is_x_fixed = false;
};

/// Returns the colour of the curve of that number, in SVG's notation.
const char* curve_color(size_t number);

/// The panels lie one above the other.
std::string svg_plot(std::string_view title, const std::vector<Panel>& panels);

}  // namespace weft::formats
