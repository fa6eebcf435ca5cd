#pragma once

#include "fdtd/grid/components.hpp"
#include "fdtd/grid/grid_axis.hpp"
#include "fdtd/grid/subdomain.hpp"
#include "fdtd/rules.hpp"
#include "fdtd/subject.hpp"

namespace weft::fdtd {

struct Node {
  Component component;
  Index index;

  friend auto operator<=>(const Node&, const Node&) = default;
};

/// Says where the nodes lie, in space and in the buffers of a subdomain. E lies on the edges of the cells and H on
/// their faces (Yee, IEEE Trans. Antennas Propag. 14(3), 1966). A node's index is always that in the whole grid.
class YeeGrid {
 public:
  /// The scene's geometry must have been checked.
  explicit YeeGrid(const Scene& scene, Rules under = Rules::current);

  Mode mode;
  std::array<GridAxis, 3> axes;
  bool pml_inside;
  Rules rules;
  size_t pml_terms;  ///< The number of terms that the scene gives its PML, which is 0 for the default one.

  /// A new grid's subdomain is the whole of it. `restricted_to` gives the local grid of a smaller one.
  const Subdomain& subdomain() const { return subdomain_; }
  YeeGrid restricted_to(const Subdomain& subdomain) const;

  /// Returns the local grid of the member at `place` in a stack of whole grids (stack.hpp).
  YeeGrid stacked(size_t members, size_t place) const;

  /// Returns the first layer of the buffers that the subdomain holds. It is 0 but in a stack.
  size_t first_held_layer() const { return first_held_layer_; }

  /// Returns whether fields cross the subdomain's low or high end. They cross no wall, so the ghosts beyond one can be
  /// zero.
  bool is_cut_at(size_t side) const {
    return (axes[last_axis()].is_periodic() && !axes[last_axis()].is_mirrored()) ||
           (side == 0 ? subdomain_.first > 0 : subdomain_.first + subdomain_.owned < subdomain_.total);
  }

  u32 dimensions() const { return fdtd::dimensions(mode); }
  u32 pml_order() const { return pml_terms == 2 ? 2 : 1; }
  u32 last_axis() const { return dimensions() - 1; }
  bool has(Component component) const { return has_component(mode, field_of(component), axis_of(component)); }
  Index nodes() const { return {axes[0].nodes, axes[1].nodes, axes[2].nodes}; }
  Index stored_nodes() const { return {axes[0].stored_nodes(), axes[1].stored_nodes(), axes[2].stored_nodes()}; }
  Box domain() const { return {{}, {axes[0].length, axes[1].length, axes[2].length}}; }
  bool is_graded() const { return std::ranges::any_of(axes, &GridAxis::is_graded); }
  bool is_mirrored() const { return std::ranges::any_of(axes, &GridAxis::is_mirrored); }
  double smallest_cell() const;
  double largest_cell() const;

  Point position(const Node& node) const;
  bool is_updated(const Node& node) const;

  /// Returns the node that is stepped in a node's place, and the factor that gives this one's field from it. Only nodes
  /// that the buffers hold have the quads and the offsets below.
  std::pair<Node, double> stepped_as(Node node) const;
  bool is_stepped(const Node& node) const { return stepped_as(node) == std::pair(node, 1.0); }

  /// Returns false for a node that is stepped, and for one on a mirror that stays zero.
  bool is_beyond_mirror(const Node& node) const { return stepped_as(node).first != node; }

  /// Returns the widths of a node's cell. For an edge they are its length and the sides of the dual face around it.
  Point cell_around(const Node& node) const;

  /// Returns the four edges of a face: the low and the high one along the axis after its normal, and then those along
  /// the third axis. A 2D grid lacks some of them.
  std::array<Node, 4> edges_around(const Node& face) const;

  /// Calls `visit(face, side)` for each face of the grid that has an edge, where `side` is its place in `edges_around`.
  template <class Visit>
  void for_faces_around(const Node& edge, const Visit& visit) const {
    for (u32 turn = 1; turn < 3; ++turn) {
      const u32 normal = (axis_of(edge.component) + turn) % 3;
      const u32 across = 3 - normal - axis_of(edge.component);
      const GridAxis& axis = axes[across];
      Node face{component_of(Field::magnetic, normal), edge.index};
      if (axis.is_flat()) continue;
      if (edge.index[across] < axis.cells) visit(face, turn == 1 ? 2U : 0U);
      face.index[across] = (edge.index[across] + axis.cells - 1) % axis.cells;
      if (edge.index[across] > 0 || axis.is_periodic()) visit(face, turn == 1 ? 3U : 1U);
    }
  }

  /// Returns the quads in a field's buffer, ψ included. It is a double, as they may be too many for `packing`.
  double buffer_quads(Field field) const;
  Packing packing() const;

  /// Returns the quads in one layer of one component.
  u64 layer_quads() const { return size_[0] * (dimensions() == 3 ? size_[1] : 1); }

  /// These return a node's quad in the whole grid, and its lane in that quad.
  u64 quad_of(const Index& node) const;
  u32 lane_of(const Index& node) const { return static_cast<u32>((first_lane_ + node[0]) % lanes); }

  /// These return a node's offset in its field's buffer, in floats, and the parts of it that an axis and a component
  /// give.
  u32 offset(const Node& node) const;
  u32 offset_on(u32 axis, size_t node) const;
  u32 offset_of(Component component) const;

  /// Returns the middle of one of the subdomain's quads.
  Point position_of_quad(u32 quad) const;

  /// Applies `GridAxis::fold` on each axis.
  Point fold(Point point) const {
    for (u32 a = 0; a < 3; ++a) point[a] = axes[a].fold(point[a]);
    return point;
  }

  /// Returns whether a point is in the PML, or less than `cells` from it.
  bool is_near_pml(const Point& point, double cells) const;

  /// Returns the part of a box that lies outside the PML, and refuses the subject if there is none. Where the box wraps
  /// around a periodic face, the part passes that face too, and is at most one period long.
  Box interior_part(const Box& box, const Subject& subject) const;

  /// Refuses the subject if a 2D grid lacks the component.
  void require(Component component, const Subject& subject) const;

  /// Formats a point for a message, such as "(0.012, 0.008) m".
  std::string text_of(const Point& point) const;

 private:
  struct PmlRange {
    size_t low;
    size_t high;
  };

  PmlRange global_pml_range(u32 axis) const;
  PmlRange pml_range(u32 axis) const;
  double pml_quads(u32 axis) const;

  Index size_{};  ///< The size of the buffers, which on x counts quads.
  size_t first_lane_ = 0;
  Subdomain subdomain_;
  size_t first_held_layer_ = 0;
};

/// Moves each face of a box outward by so many cells.
Box inflated(Box box, const YeeGrid& grid, double cells);

}  // namespace weft::fdtd
