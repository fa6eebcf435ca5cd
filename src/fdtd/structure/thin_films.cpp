// Smoothing gives a film that is thinner than a cell to the nearest plane of the grid. That keeps its thickness, but
// moves it by up to half a cell against the substrate, which changes the reflection of the two together.
//
// So the field along a film is taken to be linear across the cell that holds it, as in a finite element. The two edges
// on that cell's planes then weigh the materials in it by a tent function in place of a step. At the share u of the
// cell from an edge, that edge's weight changes by
//
//   (1 - u) - [u < ½]
//
// and the other edge's by the opposite. Each medium stays a mean with no negative weight, so it is passive and stable.
// That is certain only where all is flat, so the cells beside any other shape keep the plain mean.
#include "fdtd/structure/thin_films.hpp"

#include "fdtd/structure/ray.hpp"

namespace weft::fdtd {
namespace {

bool is_film_across(const YeeGrid& grid, const GeometricObject& object, u32 a) {
  const GridAxis& axis = grid.axes[a];
  const Box& bounds = object.solid->bounds;
  return !object.thin && !axis.is_periodic() && bounds.min[a] > 0 && bounds.max[a] < axis.length &&
         axis.plane_number(bounds.max[a]) - axis.plane_number(bounds.min[a]) < 1 - tolerance &&
         std::holds_alternative<Box>(object.shape->geometry) && is_slab(grid, object, a);
}

/// Returns the slabs around a cell beside an edge, if a film lies in that cell and nothing else affects the edges on
/// its two planes. Both of them get the same answer.
ObjectList slabs_around(const Structure& structure, const Node& edge, u32 a, size_t cell) {
  const YeeGrid& grid = structure.grid;
  const GridAxis& axis = grid.axes[a];
  if (cell == 0 || cell + 1 >= axis.cells) return {};
  Box around;
  Box folded;
  for (u32 b = 0; b < grid.dimensions(); ++b) {
    const double first = real(b == a ? cell : edge.index[b]);
    around.min[b] = grid.axes[b].coordinate_of(first - 0.5);
    around.max[b] = grid.axes[b].coordinate_of(first + (b == a ? 1.5 : 1));
    const Interval span = grid.axes[b].fold_bounds({around.min[b], around.max[b]});
    std::tie(folded.min[b], folded.max[b]) = std::pair(span.from, span.to);
  }
  ObjectList near;
  structure.narrow_across_faces(structure.objects_near(folded), around, near);
  std::erase_if(near, [](const GeometricObject* object) { return object->thin.has_value(); });
  const auto is_flat = [&](const GeometricObject* object) {
    return object->shape->smooth && !object->has_conductor && is_slab(grid, *object, a);
  };
  const auto is_film_in_cell = [&](const GeometricObject* object) {
    return is_film_across(grid, *object, a) && object->solid->bounds.max[a] > axis.position(cell) + axis.margin() &&
           object->solid->bounds.min[a] < axis.position(cell + 1) - axis.margin();
  };
  return std::ranges::all_of(near, is_flat) && std::ranges::any_of(near, is_film_in_cell) ? near : ObjectList();
}

/// Returns the integral of the change in weight, from 0 to u.
double tent_less_step(double u) { return u - u * u / 2 - std::min(u, 0.5); }

}  // namespace

bool is_slab(const YeeGrid& grid, const GeometricObject& object, u32 axis) {
  const Geometry& geometry = object.shape->geometry;
  Index voxels{1, 1, 1};
  Box bounds;
  if (const auto* box = std::get_if<Box>(&geometry)) {
    bounds = *box;
  } else if (const auto* array = std::get_if<Voxels>(&geometry)) {
    std::tie(bounds, voxels) = std::pair(array->box, array->indices.size);
  } else if (const auto* map = std::get_if<Map>(&geometry)) {
    bounds = map->box;
    voxels = std::max({map->permittivity.size, map->permeability.size, map->conductivity.size});
  } else {
    return false;
  }
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const GridAxis& side = grid.axes[a];
    const bool spans = side.wraps && object.shape->wrap && std::isfinite(bounds.max[a] - bounds.min[a])
                           ? bounds.max[a] - bounds.min[a] >= side.length - side.margin()
                           : bounds.min[a] <= side.margin() && bounds.max[a] >= side.length - side.margin();
    if (a != axis && (!spans || voxels[a] > 1)) return false;
  }
  return true;
}

bool is_thin_film(const Structure& structure, const GeometricObject& object) {
  if (structure.smoothing != Smoothing::subpixel || structure.grid.rules != Rules::current ||
      structure.is_good_conductor(structure.materials[0].conductivity))
    return false;
  for (u32 a = 0; a < structure.grid.dimensions(); ++a) {
    if (is_film_across(structure.grid, object, a)) return true;
  }
  return false;
}

void place_thin_films(const Structure& structure, const ObjectList& objects, const Node& edge,
                      EffectiveMedium& effective) {
  const YeeGrid& grid = structure.grid;
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const auto is_film = [&](const GeometricObject* object) { return is_film_across(grid, *object, a); };
    if (is_staggered(edge.component, a) || std::ranges::none_of(objects, is_film)) continue;
    const GridAxis& axis = grid.axes[a];
    const size_t plane = edge.index[a];
    for (size_t cell = std::max<size_t>(plane, 1) - 1; cell <= plane; ++cell) {
      const ObjectList slabs = slabs_around(structure, edge, a, cell);
      if (slabs.empty()) continue;
      Segment ray{grid.position(edge), a, {axis.position(cell), axis.position(cell + 1)}};
      for (u32 b = 0; b < 3; ++b) ray.through[b] = grid.axes[b].fold(ray.through[b]);
      const double width = ray.range.to - ray.range.from;
      const double weight = (cell == plane ? 1 : -1) * width / axis.width(plane, false);
      RayCaster().cast(slabs, ray, width, [&](Interval span, const Owner& owner) {
        effective.add(structure.material_sample(owner, edge.component),
                      weight * (tent_less_step((span.to - ray.range.from) / width) -
                                tent_less_step((span.from - ray.range.from) / width)));
      });
      // Rounding must not leave any gain.
      effective.conductivity = std::max(effective.conductivity, 0.0);
      for (MaterialWeight& share : effective.weights) share.weight = std::max(share.weight, 0.0);
    }
  }
}

}  // namespace weft::fdtd
