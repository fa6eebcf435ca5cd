// Decides what medium a node has where shapes meet. A node samples the *corners* around it, which are the centres of
// its cells under `Smoothing::cells`, and otherwise points a tolerance away. Then these rules apply in order:
//
//   1. If a corner has an exclusive owner, such as a conductor, the last of those takes the node. So a conductor keeps
//      the edges on its surface.
//   2. Otherwise the node has a mean: that of flat_faces.cpp or smoothing.cpp, or that of the corners.
//   3. A wire scales the medium beside it (thin_wire.cpp).
//   4. A good conductor in an edge's cross-section takes the edge (conductors.cpp).
//   5. A sheet or a wire takes its edges, unless later shapes cover all the corners. A sheet with a surface
//      resistance only adds its conductance to them (resistive_sheets.cpp).
//
// Those rules ignore conformal conductors, which scale the result instead (conformal_media.cpp). Last, a film
// that is thinner than a cell corrects the edges near it (thin_films.cpp).
#include "fdtd/structure/effective_medium.hpp"

#include "fdtd/shape_outline.hpp"
#include "fdtd/structure/conductors.hpp"
#include "fdtd/structure/conformal_media.hpp"
#include "fdtd/structure/crystal_media.hpp"
#include "fdtd/structure/design_region.hpp"
#include "fdtd/structure/flat_faces.hpp"
#include "fdtd/structure/resistive_sheets.hpp"
#include "fdtd/structure/sheet_outline.hpp"
#include "fdtd/structure/smoothing.hpp"
#include "fdtd/structure/thin_films.hpp"
#include "fdtd/structure/thin_wire.hpp"

namespace weft::fdtd {
namespace {

struct Corners {
  std::array<Point, 8> points;
  size_t count = 1;

