#include "rigid/forced_sleep.hpp"
#include "rigid/shapes/mass.hpp"
#include "rigid/shapes/triangle_surfaces.hpp"
#include "rigid/world/kept_definition.hpp"
#include "rigid/world/prepare.hpp"

namespace weft::rigid {
namespace {

// The solver's `combined` goes by these numbers, as kernels cannot include the header of `Combine`.
static_assert(Combine::minimum == Combine(1) && Combine::maximum == Combine(2) && Combine::product == Combine(3));

u32 rule_number(Combine rule, const InputChecker& checker) {
  if (rule > Combine::either) checker.refuse("its material has an unknown rule");
  return static_cast<u32>(rule);
}

Surface surface_of(const Material& material, const InputChecker& checker) {
  return {checker.within("its friction", material.friction, 0),
          checker.within("its static friction", material.static_friction.value_or(material.friction), 0),
          checker.within("its restitution", material.restitution, 0, 1),
          rule_number(material.friction_rule, checker) | rule_number(material.restitution_rule, checker) << 8,
          checker.within("its rolling friction", material.rolling_friction, 0),
          checker.within("its spinning friction", material.spinning_friction, 0)};
}

ColliderData make_collider_data(const Collider& collider, const PreparedShape& shape, const BodyDef& def,
                                const InputChecker& checker) {
  const Material& material = collider.material;
  if (def.motion != Motion::fixed && !shape.geometry.is_convex_solid())
    checker.refuse("a plane or a height field cannot move; make the body static");
  checker.within("its density", material.density, 0);
  return {.pose = checker.pose("the pose of its collider", collider.pose) * shape.pose,
          .geometry = shape.geometry,
          .surface = surface_of(material, checker),
          .filter = collider.filter,
          .flags = (collider.is_sensor ? ColliderData::sensor : 0U) | reports_of(def).collider_flags() |
                   (collider.color ? ColliderData::has_color : 0U) | (collider.is_visible ? 0U : ColliderData::hidden) |
                   (collider.is_one_sided ? ColliderData::one_sided : 0U),
          .color = pack4x8unorm({checker.finite("its colour", collider.color.value_or(vec3f())), 1})};
}

/// Returns a collider's shape with the materials of its triangles.
PreparedShape with_materials(const Collider& collider, const PreparedShape& shape, const InputChecker& checker) {
  const Mesh* mesh = std::get_if<Mesh>(&collider.shape.form());
  if (!shape.geometry.has_triangles())
    checker.refuse(
        "its triangles have materials, which only a static mesh or a height field can have{}",
        mesh != nullptr ? "; on a body that moves, make the part with each material a collider of its own" : "");
  std::vector<u32> indices = collider.triangle_materials;
  if (mesh != nullptr && indices.size() != mesh->triangles.size())
    checker.refuse("its mesh has {} triangles, and {} triangle materials", mesh->triangles.size(), indices.size());
  if (const auto* field = std::get_if<HeightField>(&collider.shape.form())) {
    const size_t cells = (field->columns - 1) * (field->heights.size() / field->columns - 1);
    if (indices.size() != cells && indices.size() != 2 * cells)
      checker.refuse("its height field has {} triangles in {} cells, and {} triangle materials", 2 * cells, cells,
                     indices.size());
    if (indices.size() == cells) {
      indices.resize(2 * cells);
      for (size_t t = 0; t < indices.size(); ++t) indices[t] = collider.triangle_materials[t / 2];
    }
  }
  for (size_t t = 0; t < indices.size(); ++t) {
    if (indices[t] != none && indices[t] >= collider.materials.size())
      checker.refuse("its triangle {} has material {}, and there are {} materials, which count from 0", t, indices[t],
                     collider.materials.size());
  }
  std::vector<Surface> surfaces;
  for (const Material& material : collider.materials) surfaces.push_back(surface_of(material, checker));
  return with_surfaces(shape, surfaces, indices);
}

void add_collider(PreparedBody& prepared, const BodyDef& def, u32 index, const InputChecker& checker) {
  const Collider& collider = def.colliders[index];
  for (const PreparedShape& piece : ShapeInternals::pieces(collider.shape, def.motion != Motion::fixed, checker)) {
    const PreparedShape* shape = &piece;
    if (!collider.materials.empty() || !collider.triangle_materials.empty())
      shape =
          prepared.own_shapes.emplace_back(std::make_shared<PreparedShape>(with_materials(collider, piece, checker)))
              .get();
    prepared.colliders.push_back(make_collider_data(collider, *shape, def, checker));
    prepared.colliders.back().index_in_body = index;
    prepared.shapes.push_back(shape);
  }
}

/// The bounds keep an inverse, and its products with lengths and impulses, within a float's range. Beyond the upper one
/// an amount counts as infinite.
f32 inverse_of(double amount, std::string_view what, const InputChecker& checker) {
  if (!(amount >= 1e-25)) checker.refuse("{} is {:.3g}, and must be above 0, by at least 1e-25", what, amount);
  return static_cast<f32>(amount > 1e30 ? 0 : 1 / amount);
}

void set_mass(Body& body, const BodyDef& def, std::span<const PlacedMass> solids, const InputChecker& checker) {
  PrincipalMass whole = combine_masses(solids);
  if (!std::isfinite(whole.mass + whole.moments[0] + whole.moments[1] + whole.moments[2]))
    checker.refuse("it is too large to have an inertia");
  if (whole.mass == 0 && def.motion == Motion::dynamic && !(def.mass && def.inertia))
    checker.refuse("it has no solid collider with a density, so it needs a mass and an inertia");
  body.local_center = checker.finite("its centre of mass", def.center_of_mass.value_or(whole.center));
  const double mass = def.mass ? *def.mass : whole.mass;
  if (def.inertia) {
    whole.moments = {def.inertia->x, def.inertia->y, def.inertia->z};
    whole.axes = checker.rotation("its inertia's rotation", def.inertia_rotation);
  } else {
    for (double& moment : whole.moments) moment *= mass / whole.mass;
  }

  // What only a dynamic body needs is checked on the others if it is given.
  const bool is_dynamic = def.motion == Motion::dynamic;
  const f32 inverse_mass = is_dynamic || def.mass ? inverse_of(mass, "its mass", checker) : 0;
  vec3f inverse_inertia;
  for (u32 a = 0; a < 3 && (is_dynamic || def.inertia); ++a)
    inverse_inertia[a] = inverse_of(whole.moments[a], "a moment of its inertia", checker);
  if (!is_dynamic) return;
  body.inverse_mass = inverse_mass;
  body.inverse_inertia = inverse_inertia;
  body.principal_axes = whole.axes;
}

void start_asleep(Body& body, const InputChecker& checker) {
  if (body.motion != Motion::dynamic) checker.refuse("it is not dynamic, so it cannot start asleep");
  if (!body.can_sleep) checker.refuse("it may not sleep, so it cannot start asleep");
  if (body.velocity != vec3f() || body.angular_velocity != vec3f())
    checker.refuse("it has a velocity, so it cannot start asleep");
  put_to_sleep(body);
}

}  // namespace

f32 inner_radius_of(std::span<const ColliderData> colliders) {
  f32 radius = 0;
  for (const ColliderData& collider : colliders) {
    if (!collider.has(ColliderData::sensor)) radius = max(radius, collider.geometry.inner_radius);
  }
  return radius > 0 ? radius : 1;
}

PreparedBody prepare_body(const BodyDef& def) {
  const InputChecker checker("body", def.name);
  if (def.motion == Motion::absent || def.motion > Motion::dynamic)
    checker.refuse("its motion must be static, kinematic or dynamic");
  PreparedBody prepared{{.position = checker.finite("its position", def.position),
                         .rotation = checker.rotation("its rotation", def.rotation),
                         .velocity = checker.finite("its velocity", def.velocity),
                         .angular_velocity = checker.finite("its angular velocity", def.angular_velocity),
                         .linear_damping = checker.within("its linear damping", def.linear_damping, 0),
                         .angular_damping = checker.within("its angular damping", def.angular_damping, 0),
                         .gravity_scale = checker.finite("its gravity scale", def.gravity_scale),
                         .motion = def.motion,
                         .can_sleep = def.can_sleep,
                         .tag = def.tag}};
  if (def.motion == Motion::fixed && (def.velocity != vec3f() || def.angular_velocity != vec3f()))
    checker.refuse("it is static and has a velocity; make it kinematic");
  checker.within("its least contact impulse", def.min_contact_impulse, 0);
  if (def.starts_asleep) start_asleep(prepared.body, checker);

  std::vector<PlacedMass> solids;
  for (u32 i = 0; i < def.colliders.size(); ++i) {
    const Collider& collider = def.colliders[i];
    add_collider(prepared, def, i, checker);
    if (!collider.is_sensor && def.motion != Motion::fixed)
      solids.push_back({ShapeInternals::mass(collider.shape, checker), collider.pose, collider.material.density});
  }
  set_mass(prepared.body, def, solids, checker);
  prepared.body.reach = def.colliders.empty() ? 1 : 0;
  for (const ColliderData& collider : prepared.colliders)
    prepared.body.reach = max(prepared.body.reach, distance(collider.pose.position, prepared.body.local_center) +
                                                       collider.geometry.outer_radius());
  prepared.body.inner_radius = inner_radius_of(prepared.colliders);
  return prepared;
}

}  // namespace weft::rigid
