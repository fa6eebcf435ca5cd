// Scales the media of edges and faces by what conformal conductors leave of them (conformal.cpp), within the bound that
// keeps the run stable (stability_limit.cpp).
#include "fdtd/structure/conformal_media.hpp"

#include "fdtd/structure/conductivity.hpp"
#include "fdtd/structure/conformal.hpp"
#include "fdtd/structure/sheet_edges.hpp"
#include "fdtd/structure/stability_limit.hpp"

namespace weft::fdtd {
namespace {

bool has_conformal(const Structure& structure, const ObjectList& objects) {
  return structure.is_conformal({}) || std::ranges::any_of(objects, &GeometricObject::is_conformal);
}

bool has_snapped_conductor(const ObjectList& objects) {
  return std::ranges::any_of(
      objects, [](const GeometricObject* object) { return object->has_conductor && !object->is_conformal; });
}

/// A conductor that snaps to the grid moves by up to half a cell, which must not part it from a conformal one. So this
/// returns whether a short free part of an edge ends at a vertex of such a conductor.
bool is_snapping_gap(const Structure& structure, const Node& edge, const CutEdge& cut) {
  const YeeGrid& grid = structure.grid;
  const u32 along = axis_of(edge.component);
  if (!cut.near_end) return false;
  Index vertex = edge.index;
  if (cut.near_end == 1) vertex[along] = (vertex[along] + 1) % grid.axes[along].nodes;
  for (u32 i = 0; i < 6; ++i) {
    Node other{component_of(Field::electric, i / 2), vertex};
    if (i % 2 == 1) other.index[i / 2] = (vertex[i / 2] + grid.axes[i / 2].nodes - 1) % grid.axes[i / 2].nodes;
    if (!grid.has(other.component) || !grid.is_updated(other)) continue;
    const EffectiveMedium medium = snapped_medium(structure, objects_at(structure, other), other, cut.filling);
    if (structure.is_good_conductor(medium.conductivity)) return true;
  }
  return false;
}

/// Returns the medium of an edge that is not in a conformal solid, and that the solids leave `cut` of.
EffectiveMedium medium_among_sheets(const Structure& structure, const ObjectList& objects, const Node& edge,
                                    const CutEdge& cut) {
  const SheetEdge in_sheet = sheet_edge(structure, objects, edge);
  EffectiveMedium effective = snapped_medium(structure, objects, edge, cut.filling);
  double length = cut.length;
  if (in_sheet.sheet != nullptr) {
    const bool conducts = structure.is_good_conductor(effective.conductivity);
    length = cut.length < 1 ? std::min(cut.length, in_sheet.free_share) : in_sheet.length;
    if (length < min_free_length && !conducts) effective.conductivity = sheet_conductivity(structure, *in_sheet.sheet);
    if (length < min_free_length || (conducts && in_sheet.is_beside_joint)) return effective;
    ObjectList others = objects;
    std::erase_if(others, [](const GeometricObject* object) { return object->has_true_outline; });
    effective = snapped_medium(structure, others, edge, cut.filling);
  }
  effective.scale(1 / length);
  effective.length *= length;
  return effective;
}

}  // namespace

EffectiveMedium conforming_edge(const Structure& structure, const ObjectList& objects, const Node& edge) {
  const CutEdge cut = has_conformal(structure, objects) ? cut_edge(structure, edge) : CutEdge();
  EffectiveMedium effective;
  if (cut.length == 0 || (has_snapped_conductor(objects) && is_snapping_gap(structure, edge, cut))) {
    effective = EffectiveMedium::of(structure.material_sample(cut.conductor, edge.component));
    add_thin_objects(structure, objects, cut.conductor.object, edge, effective);
  } else {
    effective = medium_among_sheets(structure, objects, edge, cut);
  }
  if (effective.conductivity < metal_conductivity(structure.grid.smallest_cell())) return effective;
  effective.eps_or_mu = std::max(effective.eps_or_mu, greatest_permittivity(structure.materials[0])) / min_free_length;
  effective.length = min_free_length;
  return effective;
}

EffectiveMedium conforming_face(const Structure& structure, const ObjectList& objects, const Node& face) {
  const YeeGrid& grid = structure.grid;
  if (!grid.is_updated(face)) return snapped_medium(structure, objects, face, {});
  CutFace cut = has_conformal(structure, objects) ? cut_face(structure, face) : CutFace();
  EffectiveMedium effective = snapped_medium(structure, objects, face, cut.filling);
  if (cut.area == 1) cut.area = sheet_face_area(structure, objects, face);
  // Sheets and wires change edges in ways that the cut does not show.
  if (std::ranges::any_of(objects, [](const GeometricObject* object) { return object->thin.has_value(); })) {
    const std::array<Node, 4> edges = grid.edges_around(face);
    for (size_t i = 0; i < 4; ++i) {
      if (grid.has(edges[i].component))
        cut.lengths[i] = grid.is_updated(edges[i]) ? effective_medium_at(structure, edges[i]).length : 0;
    }
  }
  const double least = least_stable_area(grid, face, cut.lengths, *structure.step_share) * effective.length;
  if (const double area = std::max(cut.area, least); area != 1) effective.scale(area);
  return effective;
}

}  // namespace weft::fdtd