  std::span<const Point> all() const { return std::span(points).first(count); }
};

/// With `thin`, the corners lie around that shape's true position and not around the node.
Corners corners_of(const Structure& structure, const Node& node, const SubcellShape* thin, bool in_plane) {
  const YeeGrid& grid = structure.grid;
  Corners corners{{grid.position(node)}};
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const bool is_thin = thin != nullptr && thin->plane[a];
    const bool by_cells = structure.smoothing == Smoothing::cells;
    const double center = is_thin ? thin->middle[a] : corners.points[0][a];
    const GridAxis& axis = grid.axes[a];
    const double offset = by_cells ? 0.5 : tolerance;
    const bool splits = !(is_thin && in_plane) && !(by_cells && is_staggered(node.component, a));
    for (size_t i = 0; i < corners.count; ++i) {
      corners.points[i][a] = splits ? axis.fold(axis.shifted(center, -offset)) : center;
      if (!splits) continue;
      corners.points[corners.count + i] = corners.points[i];
      corners.points[corners.count + i][a] = axis.fold(axis.shifted(center, offset));
    }
    if (splits) corners.count *= 2;
  }
  return corners;
}

/// Returns the owner of a solid's first span that a segment meets.
std::optional<Owner> owner_along(const GeometricObject& object, const Segment& line) {
  std::vector<Span> spans;
  if (intersects(object.solid->bounds, line.box())) object.solid->add_spans(line, spans);
  for (const Span& span : spans) {
    if (span.range.from <= line.range.to && line.range.from <= span.range.to) return Owner{&object, span.voxel};
  }
  return {};
}

std::optional<Owner> thin_owner(const Structure& structure, const ObjectList& objects, const GeometricObject& object,
                                const Node& node) {
  for (u32 a = 0; a < 3; ++a) {
    if (object.thin->plane[a] && (is_staggered(node.component, a) || object.thin->plane[a] != node.index[a])) return {};
  }
  const auto is_uncovered = [&](const Point& point) {
    return std::less()(Structure::owner_at(objects, point).object, &object);
  };
  const Corners around = corners_of(structure, node, &*object.thin, false);
  if (std::ranges::none_of(around.all(), is_uncovered)) return {};
  const Corners within = corners_of(structure, node, &*object.thin, true);
  for (const Point& point : within.all()) {
    if (const auto voxel = object.solid->find(point)) return Owner{&object, *voxel};
    if (!object.thin->is_tilted) continue;
    const u32 normal = plane_of_sheet(object).value().normal;
    const Box& bounds = object.solid->bounds;
    if (const auto owner = owner_along(object, {point, normal, {bounds.min[normal], bounds.max[normal]}})) return owner;
  }
  for (u32 a = 0; object.thin->takes_nearest && a < structure.grid.dimensions(); ++a) {
    if (object.thin->plane[a] || a == axis_of(node.component)) continue;
    const double center = within.points[0][a];
    const GridAxis& axis = structure.grid.axes[a];
    const double reach = 0.5 - 4 * tolerance;
    const Segment across{within.points[0], a, {axis.shifted(center, -reach), axis.shifted(center, reach)}};
    if (const auto owner = owner_along(object, across)) return owner;
  }
  return {};
}

/// Lets each thin object fill its share of a node's cell.
void add_thin_layers(const Structure& structure, const std::vector<Owner>& layers, const Node& node,
                     EffectiveMedium& effective) {
  double filled = 0;
  for (const Owner& layer : layers) filled += layer.object->thin->share;
  if (filled >= 1) effective = {};
  effective.scale(1 - filled);
  for (const Owner& layer : layers)
    effective.add(structure.material_sample(layer, node.component), layer.object->thin->share / std::max(filled, 1.0));
}

/// These return how many cells before a node, and beyond the next one, the geometry can affect it. A conformal edge
/// depends on its four faces, and on any surface that their edges lie in.
double reach_back(const Structure& structure) {
  return structure.step_share ? 1 + 2 * tolerance : structure.has_faces_between_planes ? 1 - 2 * tolerance : 0.5;
}
double reach_ahead(const Structure& structure) { return structure.step_share ? 2 * tolerance : 0; }

/// Returns whether a node may have more than one material outside the conformal conductors.
bool has_several_fillings(const Structure& structure, const ObjectList& objects) {
  if (!structure.is_conformal({})) return !std::ranges::all_of(objects, &GeometricObject::is_conformal);
  return objects.size() != 1 || objects[0]->thin || has_voxels(*objects[0]->shape);
}

Box region_with_films(const Structure& structure, const Index& first, const Index& end, std::array<bool, 3> has_films) {
  const YeeGrid& grid = structure.grid;
  Box region;
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const GridAxis& axis = grid.axes[a];
    const double back = has_films[a] ? film_reach : reach_back(structure);
    const double ahead = has_films[a] ? film_reach - 1 : reach_ahead(structure);
    Interval span{axis.coordinate_of(real(first[a]) - back), axis.coordinate_of(real(end[a]) + ahead)};
    if (has_films[a] && axis.is_periodic() && span.to > axis.length) span.from = 0;
    span = axis.fold_bounds(span);
    region.min[a] = span.from;
    region.max[a] = span.to;
  }
  return region;
}

EffectiveMedium medium_before_films(const Structure& structure, const ObjectList& candidates, const Node& node) {
  const std::optional<ObjectList> across_faces = objects_across_faces(structure, candidates, node.index);
  const ObjectList& objects = across_faces ? *across_faces : candidates;
  if (!structure.step_share) return snapped_medium(structure, objects, node, {});
  return is_electric(node.component) ? conforming_edge(structure, objects, node)
                                     : conforming_face(structure, objects, node);
}

}  // namespace

void EffectiveMedium::add_weight(u32 material, double weight) {
  const auto found = std::ranges::find(weights, material, &MaterialWeight::material);
  if (found == weights.end()) {
    weights.push_back({material, weight});
  } else {
    found->weight += weight;
  }
}

void EffectiveMedium::scale(double factor) {
  eps_or_mu *= factor;
  conductivity *= factor;
  for (MaterialWeight& share : weights) share.weight *= factor;
}

