#include "fdtd/structure/thin_shapes.hpp"

#include <numeric>

#include "fdtd/structure/periodic_images.hpp"

namespace weft::fdtd {
namespace {

/// A slanting wire is laid out before the grid's memory is checked, so a grid that is far too fine must stop here.
constexpr size_t max_wire_steps = 200'000;

/// Returns the part of a wire that is in the domain, or that wraps into it.
std::optional<Wire> clipped(const YeeGrid& grid, const Shape& shape, const Wire& wire) {
  const Point along = wire.to - wire.from;
  Interval inside{0, 1};
  for (u32 a = 0; a < 3; ++a) {
    const GridAxis& axis = grid.axes[a];
    if (axis.wraps && shape.wrap) continue;
    const double margin = axis.is_flat() ? 0 : axis.margin();
    const Interval open{-margin - wire.from[a], axis.length + margin - wire.from[a]};
    if (along[a] == 0) {
      if (open.from > 0 || open.to < 0) return {};
      continue;
    }
    inside.from = std::max(inside.from, std::min(open.from / along[a], open.to / along[a]));
    inside.to = std::min(inside.to, std::max(open.from / along[a], open.to / along[a]));
  }
  if (inside.from > inside.to) return {};
  return Wire{wire.from + inside.from * along, wire.from + inside.to * along};
}

}  // namespace

std::ptrdiff_t plane_of(const GridAxis& axis, const Shape& shape, double coordinate) {
  return shape.wrap ? axis.nearest_unbounded_plane(coordinate)
                    : static_cast<std::ptrdiff_t>(axis.nearest_plane(coordinate));
}

double cell_within(const YeeGrid& grid, const Box& box) {
  double cell = infinity;
  for (u32 a = 0; a < grid.dimensions(); ++a)
    cell = std::min(cell, grid.axes[a].largest_width_in({box.min[a], box.max[a]}));
  return cell;
}

std::vector<Box> wire_runs(const YeeGrid& grid, const Shape& shape, const Wire& line, const Subject& subject) {
  std::optional<Wire> wire = clipped(grid, shape, line);
  if (!wire) return {};
  // A staircase depends on the end that it starts from, so under a mirror all start from the end nearer the middle.
  const Point middle = center_of(grid.domain());
  if (grid.is_mirrored() && norm(wire->to - middle) < norm(wire->from - middle) - grid.axes[0].margin())
    std::swap(wire->from, wire->to);
  using Planes = std::array<std::ptrdiff_t, 3>;
  Planes at;
  Planes end;
  Index steps;
  Index taken{};
  std::array<bool, 3> rises{};
  for (u32 a = 0; a < 3; ++a) {
    at[a] = plane_of(grid.axes[a], shape, wire->from[a]);
    end[a] = plane_of(grid.axes[a], shape, wire->to[a]);
    rises[a] = end[a] > at[a];
    steps[a] = static_cast<size_t>(std::abs(end[a] - at[a]));
  }
  const auto point_at = [&](const Planes& planes) {
    return Point{grid.axes[0].plane_position(planes[0]), grid.axes[1].plane_position(planes[1]),
                 grid.axes[2].plane_position(planes[2])};
  };
  // A step is due where the line passes the middle of a cell. Of two that are due at once, the lower axis goes first.
  const Point start = point_at(at);
  const Point along = point_at(end) - start;
  const auto next_due = [&](u32 a) -> double {
    if (taken[a] == steps[a]) return infinity;
    return (grid.axes[a].coordinate_of(real(at[a]) + (rises[a] ? 0.5 : -0.5)) - start[a]) / along[a] + 1e-11 * a;
  };

  std::vector<Box> runs{{point_at(at), point_at(at)}};
  if (std::ranges::count(steps, 0U) >= 2) {
    expand(runs.back(), point_at(end));
    return runs;
  }
  for (u32 a = 0; a < 3; ++a) {
    if (real(steps[a]) > max_images * real(grid.axes[a].cells)) refuse_images(subject);
    if (steps[a] > max_wire_steps)
      subject.refuse("slants through {} cells on {}, and the most is {}", steps[a], "xyz"[a], max_wire_steps);
  }
  for (std::optional<u32> heading; taken != steps;) {
    const u32 a = std::ranges::min({0U, 1U, 2U}, {}, next_due);
    if (heading && heading != a) runs.push_back({point_at(at), point_at(at)});
    heading = a;
    ++taken[a];
    at[a] = rises[a] ? at[a] + 1 : at[a] - 1;
    expand(runs.back(), point_at(at));
  }
  return runs;
}

bool leaves_domain(const YeeGrid& grid, const Shape& shape, const Wire& wire) {
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const GridAxis& axis = grid.axes[a];
    // An end within half a cell of a face would snap to it anyway.
    const Interval inside{axis.shifted(0, -0.5), axis.shifted(axis.length, 0.5)};
    const auto [low, high] = std::minmax(wire.from[a], wire.to[a]);
    if (!(axis.wraps && shape.wrap) && (low < inside.from || high > inside.to)) return true;
  }
  return false;
}

