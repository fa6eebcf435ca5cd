#pragma once

#include "fdtd/structure/staircase_radius.hpp"
#include "fdtd/structure/structure.hpp"

namespace weft::fdtd {

/// A free end of a wire.
struct WireTip {
  Point vertex;   ///< The vertex of the grid at which its edges end.
  double factor;  ///< It multiplies the permittivity of the edges that leave that vertex.
};

/// A conducting wire, which its runs share.
struct ThinWire {
  Wire line;
  std::array<Point, 2> vertices;  ///< Where its two ends snap to.
  std::optional<u32> axis;        ///< The axis that it runs along. It has none if it slants.
  /// For a wire along an axis, the factor m of the edge that leaves it down and up each other axis.
  std::array<std::array<double, 2>, 3> radial{{{1, 1}, {1, 1}, {1, 1}}};
  std::vector<WireTip> tips;
  std::vector<Box> gaps;  ///< The edges of feeds that continue it, which have its radius too.

  /// Refuses a wire that cannot have its radius.
  ThinWire(const YeeGrid& grid, const Shape& shape, const Wire& given, const Subject& subject);

  /// Returns the correction for one end, which must be free.
  WireTip tip_at(const YeeGrid& grid, size_t end) const;

  /// Returns the share of a run's cross-section that has the wire's conductance for each unit of its true length.
  double share_of_cell(const YeeGrid& grid, const GeometricObject& run) const;

  /// Returns the least and the greatest of `radial`.
  Interval radial_range() const;
};

/// Returns the factor by which the wires among `objects` multiply a node's permittivity or permeability.
double factor_near_wires(const YeeGrid& grid, const ObjectList& objects, const Node& node);

}  // namespace weft::fdtd
