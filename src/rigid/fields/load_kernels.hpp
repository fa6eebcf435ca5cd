// Puts the loads of fields on the bodies for one step, and takes them off again.
#pragma once

#include "rigid/fields/response.hpp"
#include "rigid/finiteness.hpp"
#include "rigid/sleep.hpp"
#include "rigid/solver/joint.hpp"
#include "rigid/step_data.hpp"

namespace weft::rigid {

struct BeginLoadLayout {
  Uniform<StepParams> step;
  Storage<Body> bodies;
  Storage<ColliderData> colliders;
  MutStorage<FieldLoad> loads;
  MutStorage<u32> is_held;
};

/// Substeps of length s move a body by h v + ½ h (h + s) a in a step. With the force taken where the body would be
/// after ½ (h − s), that is the leapfrog method, so orbits and springs keep their energy.
inline void begin_load(BeginLoadLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.bodies.size()) return;
  const Body& body = res.bodies[i];
  FieldLoad load;
  if (body.motion == Motion::dynamic) {
    const f32 ahead = (res.step->seconds - res.step->substep / static_cast<f32>(max(body.refinement, 1U))) / 2;
    load.pose = {body.center_of_mass() + ahead * body.velocity,
                 rotation_by(ahead * body.angular_velocity) * body.rotation};
    load.is_dynamic = true;
    load.groups = body.first_collider == none ? Filter().groups : 0;
    for (u32 k = body.first_collider; k != none; k = res.colliders[k].next)
      load.groups |= res.colliders[k].filter.groups;
  }
  res.loads[i] = load;
  res.is_held[i] = 0;
}

struct ContactHoldLayout {
  Storage<Contact> contacts;
  MutStorage<Atomic<u32>> is_held;
};

inline void hold_by_contact(ContactHoldLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.contacts.size() || !res.contacts[i].has(Contact::touching) || res.contacts[i].has(Contact::sensing))
    return;
  res.is_held[res.contacts[i].body_a].store(1);
  res.is_held[res.contacts[i].body_b].store(1);
}

struct JointHoldLayout {
  Storage<Joint> joints;
  MutStorage<Atomic<u32>> is_held;
};

inline void hold_by_joint(JointHoldLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.joints.size() || res.joints[i].condition != Joint::intact) return;
  const vec4u bodies = res.joints[i].bodies();
  for (u32 k = 0; k < 4; ++k) {
    if (bodies[k] != none) res.is_held[bodies[k]].store(1);
  }
}

struct FieldCheckLayout {
  Uniform<u32> field;  ///< The place, among the world's fields, of the one that has just added to the loads.
  Storage<Body> bodies;
  Storage<FieldLoad> loads;
  MutStorage<Counters> counters;
};

/// Notes the first field that makes the load of a sound body not finite, so that the error can name it.
inline void check_field(FieldCheckLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.bodies.size() || !res.loads[i].is_dynamic) return;
  if (all(isfinite(res.loads[i].force.value) & isfinite(res.loads[i].torque.value)) || !is_finite(res.bodies[i]))
    return;
  Counters& counters = res.counters[0];
  if (counters.bad_field.fetch_max(~*res.field) <= ~*res.field) counters.bad_field_body.fetch_max(~i);
}

/// What a body had before its load was put on.
struct UnloadedBody {
  vec3f force;
  vec3f torque;
  vec3f inverse_inertia;
  f32 inverse_mass = 0;
  f32 gravity_scale = 0;
};

struct LoadingLayout {
  Uniform<StepParams> step;
  Storage<Counts> counts;
  Storage<u32> is_held;
  MutStorage<FieldLoad> loads;
  MutStorage<UnloadedBody> unloaded;
  MutStorage<Body> bodies;
};

/// A force would wake a body that is at rest, so its load waits in `loads` until the step has decided what is awake.
/// Any other takes it now, so that collision detection foresees the motion.
inline void apply_load(LoadingLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.bodies.size() || !res.loads[i].is_dynamic) return;
  Body& body = res.bodies[i];
  FieldLoad& load = res.loads[i];
  res.unloaded[i] = {body.force, body.torque, body.inverse_inertia, body.inverse_mass, body.gravity_scale};
  const f32 h = res.step->seconds;
  const vec3f weight = body.inverse_mass > 0 ? body.gravity_scale / body.inverse_mass * res.step->gravity : vec3f();
  const f32 laden = 1 + body.inverse_mass * load.added_mass;
  const bool is_held = res.is_held[i] != 0;
  const mat3x3f axes = to_matrix(load.pose.rotation * body.principal_axes);
  const vec3f inverse_inertia = without_leaks(body.inverse_inertia / (1 + body.inverse_inertia * load.added_inertia),
                                              body.angular_velocity * axes, length(load.torque.value), h);
  const Response linear =
      respond(load.force, sqrt(body.inverse_mass / laden) * mat3x3f::identity(), body.force + weight, is_held, h);
  const Response angular = respond(load.torque, inverse_inertia_root(inverse_inertia, axes), body.torque, is_held, h);
  const bool is_sound =
      all(isfinite(vec4f(linear.force, linear.mass_factor)) & isfinite(vec4f(angular.force, angular.mass_factor)));
  if (!is_sound) {
    // The step's check of the bodies refuses this force, before anything has moved.
    body.force = vec3f(large_float);
    return;
  }

  if (load.has_changed && res.counts[0].is_running != 0) body.wake();
  const bool waits = !is_active(body) && !res.step->wakes_all && res.step->sleeps;
  load.force.value = waits ? linear.force : vec3f();
  load.torque.value = waits ? angular.force : vec3f();
  if (!waits) {
    body.force += linear.force;
    body.torque += angular.force;
  }
  body.inverse_mass /= laden * linear.mass_factor;
  body.gravity_scale /= laden * linear.mass_factor;
  body.inverse_inertia = inverse_inertia / angular.mass_factor;
}

inline void apply_waiting_load(LoadingLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.bodies.size() || !res.loads[i].is_dynamic) return;
  res.bodies[i].force += res.loads[i].force.value;
  res.bodies[i].torque += res.loads[i].torque.value;
}

/// A step that ran has cleared the force. One that did not must leave the body as it was, to be run again.
inline void remove_load(LoadingLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.bodies.size() || !res.loads[i].is_dynamic) return;
  Body& body = res.bodies[i];
  const UnloadedBody before = res.unloaded[i];
  body.inverse_mass = before.inverse_mass;
  body.inverse_inertia = before.inverse_inertia;
  body.gravity_scale = before.gravity_scale;
  if (res.counts[0].is_running != 0) return;
  body.force = before.force;
  body.torque = before.torque;
}

inline constexpr Compute<begin_load, 64> begin_loads;
inline constexpr Compute<hold_by_contact, 64> hold_by_contacts;
inline constexpr Compute<hold_by_joint, 64> hold_by_joints;
inline constexpr Compute<check_field, 64> check_fields;
inline constexpr Compute<apply_load, 64> apply_loads;
inline constexpr Compute<apply_waiting_load, 64> apply_waiting_loads;
inline constexpr Compute<remove_load, 64> remove_loads;

}  // namespace weft::rigid
