#include "fdtd/structure/interface_edges.hpp"

#include <mutex>

#include "fdtd/structure/blocks.hpp"
#include "fdtd/structure/design_region.hpp"
#include "fdtd/structure/ray.hpp"
#include "fdtd/structure/smoothing.hpp"

namespace weft::fdtd {
namespace {

/// An edge with less than this share in one material counts as lying in the other.
constexpr double min_fill = 1e-3;

bool is_plain(const GeometricObject* object) {
  return !object->thin && !object->has_conductor && object->shape->smooth && !object->shape->by_axis;
}

/// Returns whether only plain objects come near an edge. It looks equally far to each side, which a node's region does
/// not, so that a symmetric scene stays symmetric.
bool is_among_plain(const Structure& structure, const ObjectList& objects, const Node& edge) {
  if (std::ranges::all_of(objects, is_plain)) return true;
  const Point middle = structure.grid.position(edge);
  Box around;
  for (u32 a = 0; a < structure.grid.dimensions(); ++a) {
    const double reach = (structure.step_share && a != axis_of(edge.component) ? 1 : 0.5) - 2 * tolerance;
    around.min[a] = structure.grid.axes[a].shifted(middle[a], -reach);
    around.max[a] = structure.grid.axes[a].shifted(middle[a], reach);
  }
  ObjectList near;
  structure.narrow_across_faces(objects, around, near);
  return std::ranges::all_of(near, is_plain);
}

/// Casts a ray along an edge, a tolerance into one of the cells around it.
std::optional<InterfaceEdge> cast_along(const Structure& structure, const ObjectList& objects, const Node& node,
                                        u32 quadrant) {
  const YeeGrid& grid = structure.grid;
  const u32 along = axis_of(node.component);
  const GridAxis& axis = grid.axes[along];
  Segment ray{grid.position(node), along, {axis.position(node.index[along]), axis.position(node.index[along] + 1)}};
  // An outer PML continues the domain's face, so no surface cuts an edge that points into it.
  if (ray.range.from < -axis.margin() || ray.range.to > axis.length + axis.margin()) return {};
  for (u32 turn = 1; turn < 3; ++turn) {
    const GridAxis& across = grid.axes[(along + turn) % 3];
    double& coordinate = ray.through[(along + turn) % 3];
    coordinate = across.fold(coordinate + ((quadrant & turn) != 0 ? across.margin() : -across.margin()));
  }
  const double length = ray.range.to - ray.range.from;
  InterfaceEdge edge{node, {}, 0, {1, 0}};
  std::optional<MaterialSample> last;
  const GeometricObject* first_object = nullptr;
  bool leaves_object = false;
  bool has_two = true;
  thread_local RayCaster caster;
  caster.cast(objects, ray, length, [&](Interval span, const Owner& owner) {
    MaterialSample material = structure.material_sample(owner, node.component);
    if (structure.materials[material.material].poles.empty()) material.material = no_material;
    if (!last) first_object = owner.object;
    leaves_object = leaves_object || owner.object != first_object;
    if (!last) edge.materials.fill(material);
    if (edge.materials[0] == edge.materials[1]) edge.materials[1] = material;
    has_two = has_two && std::ranges::count(edge.materials, material) != 0;
    if (material == edge.materials[0]) edge.fill += (span.to - span.from) / length;
    const double start = (span.from - ray.range.from) / length;
    if (last.value_or(material) != material) edge.crossings = {std::min(edge.crossings.from, start), start};
    last = material;
  });
  const bool is_in_map =
      !leaves_object && first_object != nullptr && std::holds_alternative<Map>(first_object->shape->geometry);
  if (!has_two || is_in_map || edge.fill < min_fill || edge.fill > 1 - min_fill) return {};
  if (edge.materials[0] > edge.materials[1])
    edge = {node, {edge.materials[1], edge.materials[0]}, 1 - edge.fill, edge.crossings};
  return edge;
}

/// An edge that lies in a face of a shape differs from one side to the other, and keeps its plain medium.
std::optional<InterfaceEdge> interface_edge_among(const Structure& structure, const ObjectList& objects,
                                                  const Node& node) {
  if (!is_among_plain(structure, objects, node)) return {};
  const std::optional<InterfaceEdge> edge = cast_along(structure, objects, node, 0);
  if (!edge) return {};
  const auto is_strong = [&](const MaterialSample& each) {
    return has_strong_loss(structure, each, Field::electric) ||
           (each.material != no_material && has_strong_poles(structure, each));
  };
  const auto conducts = [&](const MaterialSample& each) { return structure.is_good_conductor(each.conductivity); };
  if (std::ranges::none_of(edge->materials, is_strong) || std::ranges::any_of(edge->materials, conducts)) return {};
  // Where the surface grazes the edge the four differ a little, and their mean keeps a symmetric scene symmetric.
  InterfaceEdge mean = *edge;
  for (u32 quadrant = 1; quadrant < 4; ++quadrant) {
    const std::optional<InterfaceEdge> beside = cast_along(structure, objects, node, quadrant);
    if (!beside || beside->materials != edge->materials || std::abs(beside->fill - edge->fill) > min_fill) return {};
    mean.fill += (beside->fill - edge->fill) / 4;
    mean.crossings.from += (beside->crossings.from - edge->crossings.from) / 4;
    mean.crossings.to += (beside->crossings.to - edge->crossings.to) / 4;
  }
  if (structure.is_conformal({}) && effective_medium_at(structure, objects, node).length != 1) return {};
  return mean;
}

/// Keeps those of `candidates` that may cut a node's edges, and returns false if none can be cut.
bool find_cutting_objects(const Structure& structure, const ObjectList& candidates, const Index& index,
                          ObjectList& objects) {
  if (Structure::narrow(candidates, cells_of_node(structure, index), objects) ||
      is_beside_design(structure, objects, index))
    return false;
  if (std::optional<ObjectList> near = objects_across_faces(structure, objects, index)) objects = std::move(*near);
  return true;
}

}  // namespace

bool has_strong_material(const Structure& structure) {
  for (u32 number = 0; number < structure.materials.size(); ++number) {
    const Material& material = structure.materials[number];
    const MaterialSample sample{least_permittivity(material), material.conductivity, number};
    if (!structure.is_good_conductor(sample.conductivity) &&
        (has_strong_loss(structure, sample, Field::electric) || has_strong_poles(structure, sample)))
      return true;
  }
  return std::ranges::any_of(structure.objects_near(everywhere), [](const GeometricObject* object) {
    const auto* map = std::get_if<Map>(&object->shape->geometry);
    return map != nullptr && !map->conductivity.values.empty();
  });
}

bool may_have_interface_edges(const Structure& structure) {
  return structure.grid.rules == Rules::current && structure.smoothing == Smoothing::subpixel &&
         has_strong_material(structure);
}

std::optional<InterfaceEdge> interface_edge_at(const Structure& structure, const Node& edge) {
  ObjectList objects;
  if (axis_of(edge.component) >= structure.grid.dimensions() ||
      !find_cutting_objects(structure, objects_at(structure, edge), edge.index, objects))
    return {};
  return interface_edge_among(structure, objects, edge);
}

std::vector<InterfaceEdge> find_interface_edges(const Structure& structure, const YeeGrid& local_grid, u32 threads) {
  std::vector<InterfaceEdge> edges;
  if (!may_have_interface_edges(structure)) return edges;
  const Packing packing = local_grid.packing();
  std::mutex mutex;
  for_each_block(structure, local_grid, threads, [&](const Block& block) {
    if (block.is_whole) return;
    ObjectList objects;
    block.for_each_lane(packing, [&](u32 /*lane*/, const Index& index) {
      if (!find_cutting_objects(structure, block.objects, index, objects)) return;
      for (u32 a = 0; a < local_grid.dimensions(); ++a) {
        const Node node{component_of(Field::electric, a), index};
        if (!local_grid.is_updated(node) || local_grid.is_beyond_mirror(node)) continue;
        const std::optional<InterfaceEdge> edge = interface_edge_among(structure, objects, node);
        if (!edge) continue;
        const std::scoped_lock lock(mutex);
        edges.push_back(*edge);
      }
    });
  });
  std::ranges::sort(edges, {}, [](const InterfaceEdge& edge) {
    return std::tuple(edge.node.index[2], edge.node.index[1], edge.node.index[0], edge.node.component);
  });
  return edges;
}

}  // namespace weft::fdtd
