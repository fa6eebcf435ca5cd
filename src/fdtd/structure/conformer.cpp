// Decides which of a structure's conductors conform to their true shapes, and what that costs in the time step.
#include <set>

#include "fdtd/lumped_regions.hpp"
#include "fdtd/math/index_range.hpp"
#include "fdtd/shape_outline.hpp"
#include "fdtd/structure/conductivity.hpp"
#include "fdtd/structure/sheet_joints.hpp"
#include "fdtd/structure/stability_limit.hpp"
#include "fdtd/structure/thin_rods.hpp"
#include "fdtd/structure/thin_shapes.hpp"
#include "fdtd/structure/thin_wire.hpp"

namespace weft::fdtd {
namespace {

/// A wire's end is free if no other conductor and no face of the domain lies within so many cells, which leaves room
/// for a source in a gap of one cell.
constexpr double free_end_clearance = 1.5;

Box around(const YeeGrid& grid, const Point& point, double cells) { return inflated({point, point}, grid, cells); }

Point snapped(const YeeGrid& grid, Point point) {
  for (u32 a = 0; a < 3; ++a) point[a] = grid.axes[a].plane_position(grid.axes[a].nearest_unbounded_plane(point[a]));
  return point;
}

}  // namespace

/// What conforms is found first, as it is applied only if the scene's Courant number allows it.
class Structure::Conformer {
 public:
  Conformer(Structure& structure, const Scene& scene)
      : structure_(structure), grid_(structure.grid), lumped_(lumped_regions(scene)) {
    for (Box& region : lumped_) region = {snapped(grid_, region.min), snapped(grid_, region.max)};
    lumped_tree_ = BoxTree(lumped_);
    for (GeometricObject& object : structure.objects_) {
      if (object.shape->smooth && !object.thin && is_curved(*object.shape)) add_curved(object);
      if (is_metal_sheet(structure_, object) && has_curved_outline(object))
        sheet_planes_.insert(*plane_of_sheet(object));
    }
    const Shape* last = nullptr;
    for (const GeometricObject& object : structure.objects_) {
      if (object.wire != nullptr && object.shape->smooth && std::exchange(last, object.shape) != object.shape)
        add_wire(object);
    }
  }

  double step_share() const {
    if (!conductors_.empty() || is_background_cut_ || has_slanting_wire_ || !sheet_planes_.empty())
      return std::min(curved_step_share, staircase_step_share(least_staircase_factor_));
    return tips_.empty() && gaps_.empty() ? 1 : straight_step_share;
  }

  void apply(const Scene& scene) {
    for (GeometricObject* conductor : conductors_) conductor->is_conformal = true;
    structure_.is_background_conformal_ = is_background_cut_;
    for (const auto& [wire, tip] : tips_) wire->tips.push_back(tip);
    for (const auto& [wire, gap] : gaps_) wire->gaps.push_back(gap);
    StaircaseCalibration calibration;
    for (GeometricObject& run : structure_.objects_) {
      if (run.wire != nullptr) reach_over_gaps(run);
      if (!slants(run)) continue;
      Point cell = center_of(run.solid->bounds);
      for (u32 a = 0; a < 3; ++a) cell[a] = grid_.axes[a].width_around(cell[a]);
      run.staircase = calibration.factors(run.wire->vertices[1] - run.wire->vertices[0], cell, run.wire->line.radius);
      least_staircase_factor_ = std::min(least_staircase_factor_, run.staircase.permittivity);
    }
    std::vector<std::pair<GeometricObject, Wire>> stubs;
    for (const GeometricObject* wire : wires_) {
      for (size_t end = 0; end < 2; ++end) {
        if (const std::optional<Wire> stub = stub_at(*wire->wire, end)) stubs.emplace_back(*wire, *stub);
      }
    }
    for (const auto& [wire, stub] : stubs) structure_.add_runs(*wire.shape, stub, wire.subject);
    if (!stubs.empty() || !gaps_.empty()) structure_.build_tree();
    if (!sheet_planes_.empty()) apply_to_sheets(scene);
  }

 private:
  bool is_curved(const Shape& shape) {
    const auto [entry, is_new] = curved_.try_emplace(&shape);
    if (is_new) entry->second = outline_of(shape.geometry, grid_.dimensions()).is_curved;
    return entry->second;
  }

  bool slants(const GeometricObject& run) const {
    return run.wire != nullptr && !run.wire->axis && run.shape->smooth && grid_.dimensions() == 3;
  }

  bool is_metal(const Material& material) const {
    return material.conductivity >= metal_conductivity(grid_.smallest_cell());
  }

