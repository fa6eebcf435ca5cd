#pragma once

#include "fdtd/grid/yee_grid.hpp"
#include "fdtd/math/complex.hpp"
#include "fdtd/math/index_range.hpp"

namespace weft::fdtd {

/// The nodes of a rectangle on one plane of the grid. Its sides are conducting walls, except where they lie on the
/// domain's magnetic walls or span a period.
///
/// The axes `normal`, u and v are right-handed. A *transverse field* has a value for each free edge in the plane: first
/// those along u, and then those along v. For H that is the value of g = η₀ H × normal at the face that crosses the
/// edge, so that the power up the normal is Re Σ area E g* / 2η₀.
class CrossSection {
 public:
  /// The nodes of one axis, either on the planes or half-way between them.
  struct Line {
    std::vector<size_t> nodes;
    std::vector<double> coordinates;
    std::vector<double> widths;
  };

  /// A cell of one axis, and the plane on one side of it. Both are places in their lines.
  struct Link {
    size_t cell;
    size_t plane;
    double sign;  ///< It is 1 for the cell's high side, and -1 for the low.
  };

  /// Refuses a box that is not a plane. If it `may_lie_flat`, a 2D scene's own plane is one, whose normal is z.
  CrossSection(const YeeGrid& grid, const Box& box, const Subject& subject, bool may_lie_flat = false);

  u32 normal = 2;
  size_t plane = 0;
  Box box;  ///< It lies on the grid's planes.

  /// Returns the same rectangle on another plane.
  CrossSection moved_to(const YeeGrid& grid, size_t other) const;

  /// Returns it with each side that touches a PML moved to that PML's outer wall. If there is any, it keeps this one.
  CrossSection through_pml(const YeeGrid& grid) const;
  std::shared_ptr<const CrossSection> without_pml;

  /// Returns u for 0 and v for 1.
  u32 across(u32 slot) const { return (normal + 1 + slot) % 3; }

  /// Returns E along u or v, and the H that crosses it.
  Component e(u32 slot) const { return component_of(Field::electric, across(slot)); }
  Component h(u32 slot) const { return component_of(Field::magnetic, across(1 - slot)); }

  /// Returns g over η₀ times that H.
  static double sign_of_h(u32 slot) { return slot == 0 ? 1 : -1; }

  /// Returns whether fields have that component. A 2D scene lacks three, unless the section lies in its plane.
  bool has(Component component) const { return components_[static_cast<size_t>(component)]; }

  const Line& line(u32 axis, bool half) const { return lines_[axis][half ? 1 : 0]; }
  const Line& line(u32 axis, Component component) const { return line(axis, is_staggered(component, axis)); }
  const std::vector<Link>& links(u32 axis) const { return links_[axis]; }

  /// A component's nodes are numbered with x running fastest. It has none if it is lacking.
  Index size_of(Component component) const;
  size_t count_of(Component component) const { return Lattice{.size = size_of(component)}.count(); }
  size_t number_of(Component component, const Index& at) const;
  Node node_at(Component component, const Index& at) const;
  Point point_at(Component component, const Index& at) const;

  /// Returns where the edges along u or v start in a transverse field.
  size_t first_edge(u32 slot) const { return slot == 0 ? 0 : count_of(e(0)); }
  size_t edge_count() const { return count_of(e(0)) + count_of(e(1)); }

  /// Calls `visit(slot, place in its component, place in a transverse field)` for each edge.
  template <class Visit>
  void for_edges(const Visit& visit) const {
    size_t number = 0;
    for (u32 slot = 0; slot < 2; ++slot)
      for_each_index({}, size_of(e(slot)), [&](const Index& at) { visit(slot, at, number++); });
  }

  /// Returns whether one end of an axis is a rim. The domain's own walls and periodic faces are none.
  bool is_rim(const YeeGrid& grid, u32 axis, bool is_high) const;

  /// Returns the greatest value of a transverse field beside the rim, over its greatest of all.
  double rim_share(const YeeGrid& grid, const ComplexVector& field) const;

  /// Returns the area around each edge.
  std::vector<double> areas() const;

 private:
  void lay_out(const GridAxis& axis, u32 a, std::ptrdiff_t low, std::ptrdiff_t high);

  std::array<std::array<Line, 2>, 3> lines_;
  std::array<std::vector<Link>, 3> links_;
  std::array<bool, 6> components_{};
};

}  // namespace weft::fdtd
