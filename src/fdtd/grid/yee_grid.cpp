#include "fdtd/grid/yee_grid.hpp"

#include "base/contract.hpp"
#include "fdtd/grid/grading.hpp"
#include "fdtd/grid/grid_lines.hpp"
#include "fdtd/symmetry/mirrors.hpp"

namespace weft::fdtd {
namespace {

/// Node indices must fit in 32 bits, and positions must stay accurate to `tolerance`.
constexpr double max_cells_per_axis = 1e9;

Mode mode_of(const Scene& scene) {
  if (scene.dimensions() == 3) return Mode::full;
  switch (scene.polarization) {
    case Polarization::tmz: return Mode::tmz;
    case Polarization::tez: return Mode::tez;
  }
  internal_error("unknown polarization {}", static_cast<int>(scene.polarization));
}

size_t pml_cells_of(const Face& face) {
  switch (face.type) {
    case Boundary::pml: return face.pml_cells;
    case Boundary::pec:
    case Boundary::pmc:
    case Boundary::periodic: return 0;
  }
  internal_error("unknown boundary {}", static_cast<int>(face.type));
}

GridAxis make_axis(const Scene& scene, u32 a, const GridLines& lines) {
  const double inside = std::round(scene.size[a] / scene.cell[a]);
  if (inside < 1 || inside > max_cells_per_axis) {
    refuse_input("cell", "cells of {:g} m make {:.3g} cells on {}, where the domain is {:g} m; there can be 1 to {:g}",
                 scene.cell[a], scene.size[a] / scene.cell[a], "xyz"[a], scene.size[a], max_cells_per_axis);
  }
  GridAxis axis = scene.refine.empty()
                      ? GridAxis(scene.size[a], cells_for_mirror(scene, a, static_cast<size_t>(inside)))
                      : GridAxis(graded_planes(scene, a, lines[a]));
  axis.mirror = scene.symmetry[a];
  for (size_t side = 0; side < 2; ++side) {
    axis.ends[side] = scene.faces[a][side].type;
    axis.pml[side] = pml_cells_of(scene.faces[a][side]);
  }
  if (!scene.pml_inside) {
    axis.origin = axis.pml[0];
    axis.cells += axis.pml[0] + axis.pml[1];
  } else if (axis.pml[0] + axis.pml[1] >= axis.cells) {
    refuse_input("faces", "{} and {} cells of PML leave nothing of the {} cells on {}", axis.pml[0], axis.pml[1],
                 axis.cells, "xyz"[a]);
  }
  axis.nodes = axis.cells + (axis.ends[0] == Boundary::pmc || axis.ends[1] == Boundary::pmc ? 1 : 0);
  return axis;
}

}  // namespace

YeeGrid::YeeGrid(const Scene& scene, Rules under)
    : mode(mode_of(scene)), pml_inside(scene.pml_inside), rules(under), pml_terms(scene.pml_terms.size()) {
  const GridLines lines = scene.refine.empty() ? GridLines() : wanted_grid_lines(scene);
  for (u32 a = 0; a < dimensions(); ++a) {
    axes[a] = make_axis(scene, a, lines);
    axes[a].wraps = axes[a].is_periodic() && rules == Rules::current;
  }
  size_ = stored_nodes();
  size_[0] = (size_[0] + lanes - 1) / lanes;
  first_lane_ = size_[0] * lanes - axes[0].stored_nodes();
  subdomain_ = {.total = size_[last_axis()], .owned = size_[last_axis()]};
}

YeeGrid YeeGrid::restricted_to(const Subdomain& subdomain) const {
  WEFT_EXPECTS(subdomain.total == subdomain_.total && subdomain.first + subdomain.owned <= subdomain.total);
  YeeGrid part = *this;
  part.subdomain_ = subdomain;
  part.size_[last_axis()] = subdomain.layers();
  return part;
}

YeeGrid YeeGrid::stacked(size_t members, size_t place) const {
  WEFT_EXPECTS(place < members && (members == 1 || subdomain_.ghosts == 0));
  YeeGrid member = *this;
  member.size_[last_axis()] = members * subdomain_.layers();
  member.first_held_layer_ = place * subdomain_.layers();
  return member;
}

double YeeGrid::smallest_cell() const {
  return std::ranges::min_element(std::span(axes).first(dimensions()), {}, &GridAxis::smallest_width)->smallest_width();
}

double YeeGrid::largest_cell() const {
  return std::ranges::max_element(std::span(axes).first(dimensions()), {}, &GridAxis::largest_width)->largest_width();
}

Point YeeGrid::position(const Node& node) const {
  Point point;
  for (u32 a = 0; a < 3; ++a) point[a] = axes[a].position(node.index[a], is_staggered(node.component, a));
  return point;
}

std::array<Node, 4> YeeGrid::edges_around(const Node& face) const {
  std::array<Node, 4> edges;
  for (u32 i = 0; i < 4; ++i) {
    const u32 along = (axis_of(face.component) + 1 + i / 2) % 3;
    const u32 across = 3 - along - axis_of(face.component);
    edges[i] = {component_of(Field::electric, along), face.index};
    edges[i].index[across] += i % 2;
    if (axes[across].is_periodic()) edges[i].index[across] %= axes[across].cells;
  }
  return edges;
}

Point YeeGrid::cell_around(const Node& node) const {
  Point widths;
  for (u32 a = 0; a < 3; ++a) widths[a] = axes[a].width(node.index[a], is_staggered(node.component, a));
  return widths;
}

bool YeeGrid::is_updated(const Node& node) const {
  for (u32 a = 0; a < 3; ++a) {
    if (!axes[a].is_updated(node.index[a], is_staggered(node.component, a))) return false;
  }
  return true;
}

std::pair<Node, double> YeeGrid::stepped_as(Node node) const {
  double sign = 1;
  for (u32 a = 0; a < 3; ++a) {
    const SteppedNode stepped = axes[a].stepped_as(node.index[a], is_staggered(node.component, a));
    node.index[a] = stepped.node;
    sign *= stepped.sign;
  }
  return {node, sign};
}

YeeGrid::PmlRange YeeGrid::global_pml_range(u32 axis) const {
  const GridAxis& along = axes[axis];
  const size_t width = axis == 0 ? lanes : 1;
  const size_t padding = axis == 0 ? first_lane_ : 0;
  const size_t inner_edge = pml_terms == 0 ? 0 : 1;
  const size_t low = along.pml[0] == 0 ? 0 : (padding + along.pml[0] + inner_edge + width - 1) / width;
  const size_t high = along.pml[1] == 0 || along.is_mirrored() ? (padding + along.stored_nodes()) / width
                                                               : (padding + along.cells - along.pml[1]) / width;
  return {low, std::max(low, high)};
}

/// A subdomain may hold PML layers anywhere, as its ghosts wrap around. So all layers outside its longest run with no
/// PML get a ψ.
YeeGrid::PmlRange YeeGrid::pml_range(u32 axis) const {
  const PmlRange all = global_pml_range(axis);
  if (axis != last_axis() || subdomain_.ghosts == 0) return all;
  PmlRange longest{0, 0};
  for (size_t start = 0, at = 0; at < subdomain_.layers(); ++at) {
    if (subdomain_.global(at) < all.low || subdomain_.global(at) >= all.high) start = at + 1;
    if (at + 1 - start > longest.high - longest.low) longest = {start, at + 1};
  }
  return longest;
}

double YeeGrid::pml_quads(u32 axis) const {
  const auto [low, high] = pml_range(axis);
  return real(size_[axis] - (high - low)) * real(size_[(axis + 1) % 3]) * real(size_[(axis + 2) % 3]);
}

double YeeGrid::buffer_quads(Field field) const {
  return component_count(mode, field) * real(size_[0]) * real(size_[1]) * real(size_[2]) +
         pml_order() * (dimensions() - 1) * (pml_quads(0) + pml_quads(1) + pml_quads(2));
}

Packing YeeGrid::packing() const {
  WEFT_EXPECTS(real(size_[0]) * real(size_[1]) * real(size_[2]) <= real(~0U));
  Packing packing{.quads = static_cast<u32>(size_[0] * size_[1] * size_[2]),
                  .first_lane = static_cast<u32>(first_lane_)};
  for (u32 a = 0; a < 3; ++a) {
    packing.size[a] = static_cast<u32>(size_[a]);
    packing.pml_low[a] = static_cast<u32>(pml_range(a).low);
    packing.pml_high[a] = static_cast<u32>(pml_range(a).high);
    packing.pml_quads[a] = static_cast<u32>(pml_quads(a));
    if (a == 0) continue;
    packing.first_psi[a] = packing.first_psi[a - 1] + (dimensions() - 1) * packing.pml_quads[a - 1];
    packing.first_cpml[a] = packing.first_cpml[a - 1] + packing.size[a - 1];
  }
  return packing;
}

u64 YeeGrid::quad_of(const Index& node) const {
  return (first_lane_ + node[0]) / lanes + size_[0] * (node[1] + axes[1].stored_nodes() * node[2]);
}

u32 YeeGrid::offset_on(u32 axis, size_t node) const {
  if (axis == last_axis()) node = first_held_layer_ + subdomain_.local(node);
  return static_cast<u32>(axis == 0 ? first_lane_ + node : node * lanes * size_[0] * (axis == 1 ? 1 : size_[1]));
}

u32 YeeGrid::offset_of(Component component) const {
  return static_cast<u32>(slot_of(mode, axis_of(component)) * lanes * size_[0] * size_[1] * size_[2]);
}

u32 YeeGrid::offset(const Node& node) const {
  return offset_of(node.component) + offset_on(0, node.index[0]) + offset_on(1, node.index[1]) +
         offset_on(2, node.index[2]);
}

Point YeeGrid::position_of_quad(u32 quad) const {
  Index at = Lattice{.size = size_}.index(quad);
  at[last_axis()] = subdomain_.global(at[last_axis()]);
  return {axes[0].position(std::max(at[0] * lanes + 2, first_lane_) - first_lane_), axes[1].position(at[1]),
          axes[2].position(at[2])};
}

bool YeeGrid::is_near_pml(const Point& point, double cells) const {
  for (u32 a = 0; a < 3; ++a) {
    const GridAxis& axis = axes[a];
    if (axis.pml[0] != 0 && point[a] < axis.shifted(axis.interior().from, cells)) return true;
    if (axis.pml[1] != 0 && point[a] > axis.shifted(axis.interior().to, -cells)) return true;
  }
  return false;
}

Box YeeGrid::interior_part(const Box& box, const Subject& subject) const {
  Box part;
  for (u32 a = 0; a < dimensions(); ++a) {
    const GridAxis& axis = axes[a];
    const Interval open = axis.interior();
    // A cell on the edge of an inner PML has nodes half a cell into it, where it hardly absorbs.
    const double from = pml_inside && axis.pml[0] != 0 ? axis.shifted(open.from, -0.5) : open.from;
    const double to = pml_inside && axis.pml[1] != 0 ? axis.shifted(open.to, 0.5) : open.to;
    const double margin = box.min[a] == box.max[a] ? axis.margin() : -axis.margin();
    if (box.max[a] < from - margin || box.min[a] > to + margin) {
      const bool in_domain = box.max[a] >= 0 && box.min[a] <= axis.length && pml_inside;
      subject.refuse("lies {}: its {} is {:g} m, and must be from {:g} to {:g} m",
                     in_domain ? "in the PML" : "outside the domain", "xyz"[a],
                     box.max[a] < to ? box.max[a] : box.min[a], open.from, open.to);
    }
    part.min[a] = std::clamp(box.min[a], from, to);
    part.max[a] = std::clamp(box.max[a], from, to);
    if (!axis.wraps_around({box.min[a], box.max[a]})) continue;
    if (box.min[a] < part.min[a]) part.min[a] = std::max(box.min[a], part.max[a] - axis.length);
    if (box.max[a] > part.max[a]) part.max[a] = std::min(box.max[a], part.min[a] + axis.length);
  }
  return part;
}

void YeeGrid::require(Component component, const Subject& subject) const {
  if (has(component)) return;
  WEFT_EXPECTS(mode == Mode::tmz || mode == Mode::tez);
  subject.refuse("has the component {}, but a {} scene has only {}", to_string(component),
                 mode == Mode::tmz ? "TMz" : "TEz", mode == Mode::tmz ? "Ez, Hx and Hy" : "Hz, Ex and Ey");
}

std::string YeeGrid::text_of(const Point& point) const {
  return fmt::format("({:g}) m", fmt::join(std::span(point).first(dimensions()), ", "));
}

Box inflated(Box box, const YeeGrid& grid, double cells) {
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    box.min[a] = grid.axes[a].shifted(box.min[a], -cells);
    box.max[a] = grid.axes[a].shifted(box.max[a], cells);
  }
  return box;
}

}  // namespace weft::fdtd
