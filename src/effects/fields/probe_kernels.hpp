// A force field's expression is evaluated at a few probes for each body: at the body's own state, at the last step's
// time, and at states nearby. The differences say whether the field has changed, and how stiff it is. For a torque, the
// velocity and the position below are the angular velocity and the rotation.
#pragma once

#include <weft/rigid/state.hpp>

#include "effects/library/sampling.hpp"

namespace weft::effects {

/// What an expression sees. field_compiler.cpp finds the members by their names.
struct FieldProbe {
  vec3f position;
  vec3f velocity;
  vec3f angular_velocity;
  mat3x3f orientation;
  vec2f time;  ///< The whole seconds, and the rest.
  f32 dt = 0;
  f32 mass = 0;
  f32 radius = 0;
  u32 tag = 0;
  u32 id = 0;
  u32 seed = 0;
  u32 epoch = 0;
};

/// There are three probes at a slightly higher velocity, and then six at a far higher and a far lower one.
inline constexpr u32 velocity_probes = 9;
/// There are three probes ahead of the position, and then three behind it.
inline constexpr u32 position_probes = 6;

/// Which probes each body has. Its first is its own state. An expression gets only those that it can tell from that.
struct ProbePlan {
  u32 count = 1;
  u32 earlier = 0;  ///< These three are the places of the first probes of their kinds, or 0 if there are none.
  u32 by_velocity = 0;
  u32 by_position = 0;
  bool32 is_torque;
};

struct ProbeParams {
  ProbePlan plan;
  u32 first_body = 0;
  u32 groups = 0;
  u32 seed = 0;
  vec2f time;
  vec2f earlier_time;
  f32 seconds = 0;
  u32 epoch = 0;
};

/// The lengths of the differences. The small ones keep about four digits of a derivative, in spite of rounding.
struct ProbeSteps {
  f32 velocity = 0;
  f32 far_velocity = 0;
  f32 position = 0;
};

inline ProbeSteps probe_steps(const rigid::Body& body, bool is_torque) {
  const f32 speed = 1 + length(is_torque ? body.angular_velocity : body.velocity);
  return {speed / 256, 8 * speed, is_torque ? 0.01F : max(0.01F * body.reach, 1e-4F * length(body.position))};
}

inline vec3f along_axis(u32 axis, f32 length) {
  return {axis == 0 ? length : 0, axis == 1 ? length : 0, axis == 2 ? length : 0};
}

struct PlaceProbesLayout {
  Uniform<ProbeParams> params;
  Storage<rigid::Body> bodies;
  Storage<rigid::FieldLoad> loads;
  MutStorage<FieldProbe> probes;
};

inline void place_probe(PlaceProbesLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.probes.size()) return;
  const ProbeParams params = *res.params;
  const ProbePlan plan = params.plan;
  const u32 index = params.first_body + i / plan.count;
  const u32 probe = i % plan.count;
  const rigid::Body& body = res.bodies[index];
  const ProbeSteps steps = probe_steps(body, plan.is_torque);

  vec3f faster;
  vec3f shift;
  if (plan.by_position != 0 && probe >= plan.by_position) {
    const u32 k = probe - plan.by_position;
    shift = along_axis(k % 3, k < 3 ? steps.position : -steps.position);
  } else if (plan.by_velocity != 0 && probe >= plan.by_velocity) {
    const u32 k = probe - plan.by_velocity;
    faster = along_axis(k % 3, k < 3 ? steps.velocity : k < 6 ? steps.far_velocity : -steps.far_velocity);
  }
  const bool is_earlier = probe != 0 && probe == plan.earlier;
  const rigid::Pose pose = res.loads[index].pose;
  res.probes[i] = {.position = plan.is_torque ? pose.position : pose.position + shift,
                   .velocity = plan.is_torque ? body.velocity : body.velocity + faster,
                   .angular_velocity = plan.is_torque ? body.angular_velocity + faster : body.angular_velocity,
                   .orientation = to_matrix(plan.is_torque ? rigid::rotation_by(shift) * pose.rotation : pose.rotation),
                   .time = is_earlier ? params.earlier_time : params.time,
                   .dt = params.seconds,
                   .mass = body.inverse_mass > 0 ? 1 / body.inverse_mass : 0,
                   .radius = body.reach,
                   .tag = body.tag,
                   .id = index,
                   .seed = numbered_seed({params.seed, 0}, index),
                   .epoch = is_earlier ? params.epoch - 1 : params.epoch};
}

/// A probe may lie where the expression has no value. It then says nothing about the stiffness.
inline vec3f finite_or_zero(vec3f v) { return select(vec3f(), v, isfinite(v)); }

/// Returns the smaller of two slopes, or 0 if their signs differ. So the edge of a zone is not taken for a stiff
/// spring.
inline vec3f minmod(vec3f a, vec3f b) { return max(min(a, b), 0.0F) + min(max(a, b), 0.0F); }

struct AddProbedLayout {
  Uniform<ProbeParams> params;
  Storage<rigid::Body> bodies;
  Storage<vec3f> values;
  MutStorage<rigid::FieldLoad> loads;
};

inline void add_probed_force(AddProbedLayout res, Invocation ctx) {
  const ProbePlan plan = res.params->plan;
  if (ctx.global_id.x >= res.values.size() / plan.count) return;
  const u32 first = ctx.global_id.x * plan.count;
  const u32 index = res.params->first_body + ctx.global_id.x;
  rigid::FieldLoad& load = res.loads[index];
  if (!load.is_in(res.params->groups)) return;
  const ProbeSteps steps = probe_steps(res.bodies[index], plan.is_torque);
  const vec3f value = res.values[first];
  const auto loss = [&](u32 probe, f32 step) { return finite_or_zero((value - res.values[first + probe]) / step); };

  rigid::FieldForce sum = plan.is_torque ? load.torque : load.force;
  sum.value += value;
  for (u32 axis = 0; axis < 3; ++axis) {
    if (plan.by_velocity != 0) {
      const u32 probe = plan.by_velocity + axis;
      const vec3f damping = loss(probe, steps.velocity);
      const vec3f far = max(loss(probe + 3, steps.far_velocity), loss(probe + 6, -steps.far_velocity));
      sum.damping[axis] += damping;
      sum.quadratic_damping[axis][axis] += max(far[axis] - max(damping[axis], 0.0F), 0.0F) / steps.far_velocity;
    }
    if (plan.by_position != 0) {
      const u32 probe = plan.by_position + axis;
      sum.stiffness[axis] += minmod(loss(probe, steps.position), loss(probe + 3, -steps.position));
    }
  }
  if (plan.is_torque) load.torque = sum;
  if (!plan.is_torque) load.force = sum;
  if (plan.earlier != 0 && res.values[first + plan.earlier] != value) load.has_changed = true;
}

/// The bindings of a kernel that is compiled from a field's expression.
struct FieldLayout {
  Storage<FieldProbe> probes;
  MutStorage<vec3f> values;
};

/// This kernel never runs. It makes weftc describe those bindings.
inline void name_field_bindings(FieldLayout res, Invocation ctx) {
  res.values[ctx.global_id.x] = res.probes[ctx.global_id.x].position;
}

inline constexpr Compute<place_probe, 64> place_probes;
inline constexpr Compute<add_probed_force, 64> add_probed_forces;
inline constexpr Compute<name_field_bindings, 256> field_bindings;

}  // namespace weft::effects