  bool can_conform(const GeometricObject& object) const {
    const Shape& shape = *object.shape;
    const Solid& solid = *object.solid;
    return shape.smooth && !object.thin && !has_voxels(shape) && !shape.by_axis && is_metal(shape.material) &&
           (solid.is_wall || object.has_chain || holds_chain(grid_, solid));
  }

  /// A curved shape conforms if it is a metal. If it does not conduct, the metals that it is cut out of do.
  void add_curved(GeometricObject& object) {
    if (can_conform(object)) conductors_.push_back(&object);
    if (object.has_conductor) return;
    is_background_cut_ = is_background_cut_ || is_metal(structure_.materials[0]);
    Box inside = object.solid->bounds;
    for (u32 a = 0; a < grid_.dimensions(); ++a) {
      inside.min[a] += grid_.axes[a].margin();
      inside.max[a] -= grid_.axes[a].margin();
    }
    structure_.tree_.each(inside, [&](u32 i) {
      GeometricObject& under = structure_.objects_[i];
      if (&under < &object && can_conform(under)) conductors_.push_back(&under);
    });
  }

  /// A sheet's outline includes the holes that later shapes cut in it.
  bool has_curved_outline(const GeometricObject& sheet) {
    const GridPlane plane = *plane_of_sheet(sheet);
    const double level = sheet.thin->middle[plane.normal];
    const double margin = grid_.axes[plane.normal].margin();
    return is_curved(*sheet.shape) || structure_.tree_.any(sheet.solid->bounds, [&](u32 i) {
      const GeometricObject& later = structure_.objects_[i];
      const Box& bounds = later.solid->bounds;
      const bool crosses = later.thin
                               ? plane_of_sheet(later) == plane
                               : bounds.min[plane.normal] < level - margin && level + margin < bounds.max[plane.normal];
      return &later > &sheet && crosses && !later.has_conductor && later.shape->smooth && is_curved(*later.shape);
    });
  }

  /// All the metal sheets of a plane conform together, so that a line keeps its width where it meets a bend.
  void apply_to_sheets(const Scene& scene) {
    for (GeometricObject& object : structure_.objects_)
      object.has_true_outline = is_metal_sheet(structure_, object) && sheet_planes_.contains(*plane_of_sheet(object));
    structure_.sheet_joints = std::make_shared<SheetJoints>(structure_, scene);
  }

  void add_wire(const GeometricObject& run) {
    wires_.push_back(&run);
    has_slanting_wire_ = has_slanting_wire_ || slants(run);
    for (size_t end = 0; end < 2 && grid_.dimensions() == 3; ++end) {
      if (is_free(run, end)) tips_.emplace_back(run.wire.get(), run.wire->tip_at(grid_, end));
      if (const std::optional<Box> gap = gap_at(run, end)) gaps_.emplace_back(run.wire.get(), *gap);
    }
  }

  bool is_free(const GeometricObject& run, size_t end) const {
    const auto& vertices = run.wire->vertices;
    const Box near = around(grid_, grid_.fold(vertices[end]), free_end_clearance);
    for (u32 a = 0; a < 3; ++a) {
      const GridAxis& axis = grid_.axes[a];
      const bool meets_itself = std::abs(vertices[1][a] - vertices[0][a]) + near.max[a] - near.min[a] > axis.length;
      // A face beside the wire matters only if it conducts.
      const bool crosses = vertices[0][a] != vertices[1][a];
      const bool meets_face = (near.min[a] < 0 && (crosses || axis.ends[0] == Boundary::pec)) ||
                              (near.max[a] > axis.length && (crosses || axis.ends[1] == Boundary::pec));
      if (axis.wraps && run.shape->wrap ? meets_itself : meets_face) return false;
    }
    return !meets_conductor(run, near) &&
           !lumped_tree_.any(around(grid_, vertices[end], free_end_clearance), [](u32) { return true; });
  }

  bool meets_conductor(const GeometricObject& run, const Box& box) const {
    ObjectList objects;
    narrow(structure_.objects_near(box), box, objects);
    return std::ranges::any_of(objects, [&](const GeometricObject* other) {
      return other->shape != run.shape && other->has_conductor && intersects(other->solid->bounds, box);
    });
  }

