#pragma once

#include <span>

#include "rigid/decomposition/facet.hpp"

namespace weft::rigid::decomposition {

/// The convex hull of a cell's points, as triangles for measuring. The points may lie in one plane. Of very many it
/// keeps the outermost, which bounds the time of a query.
class CellHull {
 public:
  explicit CellHull(std::span<const Point> points);

  /// Returns how far a ray from a point in the hull runs before it leaves, or any length below `least` if it is that
  /// short.
  double exit_distance(const Point& origin, const Point& direction, double least);

  const std::vector<Corners>& triangles() const { return triangles_; }

 private:
  std::vector<Corners> triangles_;
  std::vector<CuttingPlane> planes_;
  size_t last_exit_ = 0;  ///< Neighbouring rays tend to leave by the same face, so it is tried first.
};

}  // namespace weft::rigid::decomposition
