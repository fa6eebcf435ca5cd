#pragma once

#include <weft/fdtd/shapes.hpp>

#include "fdtd/prisms/loop_tree.hpp"

namespace weft::fdtd {

/// Returns how far a prism's walls have moved inward at `to`. It is negative if they lean outward.
inline double top_inset(const Prism& prism) {
  if (prism.sidewall_angle == 0) return 0;
  return std::abs(prism.to - prism.from) * std::tan(prism.sidewall_angle * two_pi / 360);
}

/// The edges in the plane z = 0 from which a prism's walls slant, ready to be asked what lies near them.
class Sidewalls {
 public:
  using Edge = std::array<Point, 2>;

  explicit Sidewalls(std::vector<Edge> edges);

  /// Returns the distance from a point to the nearest edge. It may be infinite if that is more than `reach`.
  double distance(const Point& point, double reach) const;

  /// Returns whether an edge may come within `reach` of a finite box.
  bool are_near(const Box& box, double reach) const;

  /// For each edge within `reach` of a segment along x or y, adds `change` where the segment's line comes that near to
  /// it, and the negative where it leaves.
  void add_crossings(const Segment& segment, double reach, int change, std::vector<LineCrossing>& crossings) const;

 private:
  std::vector<Edge> edges_;
  BoxTree tree_;
};

}  // namespace weft::fdtd
