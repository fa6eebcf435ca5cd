// Forces on rigid bodies, as expressions. docs/force-fields.md is the manual.
#pragma once

#include <weft/effects/expr.hpp>
#include <weft/rigid/world.hpp>

namespace weft::effects {

/// It acts on dynamic bodies, at their centres of mass. All vectors are in the world's axes.
struct ForceField {
  std::string name{};  ///< For errors. Fields of different names draw different random numbers.
  Expr<vec3f> acceleration = vec3f();
  Expr<vec3f> force = vec3f();
  Expr<vec3f> torque = vec3f();
  u32 groups = ~0U;  ///< It acts on the bodies that have a collider in one of these.
  u32 seed = 0;
  std::string place{};  ///< Where it was written, for errors.
};

/// Checks and compiles the field, which then acts in each of the world's steps until `World::remove` is given the
/// result. Like any callback, it is no part of a snapshot, and stays when one is restored.
rigid::CallbackId add_force_field(rigid::World& world, const ForceField& field);

namespace terms {

/// The names that a force field has beside `position`, `velocity`, `id`, `time` and `dt`.
inline const struct {
  Expr<vec3f> angular_velocity = "angular_velocity";
  Expr<mat3x3f> orientation = "orientation";
  Expr<f32> mass = "mass";
  Expr<f32> radius = "radius";
  Expr<u32> tag = "tag";
} rigid_body;

}  // namespace terms

}  // namespace weft::effects