/// The middle plane of a flat sheet misses its rim once the sheet's bounds are twice as thick as it is. A round ring's
/// are just that, so the factor leaves it some room.
bool tilts_out_of_plane(const Solid& solid, u32 normal) {
  std::vector<double> planes;
  return normal != solid.extrusion_axis && !solid.add_planes(normal, {}, planes) &&
         solid.bounds.max[normal] - solid.bounds.min[normal] > 2.05 * solid.thickness;
}

bool is_too_thin(const YeeGrid& grid, const Solid& solid) {
  const double least = 2 * tolerance * grid.largest_cell();
  if (!solid.is_wall || solid.thickness > least) return false;
  // The lobes of an outline that crosses itself cancel in its thickness, so lines off its middle make sure.
  const Point through = solid.bounds.min + 0.37 * (solid.bounds.max - solid.bounds.min);
  std::vector<Span> spans;
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    if (a != solid.extrusion_axis) solid.add_spans({through, a, {solid.bounds.min[a], solid.bounds.max[a]}}, spans);
  }
  return std::ranges::none_of(
      spans, [&](const Span& span) { return span.range.to - span.range.from > grid.smallest_cell() / 100; });
}

std::optional<SubcellShape> find_subcell_shape(const YeeGrid& grid, const GeometricObject& object, bool point_sampled) {
  const Solid& solid = *object.solid;
  const Subject& subject = object.subject;
  const bool is_subcell =
      point_sampled && !object.has_chain && solid.thickness < cell_within(grid, solid.bounds) * (1 - tolerance);
  std::vector<double> planes;
  const bool is_axis_aligned = solid.add_planes(0, {}, planes);
  SubcellShape thin{.takes_nearest = is_subcell || is_axis_aligned};
  u32 thin_axes = 0;
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const GridAxis& axis = grid.axes[a];
    const double cells = axis.plane_number(solid.bounds.max[a]) - axis.plane_number(solid.bounds.min[a]);
    // A thin shape may slant a little, so its bounds may be up to a cell and a half wide and still snap to one plane.
    if (cells > (is_subcell ? 1.5 : point_sampled ? 1 - tolerance : tolerance)) continue;
    ++thin_axes;
    thin.middle[a] = std::midpoint(solid.bounds.min[a], solid.bounds.max[a]);
    const size_t plane = axis.nearest_plane(thin.middle[a]);
    thin.plane[a] = axis.is_periodic() ? plane % axis.cells : plane;
    const double thickness = solid.bounds.max[a] - solid.bounds.min[a];
    if (cells > tolerance) thin.share *= std::min(thickness / axis.width(plane, false), 1.0);
  }
  if (thin_axes == 0 && is_subcell && !is_axis_aligned && !solid.is_wall) {
    subject.refuse(
        "is about {:.3g} m across, less than a cell, and does not lie along an axis, so the grid could lose parts of "
        "it: use smaller cells, a thicker shape or a wire",
        solid.thickness);
  }
  if (thin_axes == grid.dimensions() && grid.mode != Mode::tmz)
    subject.refuse("is less than a cell long on every axis, so it covers no edge of the grid: use smaller cells");
  return thin_axes == 0 ? std::nullopt : std::optional(thin);
}

}  // namespace weft::fdtd
