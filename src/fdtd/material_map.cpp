#include <map>
#include <weft/fdtd/material_map.hpp>

#include "fdtd/discretization.hpp"
#include "fdtd/math/index_range.hpp"
#include "fdtd/monitors/monitor_plan.hpp"
#include "fdtd/structure/effective_medium.hpp"
#include "fdtd/structure/thin_shapes.hpp"

namespace weft::fdtd {
namespace {

/// Returns the last sheet or wire that lies within half a lattice step of a point and is not covered there.
std::optional<Owner> thin_near(const YeeGrid& grid, const ObjectList& objects, const Point& point, const Point& step) {
  for (const GeometricObject* object : objects) {
    if (!object->thin) continue;
    Point on_it = point;
    bool is_near = true;
    for (u32 a = 0; a < 3; ++a) {
      if (!object->thin->plane[a]) continue;
      on_it[a] = object->thin->middle[a];
      const double plane = grid.axes[a].plane_position(plane_of(grid.axes[a], *object->shape, on_it[a]));
      is_near = is_near && std::abs(point[a] - plane) <= step[a] * (0.5 + tolerance);
    }
    const std::optional<size_t> voxel = is_near ? object->solid->find(on_it) : std::nullopt;
    if (voxel && std::less()(Structure::owner_at(objects, on_it).object, object)) return Owner{object, *voxel};
  }
  return {};
}

}  // namespace

Lattice lattice_of(const PreparedScene& scene, const Region& region) {
  return lattice_in(Discretization::of(scene).grid(), region, {"region", "the region"});
}

MaterialMap map_materials(const PreparedScene& scene, const Lattice& lattice, bool with_thin) {
  const Structure& structure = Discretization::of(scene).structure();
  const YeeGrid& grid = structure.grid;
  MaterialMap map{lattice, structure.materials};
  for_each_index({}, lattice.size, [&](const Index& index) {
    const Point point = grid.fold(lattice.point(index));
    Point reach = with_thin ? lattice.step : Point{};
    for (u32 a = 0; with_thin && a < 3; ++a) {
      if (!lattice.planes[a].empty()) reach[a] = lattice.plane(a, index[a] + 1) - lattice.plane(a, index[a]);
    }
    const ObjectList objects = structure.objects_near({point - reach, point + reach});
    const std::optional<Owner> thin = with_thin ? thin_near(grid, objects, point, reach) : std::nullopt;
    const MaterialSample here =
        structure.material_sample(thin ? *thin : Structure::owner_at(objects, point), Component::ez);
    map.indices.push_back(here.material);
    map.permittivity.push_back(static_cast<float>(here.eps_or_mu));
  });
  return map;
}

MaterialMap map_edges(const PreparedScene& scene, const Box& box, Axis axis) {
  const Structure& structure = Discretization::of(scene).structure();
  const YeeGrid& grid = structure.grid;
  const Component component = component_of(Field::electric, static_cast<u32>(axis));
  MaterialMap map{.materials = structure.materials};
  Index first;
  Index end;
  for (u32 a = 0; a < 3; ++a) {
    const GridAxis& along = grid.axes[a];
    first[a] = along.nearest_plane(box.min[a]);
    end[a] =
        std::max(first[a], along.nearest_plane(box.max[a])) + (is_staggered(component, a) && !along.is_flat() ? 0 : 1);
    map.lattice.step[a] = along.smallest_width();
    map.lattice.size[a] = end[a] - first[a];
    for (size_t i = first[a]; along.is_graded() && i <= end[a]; ++i)
      map.lattice.planes[a].push_back(along.coordinate_of(real(i) - (is_staggered(component, a) ? 0 : 0.5)));
  }
  map.lattice.origin = grid.position({component, first});

  std::map<std::vector<std::pair<u32, double>>, u32> numbers;
  for_each_index(first, end, [&](const Index& index) {
    const EffectiveMedium effective = effective_medium_at(structure, {component, index});
    map.permittivity.push_back(static_cast<float>(effective.eps_or_mu));
    if (effective.weights.size() == 1) return map.indices.push_back(effective.weights[0].material);
    std::vector<std::pair<u32, double>> key;
    for (const auto& [material, weight] : effective.weights) key.emplace_back(material, weight);
    std::ranges::sort(key);
    const auto [entry, is_new] = numbers.try_emplace(key, static_cast<u32>(map.materials.size()));
    map.indices.push_back(entry->second);
    if (!is_new) return;
    Material mixed{.permittivity = effective.eps_or_mu, .conductivity = effective.conductivity};
    for (const auto& [material, weight] : key) {
      for (long quarter = 0; quarter < std::max(std::lround(4 * weight), 1L); ++quarter)
        mixed.name += (mixed.name.empty() ? "" : "+") + structure.materials[material].name;
    }
    map.materials.push_back(std::move(mixed));
  });
  return map;
}

Lattice lattice_of(const Scene& scene, const Region& region) { return lattice_of(prepare_for_one_use(scene), region); }

MaterialMap map_materials(const Scene& scene, const Lattice& lattice, bool with_thin) {
  return map_materials(prepare_for_one_use(scene), lattice, with_thin);
}

MaterialMap map_edges(const Scene& scene, const Box& box, Axis axis) {
  return map_edges(prepare_for_one_use(scene), box, axis);
}

}  // namespace weft::fdtd
