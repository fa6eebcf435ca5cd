#pragma once

#include <weft/mesh.hpp>

#include "rigid/decomposition/facet.hpp"

namespace weft::rigid::decomposition {

/// The thickness that a sheet is given, as a part of the mesh's size. It makes the wall of a 20 cm bowl 1 mm thick.
inline constexpr double sheet_thickness = 0.005;

/// A mesh as solids and sheets. Their point p stands for the mesh's point `center + size * p`.
struct Shells {
  std::vector<Shell> shells;
  Point center = Point::Zero();
  double size = 0;  ///< The longest side of the box around the mesh.
};

/// The mesh's indices must be in range and its vertices finite. There are no shells if it has no area.
Shells shells_of(const Mesh& mesh);

}  // namespace weft::rigid::decomposition