void EffectiveMedium::add(const MaterialSample& material_sample, double weight) {
  eps_or_mu += weight * material_sample.eps_or_mu;
  conductivity += weight * material_sample.conductivity;
  add_weight(material_sample.material, weight);
}

Box region_of_nodes(const Structure& structure, const Index& first, const Index& end) {
  return region_with_films(structure, first, end, structure.may_have_films);
}

Box cells_of_node(const Structure& structure, const Index& index) {
  return region_with_films(structure, index, {index[0] + 1, index[1] + 1, index[2] + 1}, {});
}

std::optional<ObjectList> objects_across_faces(const Structure& structure, const ObjectList& objects,
                                               const Index& index) {
  Box around;
  bool is_on_face = false;
  for (u32 a = 0; a < structure.grid.dimensions(); ++a) {
    const GridAxis& axis = structure.grid.axes[a];
    around.min[a] = axis.coordinate_of(real(index[a]) - reach_back(structure));
    around.max[a] = axis.coordinate_of(real(index[a] + 1) + reach_ahead(structure));
    is_on_face = is_on_face || (axis.wraps && around.min[a] < 0);
  }
  if (!is_on_face) return {};
  ObjectList kept;
  structure.narrow_across_faces(objects, around, kept);
  return kept;
}

bool is_exclusive(const Structure& structure, const Owner& owner, Component component) {
  const MaterialSample electric = structure.material_sample(owner, component_of(Field::electric, axis_of(component)));
  const Shape* shape = owner.object == nullptr ? nullptr : owner.object->shape;
  if ((shape != nullptr && !shape->smooth) || structure.is_conformal(owner)) return true;
  if (structure.smoothing != Smoothing::cells)
    return is_electric(component) && structure.is_good_conductor(electric.conductivity);
  if (shape == nullptr && structure.grid.rules == Rules::current) return electric.conductivity == infinity;
  return electric.conductivity == infinity || !structure.materials[electric.material].poles.empty() ||
         (shape != nullptr && shape->by_axis);
}

void add_thin_objects(const Structure& structure, const ObjectList& objects, const GeometricObject* under,
                      const Node& node, EffectiveMedium& effective) {
  std::vector<Owner> layers;
  ResistiveSheets sheets(structure, node);
  for (const GeometricObject* object : objects) {
    if (std::less()(object, under)) break;
    const std::optional<Owner> owner = object->thin ? thin_owner(structure, objects, *object, node) : std::nullopt;
    if (!owner || sheets.cover(*object)) continue;
    const Point place = corners_of(structure, node, &*object->thin, true).points[0];
    const auto covers = [&](const Owner& later) {
      const auto holds_place = [&](const GeometricObject* image) {
        return image->shape == later.object->shape && image->solid->find(place);
      };
      // Two images of one shape are one layer.
      return later.object->thin->share == 1 || later.object->shape == object->shape ||
             std::ranges::any_of(objects, holds_place);
    };
    if (std::ranges::none_of(layers, covers) && !sheets.add(*owner)) layers.push_back(*owner);
  }
  if (!layers.empty()) add_thin_layers(structure, layers, node, effective);
  if (!sheets.material()) return;
  effective.conductivity += sheets.conductivity();
  effective.add_weight(*sheets.material(), 0);
}

ObjectList objects_at(const Structure& structure, const Node& node) {
  const Box region = region_of_node(structure, node.index);
  ObjectList objects;
  Structure::narrow(structure.objects_near(region), region, objects);
  return objects;
}

