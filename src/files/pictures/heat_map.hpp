#pragma once

#include <span>

#include "files/pictures/image.hpp"
#include "files/pictures/scale.hpp"

namespace weft::formats {

enum class Colormap {
  diverging,   ///< Blue, white and red.
  sequential,  ///< From black through purple and orange to pale yellow.
  greys,       ///< From black to white.
  blues,       ///< From white to dark blue.
};

inline constexpr Color metal_color{125, 128, 134};

/// `share` is from 0 to 1.
Color color_at(Colormap colormap, double share);

/// Draws values on a rectangle, with axes, a colour bar, and outlines over them.
class HeatMap {
 public:
  /// The rectangle has the proportions of the scales if `is_to_scale`, within reason.
  HeatMap(const PlotAxis& x, const PlotAxis& y, PlotAxis bar, Colormap colormap, bool is_to_scale);

  /// The rectangle's pixels.
  int width() const { return width_; }
  int height() const { return height_; }

  /// `regions` has two values for each pixel on each axis, with rows from the bottom. Lines are drawn where they
  /// differ, and region 0 is filled as metal.
  void set_regions(std::span<const std::uint32_t> regions);

  /// Lines across the rectangle's width and up its height, as rising shares of those sides from 0 to 1.
  using Lines = std::array<std::vector<double>, 2>;

  /// Makes these the bounds of the values' cells. Where there are none, the cells are equal.
  void set_cells(Lines bounds) { cell_bounds_ = std::move(bounds); }

  /// Draws these over the values.
  void set_grid_lines(const Lines& lines);

  /// `values` has rows of `columns`, from the bottom.
  Image draw(std::span<const float> values, size_t columns, std::string_view title) const;

 private:
  struct Coverage {
    float metal = 0;
    float line = 0;
  };

  void draw_frame(const PlotAxis& x, const PlotAxis& y);

  PlotAxis bar_;
  Colormap colormap_;
  int width_;
  int height_;
  Image frame_;  ///< All but the values and the title.
  std::vector<Coverage> coverage_;
  Lines cell_bounds_;
  std::array<std::vector<bool>, 2> is_ruled_;  ///< Whether each column and each row of pixels has a grid line.
};

/// Returns a magnitude that only the strongest few values exceed, so that a source does not wash out the rest of a
/// picture.
double bright_level(std::span<const float> values);

}  // namespace weft::formats