  /// Returns the feed that continues a wire with a radius: a port or an element in line with it, or else one edge that
  /// leads to another conductor, where a source may be.
  std::optional<Box> gap_at(const GeometricObject& run, size_t end) const {
    const ThinWire& wire = *run.wire;
    if (!wire.axis || wire.line.radius == 0) return {};
    const u32 along = *wire.axis;
    const Point& vertex = wire.vertices[end];
    std::optional<Box> gap;
    lumped_tree_.each(around(grid_, vertex, 0.25), [&](u32 i) {
      const Point size = lumped_[i].max - lumped_[i].min;
      if (norm(size) == size[along]) gap = lumped_[i];
    });
    if (gap || meets_conductor(run, around(grid_, grid_.fold(vertex), 0.55))) return gap;
    const GridAxis& axis = grid_.axes[along];
    Point next = vertex;
    next[along] = axis.shifted(vertex[along], vertex[along] > wire.vertices[1 - end][along] ? 1 : -1);
    const size_t plane = axis.nearest_plane(next[along]);
    if (axis.is_updated(plane % axis.nodes, false) && !meets_conductor(run, around(grid_, grid_.fold(next), 0.55)))
      return {};
    gap = {vertex, vertex};
    expand(*gap, next);
    return gap;
  }

  static void reach_over_gaps(GeometricObject& run) {
    Point longest{};
    for (const Box& gap : run.wire->gaps) longest = std::max(longest, gap.max - gap.min);
    run.reach = {run.reach.min - longest, run.reach.max + longest};
  }

  bool is_in_metal(const Point& point) const {
    const Box near = around(grid_, point, tolerance);
    bool is_in = false;
    for_each_index({}, {2, 2, 2}, [&](const Index& i) {
      Point corner;
      for (u32 a = 0; a < 3; ++a) corner[a] = grid_.axes[a].fold((i[a] == 0 ? near.min : near.max)[a]);
      is_in = is_in || structure_.is_conformal(owner_at(structure_.objects_near({corner, corner}), corner));
    });
    return is_in;
  }

  /// A wire that ends on a conformal conductor may snap to a vertex outside it. This returns the line from there to the
  /// nearest vertex inside.
  std::optional<Wire> stub_at(const ThinWire& wire, size_t end) const {
    const Point& vertex = wire.vertices[end];
    const Point& true_end = end == 0 ? wire.line.from : wire.line.to;
    // The end of a wire that is meant to touch a curved surface is often given to a few digits only.
    const Point beyond = true_end + 0.02 * grid_.smallest_cell() /
                                        std::max(norm(wire.line.to - wire.line.from), grid_.smallest_cell()) *
                                        (2 * true_end - wire.line.from - wire.line.to);
    if (is_in_metal(vertex) || !(is_in_metal(true_end) || is_in_metal(beyond))) return {};
    std::optional<Wire> stub;
    for_each_index({}, {3, 3, grid_.dimensions() == 3 ? 3U : 1U}, [&](const Index& i) {
      Point other = vertex;
      for (u32 a = 0; a < grid_.dimensions(); ++a) other[a] = grid_.axes[a].shifted(vertex[a], real(i[a]) - 1);
      if ((!stub || norm(other - vertex) < norm(stub->to - vertex)) && is_in_metal(other)) stub = Wire{vertex, other};
    });
    return stub;
  }

  Structure& structure_;
  const YeeGrid& grid_;
  std::vector<Box> lumped_;  ///< The ports and the elements, snapped to the grid.
  BoxTree lumped_tree_;
  std::unordered_map<const Shape*, bool> curved_;
  std::vector<GeometricObject*> conductors_;
  bool is_background_cut_ = false;
  std::set<GridPlane> sheet_planes_;  ///< The planes in which a sheet of metal has a curved or slanting outline.
  ObjectList wires_;                  ///< It has one run of each wire.
  bool has_slanting_wire_ = false;
  double least_staircase_factor_ = 1;
  std::vector<std::pair<ThinWire*, WireTip>> tips_;
  std::vector<std::pair<ThinWire*, Box>> gaps_;
};

void Structure::conform(const Scene& scene) {
  if (grid.rules != Rules::current || smoothing != Smoothing::subpixel) return;
  const auto may_be_metal = [](const GeometricObject& object) {
    return object.has_conductor || object.shape->material.surface_resistance;
  };
  if (!is_good_conductor(materials[0].conductivity) && std::ranges::none_of(objects_, may_be_metal)) return;
  Conformer conformer(*this, scene);
  if (conformer.step_share() == 1) return;
  const double limit = scene.courant ? courant_limit(scene, grid) : 0;
  if (scene.courant && !(*scene.courant <= max_conforming_share * limit)) {
    notes.push_back({"courant", fmt::format("at this Courant number, conductors are staircases and wires act too long. "
                                            "Leave it out, or keep it at or below {:.3g}",
                                            0.998 * max_conforming_share * limit)});
    return;
  }
  conformer.apply(scene);
  // The margin keeps rounded coefficients on the stable side.
  step_share = scene.courant ? std::max(1.005 * *scene.courant / limit, 0.1) : conformer.step_share();
}

}  // namespace weft::fdtd
