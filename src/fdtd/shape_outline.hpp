#pragma once

#include <weft/fdtd/shapes.hpp>

#include "fdtd/math/boxes.hpp"

namespace weft::fdtd {

/// What is known of a shape before there is a grid.
struct ShapeOutline {
  Box bounds = empty_box;
  /// On each axis, the coordinates of the faces and the straight edges that lie across it, and of the axis of a rod.
  std::array<std::vector<double>, 3> planes;
  bool is_curved = false;  ///< Whether any of its faces is curved, or slants.
};

ShapeOutline outline_of(const Geometry& geometry, u32 dimensions);

inline bool has_voxels(const Shape& shape) {
  return std::holds_alternative<Voxels>(shape.geometry) || std::holds_alternative<Map>(shape.geometry) ||
         std::holds_alternative<Design>(shape.geometry);
}

/// Returns the materials that a shape puts on the grid.
std::span<const Material> materials_of(const Shape& shape);

}  // namespace weft::fdtd