EffectiveMedium snapped_medium(const Structure& structure, const ObjectList& objects, const Node& node,
                               const Owner& filling) {
  const Corners corners = corners_of(structure, node, nullptr, false);
  EffectiveMedium effective;
  std::optional<Owner> exclusive;
  std::tuple<std::uintptr_t, bool, Point> best_priority;
  for (const Point& point : corners.all()) {
    Owner owner = Structure::owner_at(objects, point);
    if (structure.is_conformal(owner)) owner = filling;
    const MaterialSample material_sample = structure.material_sample(owner, node.component);
    effective.add(material_sample, 1 / real(corners.count));
    // Among the voxels of one shape, a conductor comes first, and then the last in gprMax's order.
    const std::tuple priority(std::bit_cast<std::uintptr_t>(owner.object == nullptr ? nullptr : owner.object->shape),
                              structure.is_good_conductor(material_sample.conductivity), point);
    if ((exclusive && priority < best_priority) || !is_exclusive(structure, owner, node.component)) continue;
    exclusive = owner;
    best_priority = priority;
  }
  if (exclusive) {
    effective = EffectiveMedium::of(structure.material_sample(*exclusive, node.component));
  } else if (structure.smoothing == Smoothing::subpixel && has_several_fillings(structure, objects)) {
    std::optional<EffectiveMedium> smoothed;
    if (structure.has_faces_between_planes && is_electric(node.component))
      smoothed = medium_among_flat_faces(structure, objects, node);
    if (!smoothed) smoothed = crystal_medium(structure, objects, node);
    if (!smoothed) smoothed = smoothed_medium(structure, objects, node);
    if (smoothed) effective = std::move(*smoothed);
  } else if (structure.smoothing == Smoothing::cells && effective.weights.size() > 1) {
    // As in gprMax, a mean has no poles. Only the background can bring any here, as a shape with poles is exclusive.
    effective.has_poles = false;
  }

  if (const double factor = factor_near_wires(structure.grid, objects, node); factor != 1) {
    effective.scale(factor);
    effective.length = 1 / factor;
  }
  if (!is_electric(node.component)) return effective;

  const bool is_in_conductor = exclusive && structure.is_good_conductor(effective.conductivity);
  if (const auto conductor = structure.smoothing == Smoothing::cells
                                 ? std::nullopt
                                 : edge_conductor_at(structure, objects, node, is_in_conductor)) {
    effective = EffectiveMedium::of(structure.material_sample(conductor->owner, node.component));
    effective.conductivity = conductor->conductivity;
    exclusive = conductor->owner;
  }
  add_thin_objects(structure, objects, exclusive ? exclusive->object : nullptr, node, effective);
  return effective;
}

EffectiveMedium effective_medium_at(const Structure& structure, const ObjectList& objects, const Node& node) {
  if (const auto design = std::ranges::find_if(objects, is_design); design != objects.end())
    return DesignNode(structure, objects, *(*design)->shape, node).medium();
  if (structure.may_have_films == std::array<bool, 3>{}) return medium_before_films(structure, objects, node);
  ObjectList near;
  const bool is_whole = Structure::narrow(objects, cells_of_node(structure, node.index), near);
  EffectiveMedium effective =
      is_whole ? EffectiveMedium::of(structure.material_sample({near.empty() ? nullptr : near.front()}, node.component))
               : medium_before_films(structure, near, node);
  correct_for_films(structure, objects, node, effective);
  return effective;
}

EffectiveMedium effective_medium_at(const Structure& structure, const Node& node) {
  return effective_medium_at(structure, objects_at(structure, node), node);
}

const GeometricObject* non_background_object_at(const Structure& structure, const Node& node) {
  const ObjectList objects = objects_at(structure, node);
  if (objects.empty()) return nullptr;
  const EffectiveMedium effective = effective_medium_at(structure, objects, node);
  const MaterialSample background = structure.material_sample({}, node.component);
  const auto has_poles = [&](const MaterialWeight& share) {
    return is_electric(node.component) && has_own_response(structure.materials[share.material]);
  };
  const bool differs = std::abs(effective.eps_or_mu / background.eps_or_mu - 1) > tolerance ||
                       effective.conductivity != background.conductivity ||
                       std::ranges::any_of(effective.weights, has_poles);
  return differs ? objects.front() : nullptr;
}

}  // namespace weft::fdtd
