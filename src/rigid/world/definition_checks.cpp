// Checks of the definitions in a snapshot. They prepare no shape, which can take long. A change prepares the body's,
// and so refuses what is left, such as a hull whose points lie in one plane.
#include <unordered_set>

#include "base/overloaded.hpp"
#include "rigid/world/snapshot_format.hpp"

namespace weft::rigid {
namespace {

bool is_amount(f32 value) { return value >= 0 && value <= large_float; }
bool is_point(vec3f v) { return all(less_or_equal(abs(v), vec3f(large_float))); }

bool is_valid_form(const Shape::Form& form) {
  const auto is_round = [](const auto& shape) {
    return is_amount(shape.radius) && is_amount(shape.height) && is_amount(shape.top_radius.value_or(0));
  };
  return std::visit(
      Overloaded{[](const Sphere& sphere) { return is_amount(sphere.radius); },
                 [](const Box& box) { return is_amount(box.size.x) && is_amount(box.size.y) && is_amount(box.size.z); },
                 [&](const Capsule& capsule) { return is_round(capsule); },
                 [&](const Cylinder& cylinder) { return is_round(cylinder); },
                 [](const Cone& cone) { return is_amount(cone.radius) && is_amount(cone.height); },
                 [](const Hull& hull) { return std::ranges::all_of(hull.points, is_point); },
                 [](const Plane& plane) { return is_point(plane.normal); },
                 [](const Mesh& mesh) {
                   return std::ranges::all_of(mesh.vertices,
                                              [](const auto& v) { return is_point(vec3f(v[0], v[1], v[2])); }) &&
                          std::ranges::all_of(mesh.triangles, [&](const auto& triangle) {
                            return std::ranges::max(triangle) < mesh.vertices.size();
                          });
                 },
                 [](const HeightField& field) {
                   return field.columns >= 2 && field.heights.size() % field.columns == 0 && is_amount(field.size.x) &&
                          is_amount(field.size.y) &&
                          std::ranges::all_of(field.heights, [](f32 height) { return is_amount(abs(height)); });
                 }},
      form);
}

bool is_valid_material(const Material& material) {
  const std::array amounts{material.friction,         material.static_friction.value_or(0),
                           material.restitution,      material.density,
                           material.rolling_friction, material.spinning_friction};
  return std::ranges::all_of(amounts, is_amount) && material.restitution <= 1 &&
         material.friction_rule <= Combine::either && material.restitution_rule <= Combine::either;
}

bool is_valid_collider(const Collider& collider) {
  return is_point(collider.pose.position) && is_nearly_unit(collider.pose.rotation.xyzw()) &&
         is_valid_material(collider.material) && std::ranges::all_of(collider.materials, is_valid_material) &&
         is_point(collider.color.value_or(vec3f()));
}

bool has_valid_mass(const KeptDefinition& kept) {
  return kept.mass.value_or(1) > 0 && is_point(kept.center_of_mass.value_or(vec3f())) &&
         (!kept.inertia || (all(greater_than(*kept.inertia, vec3f())) && is_nearly_unit(kept.inertia_rotation.xyzw())));
}

/// Returns whether the body's colliders in the registry are those of its definition, and report as that says.
bool fits_its_colliders(const BodyEntry& body, const Registry& registry) {
  const KeptDefinition& kept = body.definition;
  size_t places = 0;
  for (u32 next = body.first_collider; next != none; next = registry.colliders[next].next) {
    const ColliderData& data = registry.colliders[next];
    if (data.index_in_body >= kept.colliders.size() || data.has(ColliderData::reports_contacts) != kept.reports.any() ||
        data.has(ColliderData::sensor) != kept.colliders[data.index_in_body].is_sensor)
      return false;
    places = data.index_in_body + size_t{1};
  }
  return places == kept.colliders.size();
}

}  // namespace

bool has_valid_definitions(const ModelData& model) {
  std::unordered_set<const Shape::Form*> seen;
  const auto is_valid_part = [&](const Collider& collider) {
    const Shape::Form& form = collider.shape.form();
    return is_valid_collider(collider) && (!seen.insert(&form).second || is_valid_form(form));
  };
  return std::ranges::all_of(model.registry.bodies, [&](const BodyEntry& body) {
    const KeptDefinition& kept = body.definition;
    return has_valid_mass(kept) && is_amount(kept.reports.min_impulse) && fits_its_colliders(body, model.registry) &&
           std::ranges::all_of(kept.colliders, is_valid_part);
  });
}

}  // namespace weft::rigid
