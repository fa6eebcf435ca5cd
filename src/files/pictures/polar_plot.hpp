#pragma once

#include <string>
#include <vector>

namespace weft::formats {

/// The scale of a polar plot reaches so many decibels down from its rim.
inline constexpr double polar_range_db = 40;

struct PolarCurve {
  std::size_t series;          ///< Its place in the legend, which gives its colour.
  std::vector<double> angles;  ///< In degrees.
  std::vector<double> levels;  ///< In decibels.
};

struct PolarPanel {
  std::string caption;
  /// Whether angles run from the top down both sides, as θ does. Otherwise they run anticlockwise from the right.
  bool is_from_top = false;
  std::vector<PolarCurve> curves{};
};

struct PolarPlot {
  std::string title;
  std::string quantity;
  std::string unit;
  std::string remark{};
  std::vector<std::string> legend{};
  std::vector<PolarPanel> panels{};
};

/// The panels lie in rows, and share a scale whose rim lies just above the highest level.
std::string svg_polar_plot(const PolarPlot& plot);

}  // namespace weft::formats
