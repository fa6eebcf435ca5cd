#pragma once

#include <string>
#include <weft/rigid/shapes.hpp>
#include <weft/rigid/state.hpp>

namespace weft::rigid {

/// How two colliders' values make their pair's. Of two rules, the one that comes first here holds.
enum class Combine : u32 {
  mean,
  minimum,
  maximum,
  product,
  either,  ///< The other collider's rule, or else the mean.
};

struct Material {
  f32 friction = 0.6F;
  f32 restitution = 0;                 ///< From 0 to 1.
  std::optional<f32> static_friction;  ///< While nothing slides, if it differs.
  f32 density = 1000;
  Combine friction_rule = Combine::either;
  Combine restitution_rule = Combine::either;
  /// These two are lengths. A contact resists rolling, and spinning about its normal, with a torque of up to that
  /// length times its normal force. A pair has the greater of its two colliders' values.
  f32 rolling_friction = 0;
  f32 spinning_friction = 0;
};

struct Collider {
  Shape shape;
  Pose pose;  ///< In its body's frame.
  Material material;
  Filter filter;
  /// It pushes nothing and has no mass, and `World::take_events` tells what enters and leaves it.
  bool is_sensor = false;
  std::optional<vec3f> color;  ///< In pictures: sRGB from 0 to 1.
  bool is_visible = true;
  /// For a flat shape. Its front faces along its y axis, or along a `Plane`'s normal, and it stops only what comes
  /// from there. Bodies, rays, sweeps and particles pass through it from behind.
  bool is_one_sided = false;
  /// For a static mesh or a height field, whose triangles may differ in their material. `triangle_materials` has an
  /// index into `materials` for each triangle of `Shape::surface`, or `none` for one that keeps `material`. A height
  /// field may have one for each cell instead.
  std::vector<Material> materials;
  std::vector<u32> triangle_materials;
};

struct BodyDef {
  std::string name;  ///< For errors and result files.
  Motion motion = Motion::dynamic;
  /// More than one make a compound. Its parts' masses add, also where they overlap.
  std::vector<Collider> colliders;
  vec3f position;
  Quat rotation;
  vec3f velocity;  ///< Of the centre of mass.
  vec3f angular_velocity;

  /// These replace what the colliders give; a mass alone scales their inertia. A mass or a moment may be infinite.
  /// A dynamic body with no solid collider needs a mass and an inertia.
  std::optional<f32> mass;
  std::optional<vec3f> center_of_mass;
  std::optional<vec3f> inertia;  ///< The moments about the body's axes, turned by `inertia_rotation`.
  Quat inertia_rotation;

  f32 linear_damping = 0;  ///< The share of the velocity that is lost, for each second.
  f32 angular_damping = 0;
  f32 gravity_scale = 1;
  bool can_sleep = true;
  bool reports_contacts = false;  ///< To `World::take_events`.
  u32 tag = 0;                    ///< For your kernels.
  bool starts_asleep = false;     ///< As after `World::sleep`. It must be dynamic, and have no velocity.
  /// It reports its contacts, and also each further step for which one lasts.
  bool reports_persisting_contacts = false;
  /// A contact is reported to begin or to persist only in a step in which its impulse is at least this.
  f32 min_contact_impulse = 0;
};

}  // namespace weft::rigid
