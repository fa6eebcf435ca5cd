// Metal sheets with their true outlines. The edges that lie wholly in a sheet are metal. The field at its outline is
// singular, so the edges and faces that the outline cuts are not scaled by their free shares, as beside a solid, but so
// that the static field far from the outline is right (after Shorthouse and Railton, IEEE Trans. Microw. Theory Tech.
// 40(2), 1992).
//
// Take a straight outline, with rows of vertices that are h apart along it, in cells of the height v across the sheet.
// Factorising the grid's Laplacian by the Wiener-Hopf method shows that the sheet acts as if it ended δ h beyond its
// last row, and that the factor g on the permittivity of the edges that leave this row moves that end by s h, where
//
//   δ = √(1 + r²) / 4      g = 1 + (1 + 4δ) s / (r (1 - s))      r = v / h
//
// So an edge with the share d in the metal gets s = d - δ. The magnetic field is the dual problem, in which the first
// open face of each row has its permeability divided by g. Waves along the outline then keep their speed. This is exact
// for an outline along an axis or along the cells' diagonal.
#include "fdtd/structure/sheet_edges.hpp"

#include <numeric>

#include "fdtd/structure/conformal.hpp"
#include "fdtd/structure/sheet_joints.hpp"

namespace weft::fdtd {
namespace {

/// An outline on a row of cubic cells asks for this g. With a lesser one, the faces across the sheet would have to be
/// enlarged to stay stable.
constexpr double min_edge_factor = 0.37;

using FaceEdges = std::array<FreeParts, 4>;

/// Returns 1 / g for a line that is free within `span`, and metal beyond each end of that which is not the cell's.
double singular_length(Interval span, double aspect) {
  const double beyond = std::hypot(1.0, aspect) / 4;
  double factor = 1;
  for (const double metal : {span.from, 1 - span.to}) {
    if (metal <= end_tolerance) continue;
    const double shift = metal - beyond;
    if (shift >= 1) return 0;
    factor += (1 + 4 * beyond) * shift / (aspect * (1 - shift));
  }
  return 1 / std::max(factor, min_edge_factor);
}

Interval span_of(const FreeParts& parts) { return {parts.front().from, parts.back().to}; }

bool has_metal_end(const FreeParts& parts) {
  const auto reaches_start = [](const Interval& part) { return part.from <= end_tolerance; };
  const auto reaches_end = [](const Interval& part) { return part.to >= 1 - end_tolerance; };
  return !parts.empty() && !(std::ranges::any_of(parts, reaches_start) && std::ranges::any_of(parts, reaches_end));
}

/// Finds how the outline slants, from the free lengths on the opposite sides of the faces that it cuts.
class Slant {
 public:
  void add(const YeeGrid& grid, const Node& face, const FaceEdges& edges) {
    const u32 normal = axis_of(face.component);
    sides_ = grid.cell_around(face);
    height_ = sides_[normal];
    for (size_t direction = 0; direction < 2; ++direction) {
      const auto along = static_cast<u32>((normal + 1 + direction) % 3);
      outward_[3 - normal - along] +=
          sides_[along] * std::abs(length_of(edges[2 * direction]) - length_of(edges[2 * direction + 1]));
    }
    spacings_ = {outward_[0] * sides_[0], outward_[1] * sides_[1], outward_[2] * sides_[2]};
  }

  /// Returns r. The sides of a slot cancel, and its rows are then taken to be `spacing` apart.
  double aspect(double spacing) const {
    const double size = norm(outward_);
    return height_ / (size > end_tolerance * spacing ? std::ranges::max(spacings_) / size : spacing);
  }

