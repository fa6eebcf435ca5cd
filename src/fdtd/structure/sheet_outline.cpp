#include "fdtd/structure/sheet_outline.hpp"

#include "fdtd/shape_outline.hpp"
#include "fdtd/structure/conductivity.hpp"
#include "fdtd/structure/ray.hpp"
#include "fdtd/structure/sheet_joints.hpp"

namespace weft::fdtd {
namespace {

/// The metal reaches this share of a cell beyond its outline, so that a vertex or an edge on the outline is metal.
constexpr double outline_margin = 10 * end_tolerance;

}  // namespace

std::optional<GridPlane> plane_of_sheet(const GeometricObject& object) {
  if (!object.thin || std::ranges::count(object.thin->plane, std::optional<size_t>()) != 2) return {};
  u32 normal = 0;
  while (!object.thin->plane[normal]) ++normal;
  return GridPlane{normal, *object.thin->plane[normal]};
}

double sheet_conductivity(const Structure& structure, const GeometricObject& sheet) {
  const Material& material = sheet.shape->material;
  if (!material.surface_resistance) return material.conductivity * sheet.thin->share;
  const GridPlane plane = plane_of_sheet(sheet).value();
  const double cell = structure.grid.axes[plane.normal].width(plane.index, false);
  return *material.surface_resistance == 0 ? infinity : 1 / (*material.surface_resistance * cell);
}

bool is_metal_sheet(const Structure& structure, const GeometricObject& object) {
  const Shape& shape = *object.shape;
  const std::optional<GridPlane> plane = plane_of_sheet(object);
  return structure.grid.dimensions() == 3 && plane && !object.thin->is_tilted && shape.smooth && !has_voxels(shape) &&
         !shape.by_axis &&
         sheet_conductivity(structure, object) >=
             metal_conductivity(structure.grid.axes[plane->normal].width(plane->index, false));
}

SheetOutline::SheetOutline(const Structure& structure, GridPlane plane, const Point& around)
    : structure_(structure), plane_(plane) {
  Box region = inflated({around, around}, structure.grid, 1.5);
  for (u32 a = 0; a < 3; ++a) {
    // A line on a periodic face has a side at each end of the axis, and one in a PML lies on the domain's face.
    const GridAxis& axis = structure.grid.axes[a];
    const bool wraps = axis.is_periodic() && (region.min[a] < 0 || region.max[a] > axis.length);
    region.min[a] = std::min(region.min[a], axis.shifted(wraps ? 0 : axis.length, -1));
    region.max[a] = std::max(region.max[a], axis.shifted(wraps ? axis.length : 0, 1));
  }
  structure.find_objects_near(region, objects_);
  for (const GeometricObject* object : objects_) {
    if (!object->has_true_outline || plane_of_sheet(*object) != plane) continue;
    Box level = region;
    level.min[plane.normal] = level.max[plane.normal] = object->thin->middle[plane.normal];
    if (intersects(object->solid->bounds, level) && object->solid->overlap(level) != Overlap::none)
      sheets_.push_back(object);
  }
  if (!sheets_.empty() && structure.sheet_joints != nullptr) tabs_ = structure.sheet_joints->tabs_in(plane, region);
}

FreeParts SheetOutline::cut(const Segment& line) const {
  const u32 across = 3 - plane_.normal - line.axis;
  const GridAxis& sideways = structure_.grid.axes[across];
  const double length = line.range.to - line.range.from;
  const double cell = std::max(length, structure_.grid.axes[line.axis].smallest_width());
  const double margin = outline_margin * cell;
  std::vector<Interval> metal;
  for (const double side : {-outline_margin, outline_margin}) {
    Segment beside{line.through, line.axis, {line.range.from - margin, line.range.to + margin}};
    beside.through[across] = sideways.fold(sideways.shifted(line.through[across], side));
    add_metal(beside, cell, metal);
  }
  if (length == 0) return metal.empty() ? FreeParts{{0, 1}} : FreeParts();
  std::ranges::sort(metal, {}, &Interval::from);
  FreeParts parts;
  double from = 0;
  for (const Interval& span : metal) {
    const double to = (span.from - margin - line.range.from) / length;
    if (to > from) append(parts, {from, to});
    from = std::max(from, (span.to + margin - line.range.from) / length);
  }
  if (from < 1) append(parts, {from, 1});
  return parts;
}

void SheetOutline::add_metal(const Segment& line, double cell, std::vector<Interval>& metal) const {
  for (const GeometricObject* sheet : sheets_) add_metal_of(*sheet, line, cell, metal);
  for (const Box& tab : tabs_) {
    if (intersects(tab, line.box())) metal.push_back({tab.min[line.axis], tab.max[line.axis]});
  }
}

void SheetOutline::add_metal_of(const GeometricObject& sheet, Segment line, double cell,
                                std::vector<Interval>& metal) const {
  const u32 normal = plane_.normal;
  const double level = sheet.thin->middle[normal];
  std::vector<Span> spans;
  const auto add_spans_at = [&](const GeometricObject& object, double height) {
    line.through[normal] = height;
    if (intersects(object.solid->bounds, line.box())) object.solid->add_spans(line, spans);
  };
  add_spans_at(sheet, level);
  const size_t own = spans.size();
  for (const GeometricObject* later : objects_) {
    if (own == 0 || later == &sheet) break;
    if (cuts_holes_in(sheet, *later)) add_spans_at(*later, later->thin->middle[normal]);
    if (later->thin) continue;
    for (const double side : {-tolerance, tolerance})
      add_spans_at(*later, structure_.grid.axes[normal].shifted(level, side));
  }
  std::vector<double> cuts;
  for (const Span& span : spans) cuts.insert(cuts.end(), {span.range.from, span.range.to});
  line.through[normal] = level;
  for_each_interval(line.range, cuts, cell, [&](Interval piece) {
    const double middle = line.through[line.axis] = std::midpoint(piece.from, piece.to);
    const auto holds = [&](const Span& span) { return span.range.from <= middle && middle <= span.range.to; };
    if (std::ranges::any_of(std::span(spans).first(own), holds) && !is_cut_out(sheet, line.through))
      metal.push_back(piece);
  });
}

/// These are the rules by which a thin object covers another (effective_medium.cpp and resistive_sheets.cpp).
bool SheetOutline::cuts_holes_in(const GeometricObject& sheet, const GeometricObject& other) const {
  if (other.has_true_outline || plane_of_sheet(other) != plane_) return false;
  const double level = sheet.thin->middle[plane_.normal];
  const double margin = structure_.grid.axes[plane_.normal].margin();
  const Box& bounds = other.solid->bounds;
  return (other.thin->share == 1 && !other.shape->material.surface_resistance) ||
         (bounds.min[plane_.normal] <= level + margin && level - margin <= bounds.max[plane_.normal]);
}

bool SheetOutline::is_cut_out(const GeometricObject& sheet, const Point& point) const {
  const u32 normal = plane_.normal;
  const GridAxis& axis = structure_.grid.axes[normal];
  const auto is_hole = [&](const GeometricObject* later) {
    if (later <= &sheet || !cuts_holes_in(sheet, *later)) return false;
    Point level = point;
    level[normal] = later->thin->middle[normal];
    return later->solid->find(level).has_value();
  };
  const auto is_covered = [&](double side) {
    Point beside = point;
    beside[normal] = axis.fold(axis.shifted(point[normal], side));
    const Owner owner = Structure::owner_at(objects_, beside);
    return std::less()(&sheet, owner.object) &&
           !structure_.is_good_conductor(structure_.material_sample(owner, Component::ex).conductivity);
  };
  return std::ranges::any_of(objects_, is_hole) || (is_covered(-tolerance) && is_covered(tolerance));
}

}  // namespace weft::fdtd
