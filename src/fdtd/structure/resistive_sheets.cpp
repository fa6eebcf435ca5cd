// A sheet with the surface resistance R carries the current E / R for each unit of its width. An edge in its plane
// spreads that over its cell (Maloney and Smith, IEEE Trans. Antennas Propag. 40(3), 1992), which adds the conductivity
//
//   σ = share / (R Δ)
//
// to the medium that is there. Δ is the cell's width across the sheet, and the share is the part of its other width
// that the sheet covers. So a strip has the conductance of its true width, and two sheets that abut act as one.
#include "fdtd/structure/resistive_sheets.hpp"

#include "base/contract.hpp"

namespace weft::fdtd {

bool ResistiveSheets::lies_in(const Plane& plane, const GeometricObject& object) const {
  return object.thin->plane[plane.normal] &&
         std::abs(object.thin->middle[plane.normal] - plane.coordinate) <= structure_.grid.axes[plane.normal].margin();
}

ResistiveSheets::Plane& ResistiveSheets::plane_of_sheet(const GeometricObject& sheet) {
  const Box& bounds = sheet.solid->bounds;
  u32 normal = 0;
  while (normal < 3 && !(sheet.thin->plane[normal] && bounds.min[normal] == bounds.max[normal])) ++normal;
  WEFT_EXPECTS(normal < 3 && normal != axis_of(edge_.component));
  for (Plane& plane : planes_) {
    if (plane.normal == normal && lies_in(plane, sheet)) return plane;
  }
  const u32 across = 3 - normal - axis_of(edge_.component);
  const GridAxis& axis = structure_.grid.axes[across];
  Plane& plane = planes_.emplace_back(Plane{normal, sheet.thin->middle[normal]});
  for (const Interval& piece :
       axis.is_flat() ? std::array<Interval, 2>{{{0, 1}}} : axis.fold_cell(axis.position(edge_.index[across]))) {
    if (piece.to > piece.from) plane.bare.push_back(piece);
    plane.width += piece.to - piece.from;
  }
  return plane;
}

double ResistiveSheets::take_bare_share(Plane& plane, const GeometricObject& sheet) const {
  const YeeGrid& grid = structure_.grid;
  const u32 along = axis_of(edge_.component);
  const u32 across = 3 - plane.normal - along;
  // Without smoothing, a strip that is narrower than a cell snaps to one line of edges.
  if (sheet.thin->plane[across])
    return (sheet.solid->bounds.max[across] - sheet.solid->bounds.min[across]) / plane.width;
  // A slanting outline has whole edges, and a 2D scene's sheet has no end on z.
  std::vector<Span> spans{{{-infinity, infinity}}};
  if (std::vector<double> faces; !grid.axes[across].is_flat() && sheet.solid->add_planes(across, {}, faces)) {
    Segment line{{}, across, {sheet.solid->bounds.min[across], sheet.solid->bounds.max[across]}};
    line.through[plane.normal] = plane.coordinate;
    // Where the sheet ends at the edge's very middle, it must still be found.
    const Interval inside{grid.axes[along].shifted(sheet.solid->bounds.min[along], tolerance),
                          grid.axes[along].shifted(sheet.solid->bounds.max[along], -tolerance)};
    const double middle = grid.axes[along].fold(grid.position(edge_)[along]);
    line.through[along] = grid.axes[along].is_flat() ? 0 : std::min(std::max(middle, inside.from), inside.to);
    spans.clear();
    sheet.solid->add_spans(line, spans);
  }
  // An edge on a periodic face has its cell at both ends of the axis, and one image of the sheet stands for all.
  for (size_t i = 0, count = spans.size(); grid.axes[across].wraps && sheet.shape->wrap && i < count; ++i) {
    for (const double shift : {-grid.axes[across].length, grid.axes[across].length})
      spans.push_back({{spans[i].range.from + shift, spans[i].range.to + shift}});
  }
  double taken = 0;
  for (const Span& span : spans) {
    std::vector<Interval> left;
    for (const Interval& piece : plane.bare) {
      taken += std::max(std::min(piece.to, span.range.to) - std::max(piece.from, span.range.from), 0.0);
      for (const Interval& rest : {Interval{piece.from, std::min(piece.to, span.range.from)},
                                   Interval{std::max(piece.from, span.range.to), piece.to}}) {
        if (rest.to - rest.from > tolerance * plane.width) left.push_back(rest);
      }
    }
    plane.bare = std::move(left);
  }
  return taken / plane.width;
}

bool ResistiveSheets::add(const Owner& owner) {
  const u32 number = structure_.material_sample(owner, edge_.component).material;
  const std::optional<double>& resistance = structure_.materials[number].surface_resistance;
  if (!resistance) return false;
  Plane& plane = plane_of_sheet(*owner.object);
  const double share = take_bare_share(plane, *owner.object);
  if (share <= tolerance) return true;
  conductivity_ +=
      *resistance == 0 ? infinity : share / (*resistance * structure_.grid.cell_around(edge_)[plane.normal]);
  material_ = material_.value_or(number);
  return true;
}

bool ResistiveSheets::cover(const GeometricObject& earlier) const {
  return std::ranges::any_of(planes_,
                             [&](const Plane& plane) { return plane.bare.empty() && lies_in(plane, earlier); });
}

}  // namespace weft::fdtd
