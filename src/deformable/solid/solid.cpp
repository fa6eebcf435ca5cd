// Turns the definitions of cloths and soft bodies into solids.
#include "deformable/solid/solid.hpp"

#include <map>
#include <weft/deformable/meshing.hpp>

#include "deformable/neighbours/box_tree.hpp"

namespace weft::deformable::solid {
namespace {

/// Vertices at one point become one, and those of no triangle are left out. The rest keep their order.
void weld_mesh(const Mesh& mesh, Solid& cloth) {
  const InputChecker checker = cloth.checker();
  if (mesh.triangles.empty()) checker.refuse("its mesh has no triangles");
  if (mesh.vertices.size() > max_grid_vertices || mesh.triangles.size() > 2 * std::size_t{max_grid_vertices})
    checker.refuse("its mesh has {} vertices and {} triangles, and the most are {} and {}", mesh.vertices.size(),
                   mesh.triangles.size(), max_grid_vertices, 2 * max_grid_vertices);
  std::vector<u32> welded(mesh.vertices.size(), none);
  for (std::size_t t = 0; t < mesh.triangles.size(); ++t) {
    for (const u32 vertex : mesh.triangles[t]) {
      if (vertex >= welded.size())
        checker.refuse("its triangle {} has the vertex {}, and there are only {}", t, vertex, welded.size());
      welded[vertex] = 0;
    }
  }
  std::map<std::array<double, 3>, u32> places;
  for (std::size_t i = 0; i < welded.size(); ++i) {
    if (welded[i] == none) continue;
    const auto& [x, y, z] = mesh.vertices[i];
    if (!(std::abs(x) + std::abs(y) + std::abs(z) <= largest_value))
      checker.refuse("its vertex {} is ({}, {}, {}), and must be finite, and within {:g}", i, x, y, z, largest_value);
    const auto [place, is_new] = places.emplace(mesh.vertices[i], static_cast<u32>(cloth.rest.size()));
    if (is_new) cloth.rest.emplace_back(static_cast<f32>(x), static_cast<f32>(y), static_cast<f32>(z));
    welded[i] = place->second;
  }
  for (const auto& [a, b, c] : mesh.triangles) cloth.triangles.push_back({welded[a], welded[b], welded[c]});
}

/// A vertex in several boxes belongs to the first.
void pin_vertices(const std::vector<Pin>& pins, rigid::World& world, Solid& solid) {
  const InputChecker checker = solid.checker();
  // A vertex that was meant to lie on a box's face may miss it by the rounding of the solid's size and place.
  f32 tolerance = 0;
  for (std::size_t i = 0; i < solid.rest.size(); ++i)
    tolerance = max(tolerance, 4e-7F * (length(solid.rest[i]) + length(solid.positions[i])));
  std::vector<bool> is_pinned(solid.rest.size());
  for (std::size_t index = 0; index < pins.size(); ++index) {
    const auto& [low, high, body] = pins[index];
    if (body && !world.contains(body)) checker.refuse("the body of its pin {} was removed, or never added", index);
    const rigid::Pose pose = body ? world.read(body).pose() : rigid::Pose();
    bool holds_any = false;
    for (u32 i = 0; i < solid.rest.size(); ++i) {
      const vec3f position = solid.positions[i];
      if (!all(less_or_equal(low, position + tolerance) & less_or_equal(position - tolerance, high))) continue;
      holds_any = true;
      if (is_pinned[i]) continue;
      is_pinned[i] = true;
      solid.pins.push_back({inverse(pose.rotation) * (position - pose.position), body, i});
      if (!body) solid.velocities[i] = {};
    }
    if (!holds_any)
      checker.refuse("its pin {} holds no vertex: none lies in the box from ({}, {}, {}) to ({}, {}, {})", index, low.x,
                     low.y, low.z, high.x, high.y, high.z);
  }
}

/// Refuses numbers that can only be slips of a unit.
void check_scales(const Solid& solid, vec3f gravity) {
  const InputChecker checker = solid.checker();
  const Parameters& given = solid.parameters;
  TreeBox box;
  for (const vec3f point : solid.rest) box.include(point, 0);
  const f32 size = distance(box.low, box.high);
  if (given.thickness > size / 4)
    checker.refuse("its thickness is {:g} m, and it is only {:.3g} m across. A thickness is in metres",
                   *given.thickness, size);
  const f32 strain = given.density * length(gravity) * size / given.stiffness;
  if (strain < 100) return;
  checker.refuse(
      "its own weight would stretch it about {:.0f} times, as its {}", strain,
      solid.kind == Kind::cloth
          ? fmt::format("stretch stiffness is only {:g} N/m", given.stiffness)
          : fmt::format("Young's modulus is only {:g} Pa. An MPa is a million of those, and an mPa a thousandth",
                        given.stiffness));
}

/// Puts a solid that has its mesh into the world, and completes it.
template <class Definition>
Solid placed(Solid solid, const Definition& definition, rigid::World& world) {
  const InputChecker checker = solid.checker();
  const vec3f origin = checker.finite("its position", definition.position);
  const rigid::Quat rotation = checker.rotation("its rotation", definition.rotation);
  for (const vec3f rest : solid.rest) {
    const vec3f offset = rotation * rest;
    solid.positions.push_back(origin + offset);
    solid.remainders.push_back(offset - (solid.positions.back() - origin));
  }
  solid.velocities.assign(solid.rest.size(), checker.finite("its velocity", definition.velocity));
  solid.last_paths.resize(solid.rest.size());
  pin_vertices(definition.pins, world, solid);
  solid.elements = make_elements(solid);
  check_scales(solid, world.settings().gravity);
  return solid;
}

template <class Definition>
Solid with_common_parameters(Id id, Kind kind, const Definition& definition) {
  Solid solid;
  solid.id = id;
  solid.kind = kind;
  solid.name = definition.name;
  solid.parameters.density = definition.density;
  solid.parameters.damping = definition.damping;
  solid.parameters.friction = definition.friction;
  solid.parameters.filter = definition.filter;
  solid.parameters.color = definition.color;
  return solid;
}

}  // namespace

Solid make_solid(Id id, const ClothDef& cloth, rigid::World& world) {
  Solid solid = with_common_parameters(id, Kind::cloth, cloth);
  solid.parameters.stiffness = cloth.stretch_stiffness;
  solid.parameters.bend_stiffness = cloth.bend_stiffness;
  solid.parameters.thickness = cloth.thickness;
  solid.parameters.tear_strain = cloth.tear_strain;
  solid.parameters.self_collision = cloth.self_collision;
  solid.parameters.wind = cloth.wind;
  weld_mesh(cloth.mesh, solid);
  return placed(std::move(solid), cloth, world);
}

Solid make_solid(Id id, const SoftBodyDef& body, rigid::World& world) {
  Solid solid = with_common_parameters(id, Kind::soft_body, body);
  solid.parameters.stiffness = body.youngs_modulus;
  solid.parameters.poisson_ratio = body.poisson_ratio;
  try {
    TetrahedralMesh mesh = fill_with_tetrahedra(body.shape, body.cell ? *body.cell : default_cell(body.shape));
    solid.rest = std::move(mesh.vertices);
    solid.triangles = std::move(mesh.surface);
    solid.tetrahedra = std::move(mesh.tetrahedra);
  } catch (const InputError& error) {
    solid.checker().refuse("{}", error.problem());
  }
  return placed(std::move(solid), body, world);
}

}  // namespace weft::deformable::solid
