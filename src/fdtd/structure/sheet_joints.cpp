#include "fdtd/structure/sheet_joints.hpp"

#include <unordered_set>

#include "fdtd/lumped_regions.hpp"
#include "fdtd/math/index_range.hpp"
#include "fdtd/structure/thin_wire.hpp"

namespace weft::fdtd {
namespace {

/// An end touches a sheet within this many cells, as a point on a curved outline is often given to a few digits only.
constexpr double touching_distance = 0.02;

/// A joint may snap by half a cell, and the middles of the edges that meet there are half a cell further.
constexpr double joint_reach = 1.25;

/// Returns a box around each edge that a source may drive.
std::vector<Box> driven_edges(const YeeGrid& grid, const Scene& scene) {
  std::vector<Box> boxes;
  const auto add = [&](const auto& source) {
    if constexpr (requires { source.position; })
      boxes.push_back(inflated({source.position, source.position}, grid, 0.5));
  };
  for (const Source& source : scene.sources) std::visit(add, source);
  return boxes;
}

/// Returns whether an object carries a current, on edges that may lie elsewhere than it does.
bool snaps_and_conducts(const GeometricObject& object) {
  const Material& material = object.shape->material;
  if (object.thin && (material.conductivity > 0 || material.surface_resistance)) return true;
  return object.has_conductor && !object.is_conformal;
}

}  // namespace

SheetJoints::SheetJoints(const Structure& structure, const Scene& scene) {
  const YeeGrid& grid = structure.grid;
  std::vector<Box> feeds = driven_edges(grid, scene);
  for (const Box& region : lumped_regions(scene)) {
    feeds.push_back(region);
    for_each_index({}, {2, 2, 2}, [&](const Index& i) {
      Point corner;
      Point vertex;
      for (u32 a = 0; a < 3; ++a) {
        const GridAxis& axis = grid.axes[a];
        corner[a] = (i[a] == 0 ? region.min : region.max)[a];
        vertex[a] = axis.position(axis.nearest_symmetric_plane(axis.wraps ? axis.fold(corner[a]) : corner[a]));
      }
      add_tabs(structure, corner, vertex);
    });
  }
  std::unordered_set<const ThinWire*> seen;
  for (const GeometricObject* run : structure.objects_near(everywhere)) {
    if (run->wire == nullptr || !seen.insert(run->wire.get()).second) continue;
    add_tabs(structure, run->wire->line.from, run->wire->vertices[0]);
    add_tabs(structure, run->wire->line.to, run->wire->vertices[1]);
  }
  feeds_ = BoxTree(feeds);
  tab_tree_ = BoxTree(tabs_);
}

void SheetJoints::add_tabs(const Structure& structure, const Point& end, const Point& vertex) {
  const YeeGrid& grid = structure.grid;
  const Point at = grid.fold(end);
  Point target = vertex;
  for (u32 a = 0; a < 3; ++a) {
    const GridAxis& axis = grid.axes[a];
    if (axis.is_periodic()) target[a] += axis.length * std::round((at[a] - vertex[a]) / axis.length);
  }
  const Box touch = inflated({at, at}, grid, touching_distance);
  for (u32 normal = 0; normal < 3; ++normal) {
    const GridAxis& axis = grid.axes[normal];
    const GridPlane plane{normal,
                          axis.nearest_plane(target[normal]) % (axis.is_periodic() ? axis.cells : axis.cells + 1)};
    const SheetOutline outline(structure, plane, at);
    const u32 u = (normal + 1) % 3;
    const auto is_touched_along = [&](u32 a) {
      const Interval side{touch.min[a], touch.max[a]};
      return outline.meets({touch.min, a, side}) || outline.meets({touch.max, a, side});
    };
    if (outline.meets({target, u, {target[u], target[u]}}) ||
        !(is_touched_along(u) || is_touched_along((normal + 2) % 3)))
      continue;
    Box& tab = tabs_.emplace_back(touch);
    expand(tab, target);
    tab.min[normal] = -infinity;
    tab.max[normal] = infinity;
    planes_.push_back(plane);
  }
}

std::vector<Box> SheetJoints::tabs_in(GridPlane plane, const Box& region) const {
  std::vector<Box> found;
  tab_tree_.each(region, [&](u32 i) {
    if (planes_[i] == plane) found.push_back(tabs_[i]);
  });
  return found;
}

bool SheetJoints::is_beside_joint(const Structure& structure, GridPlane plane, const Point& point) const {
  const YeeGrid& grid = structure.grid;
  const Point at = grid.fold(point);
  Box near = inflated({at, at}, grid, joint_reach);
  near.min[plane.normal] = grid.axes[plane.normal].shifted(at[plane.normal], -0.5 - 2 * tolerance);
  near.max[plane.normal] = grid.axes[plane.normal].shifted(at[plane.normal], 0.5 + 2 * tolerance);
  if (feeds_.any(near, [](u32) { return true; })) return true;
  for (const GeometricObject* object : structure.objects_near(near)) {
    const bool is_own = object->has_true_outline && plane_of_sheet(*object) == plane;
    const bool is_off_plane = object->thin && object->thin->plane[plane.normal].value_or(plane.index) != plane.index;
    if (is_own || is_off_plane || !intersects(object->solid->bounds, near)) continue;
    const Overlap overlap = object->solid->overlap(near);
    if (overlap != Overlap::none && snaps_and_conducts(*object)) return true;
    if (overlap == Overlap::all) return false;
  }
  return structure.is_good_conductor(structure.materials[0].conductivity) && !structure.is_conformal({});
}

}  // namespace weft::fdtd
