#pragma once

#include <weft/fdtd/scene.hpp>

namespace weft::fdtd {

/// A coordinate at which a graded grid should have a plane. Of two that lie too close together, the grid keeps the one
/// whose rank comes first.
struct GridLine {
  enum class Rank { port, conductor, dielectric, refinement };

  double coordinate;
  Rank rank;
};

using GridLines = std::array<std::vector<GridLine>, 3>;

/// Returns the lines of a scene on each axis, with the most wanted first. They lie within the domain.
GridLines wanted_grid_lines(const Scene& scene);

/// Returns the smallest cell that a scene asks for, on any axis.
double finest_cell(const Scene& scene);

}  // namespace weft::fdtd
