#pragma once

#include "fdtd/structure/sheet_outline.hpp"

namespace weft::fdtd {

/// Keeps conformal sheets joined to what snaps to the grid: ports, elements, sources, wires and other conductors.
class SheetJoints {
 public:
  /// The structure's sheets must have their true outlines already.
  SheetJoints(const Structure& structure, const Scene& scene);

  /// Returns the tabs in a region of a plane. A tab is a rectangle of metal, from where a wire or a lumped part ends on
  /// a sheet to the vertex that this end snaps to.
  std::vector<Box> tabs_in(GridPlane plane, const Box& region) const;

  /// Returns whether something that snaps lies beside a point of a plane. A sheet keeps the edges of its staircase
  /// there, as that snaps in the same way.
  bool is_beside_joint(const Structure& structure, GridPlane plane, const Point& point) const;

 private:
  void add_tabs(const Structure& structure, const Point& end, const Point& vertex);

  BoxTree feeds_;
  std::vector<GridPlane> planes_;  ///< It has the plane of each tab.
  std::vector<Box> tabs_;
  BoxTree tab_tree_;
};

}  // namespace weft::fdtd
