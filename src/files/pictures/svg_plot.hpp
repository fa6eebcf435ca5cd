#pragma once

#include "files/pictures/scale.hpp"

namespace weft::formats {

struct Curve {
  std::string name;
  std::vector<double> x;
  std::vector<double> y;
  std::vector<std::string> notes;  ///< If there are any, each point is a stem with its note above it.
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
