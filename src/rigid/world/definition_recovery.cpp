// Snapshots of formats 1 and 2 hold bodies only as a device does, so their definitions are worked out backward. The
// densities are lost, and take the default. A dynamic body counts as having been given its mass, its centre of mass and
// its inertia, so that it keeps them. A mesh on a body that moved was stored as its hull, and stays one.
#include "base/contract.hpp"
#include "rigid/world/snapshot_format.hpp"

namespace weft::rigid {
namespace {

std::vector<vec3f> pooled_vertices(const Geometry& shape, std::span<const vec4u> pool) {
  std::vector<vec3f> vertices;
  for (const vec4u entry : pool.subspan(shape.first, shape.vertices))
    vertices.push_back(std::bit_cast<vec4f>(entry).xyz());
  return vertices;
}

Mesh pooled_mesh(const Geometry& shape, std::span<const vec4u> pool) {
  Mesh mesh;
  for (const vec3f vertex : pooled_vertices(shape, pool)) mesh.vertices.push_back({vertex.x, vertex.y, vertex.z});
  for (size_t face = 0; face < shape.faces; ++face) {
    const vec4u corners = pool[shape.first + shape.vertices + 2 * face];
    mesh.triangles.push_back({corners.x, corners.y, corners.z});
  }
  return mesh;
}

HeightField pooled_height_field(const Geometry& shape, std::span<const vec4u> pool) {
  std::vector<vec3f> vertices = pooled_vertices(shape, pool);
  // The field that this gives is not valid, so the snapshot is refused.
  if (!std::ranges::all_of(vertices, [](vec3f vertex) { return all(isfinite(vertex)); })) return {};
  std::ranges::sort(vertices, {}, [](vec3f vertex) { return std::pair(vertex.z, vertex.x); });
  HeightField field{.size = 2 * vec3f(shape.size).xz()};
  for (const vec3f vertex : vertices) {
    field.columns += vertex.z == vertices[0].z ? 1 : 0;
    field.heights.push_back(vertex.y);
  }
  return field;
}

Shape recovered_shape(const Geometry& shape, std::span<const vec4u> pool) {
  const vec3f size = shape.size;
  switch (shape.type) {
    case ShapeType::sphere: return Sphere{size.x};
    case ShapeType::box: return Box{2 * size};
    case ShapeType::capsule: return Capsule{size.x, 2 * size.y, size.z};
    case ShapeType::cylinder: return Cylinder{size.x, 2 * size.y, size.z};
    case ShapeType::hull: return Hull{pooled_vertices(shape, pool)};
    case ShapeType::plane: return Plane();
    case ShapeType::mesh: return pooled_mesh(shape, pool);
    case ShapeType::height_field: return pooled_height_field(shape, pool);
  }
  internal_error("a consistent snapshot has a shape of an unknown type");
}

Collider recovered_collider(const ColliderData& data, const Shape& shape) {
  const Surface& surface = data.surface;
  Collider collider{.shape = shape,
                    .pose = data.pose,
                    .material = {.friction = surface.friction,
                                 .restitution = surface.restitution,
                                 .friction_rule = Combine(surface.combine_modes & 255),
                                 .restitution_rule = Combine(surface.combine_modes >> 8)},
                    .filter = data.filter,
                    .is_sensor = data.has(ColliderData::sensor),
                    .is_visible = !data.has(ColliderData::hidden),
                    .is_one_sided = data.has(ColliderData::one_sided)};
  if (surface.static_friction != surface.friction) collider.material.static_friction = surface.static_friction;
  if (data.has(ColliderData::has_color)) collider.color = unpack4x8unorm(data.color).xyz();
  return collider;
}

void recover_mass(const Body& body, KeptDefinition& kept) {
  // A kinematic body turns about its centre of mass. A static body has one only if it was given.
  if (body.motion != Motion::fixed || body.local_center != vec3f()) kept.center_of_mass = body.local_center;
  if (body.motion != Motion::dynamic) return;
  const auto amount = [](f32 inverse) { return inverse == 0 ? infinity : 1 / inverse; };
  kept.mass = amount(body.inverse_mass);
  kept.inertia = vec3f(amount(body.inverse_inertia.x), amount(body.inverse_inertia.y), amount(body.inverse_inertia.z));
  kept.inertia_rotation = body.principal_axes;
}

}  // namespace

void recover_definitions(ModelData& model) {
  Registry& registry = model.registry;
  // Colliders that shared a shape share one again.
  std::map<std::array<u32, 7>, Shape> shapes;
  const auto shape_of = [&](const Geometry& shape) {
    const auto bits = std::bit_cast<std::array<u32, 3>>(shape.size);
    const std::array key{
        static_cast<u32>(shape.type), shape.first, shape.vertices, shape.faces, bits[0], bits[1], bits[2]};
    const auto known = shapes.find(key);
    return (known != shapes.end() ? known : shapes.emplace(key, recovered_shape(shape, model.pool)).first)->second;
  };
  for (size_t i = 0; i < registry.bodies.size(); ++i) {
    if (registry.bodies[i].serial == 0) continue;
    KeptDefinition& kept = registry.bodies[i].definition;
    for (u32 next = registry.bodies[i].first_collider; next != none; next = registry.colliders[next].next) {
      const ColliderData& data = registry.colliders[next];
      kept.colliders.push_back(recovered_collider(data, shape_of(data.geometry)));
      kept.reports.beginning_and_ending = data.has(ColliderData::reports_contacts);
    }
    kept.can_sleep = model.bodies[i].can_sleep;
    recover_mass(model.bodies[i], kept);
  }
}

}  // namespace weft::rigid