 private:
  Point sides_{};
  Point outward_{};
  Point spacings_{};
  double height_ = 0;
};

bool has_sheet_in(const ObjectList& objects, GridPlane plane) {
  return std::ranges::any_of(objects, [&](const GeometricObject* object) {
    return object->has_true_outline && plane_of_sheet(*object) == plane;
  });
}

SheetEdge edge_in_plane(const Structure& structure, GridPlane plane, const Node& edge) {
  const YeeGrid& grid = structure.grid;
  const SheetOutline outline(structure, plane, grid.position(edge));
  if (outline.sheet() == nullptr) return {};
  FreeParts parts = cut_edge_in_sheet(structure, outline, edge);
  Slant slant;
  grid.for_faces_around(edge, [&](const Node& face, size_t side) {
    if (parts.empty() || axis_of(face.component) != plane.normal) return;
    const FaceEdges edges = cut_face_in_sheet(structure, outline, face);
    parts = common_parts(parts, edges[side]);
    slant.add(grid, face, edges);
  });
  if (parts.empty()) return {0, 0, outline.sheet()};
  const Interval span = span_of(parts);
  const double length = singular_length(span, slant.aspect(grid.cell_around(edge)[axis_of(edge.component)]));
  return {length * length_of(parts) / (span.to - span.from), length_of(parts), outline.sheet(),
          structure.sheet_joints->is_beside_joint(structure, plane, grid.position(edge))};
}

/// Returns the free span of the line through a face's middle that crosses the outline most steeply, if the face is the
/// first open one on that line. Where only a corner is free, the outline may cross that line beyond the face.
std::optional<Interval> first_open_span(const FaceEdges& edges) {
  for (size_t first = 0; first < 4; first += 2) {
    if (!has_metal_end(edges[first]) || !has_metal_end(edges[first + 1])) continue;
    const Interval low = span_of(edges[first]);
    const Interval high = span_of(edges[first + 1]);
    return Interval{std::midpoint(low.from, high.from), std::midpoint(low.to, high.to)};
  }
  if (edges[0].empty() == edges[1].empty() || edges[2].empty() == edges[3].empty()) return {};
  const auto [steep, shallow] =
      std::minmax({length_of(edges[0]) + length_of(edges[1]), length_of(edges[2]) + length_of(edges[3])});
  return Interval{0, steep * (1 - 0.5 / shallow)};
}

}  // namespace

SheetEdge sheet_edge(const Structure& structure, const ObjectList& objects, const Node& edge) {
  SheetEdge cut;
  for (u32 normal = 0; normal < 3; ++normal) {
    const GridPlane plane{normal, edge.index[normal]};
    if (normal == axis_of(edge.component) || !has_sheet_in(objects, plane)) continue;
    const SheetEdge own = edge_in_plane(structure, plane, edge);
    const bool is_beside_joint = cut.is_beside_joint || own.is_beside_joint;
    if (cut.sheet == nullptr || own.free_share < cut.free_share) cut = own;
    cut.is_beside_joint = is_beside_joint;
  }
  // The outline is not singular where the metal goes on in a joint.
  if (cut.is_beside_joint) cut.length = std::min(cut.length, 1.0);
  return cut;
}

double sheet_face_area(const Structure& structure, const ObjectList& objects, const Node& face) {
  const YeeGrid& grid = structure.grid;
  const GridPlane plane{axis_of(face.component), face.index[axis_of(face.component)]};
  if (!has_sheet_in(objects, plane)) return 1;
  const SheetOutline outline(structure, plane, grid.position(face));
  if (outline.sheet() == nullptr) return 1;
  const FaceEdges edges = cut_face_in_sheet(structure, outline, face);
  const std::optional<Interval> span = first_open_span(edges);
  if (!span) return 1;
  Slant slant;
  slant.add(grid, face, edges);
  const u32 across_slot = (plane.normal + (has_metal_end(edges[0]) ? 1 : 2)) % 3;
  const double area = singular_length(*span, slant.aspect(grid.cell_around(face)[across_slot]));
  return area > 1 && structure.sheet_joints->is_beside_joint(structure, plane, grid.position(face)) ? 1 : area;
}

}  // namespace weft::fdtd
