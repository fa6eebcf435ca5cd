// Moves the vertices by the semi-implicit Euler method, which is the leapfrog method for a steady substep h:
//
//   v ← v + h (g + f / m − d v̄) + Δv        x ← x + h v
//
// The damping d acts on the mean v̄ of the old and the new velocity, and Δv is what the contacts do.
#pragma once

#include "deformable/solid/bodies/follower.hpp"

namespace weft::deformable::solid {

/// What the kernels that add up the forces on a vertex need in order to apply them.
struct Accelerator {
  Uniform<Clock> clock;
  Storage<vec4f> shifts;
  MutStorage<vec4f> velocities;
  MutStorage<VertexPush> pushes;

  void apply(u32 vertex, vec3f force, f32 damping) const {
    const f32 inverse_mass = shifts[vertex].w;
    const f32 weight = static_cast<f32>(pushes[vertex].weight) / VertexPush::steps_per_weight;
    if (weight != 0) pushes[vertex].weight = 0;
    if (inverse_mass == 0) return;
    const vec3f velocity = velocities[vertex].xyz();
    const vec3f acceleration = clock->gravity + inverse_mass * force - damping * velocity;
    const f32 seconds = clock->substep / (1 + 0.5F * damping * clock->substep);
    velocities[vertex] = vec4f(velocity + seconds * acceleration, weight * inverse_mass);
  }
};

struct AdvanceLayout {
  Uniform<Clock> clock;
  Uniform<SubstepTime> time;
  MutStorage<vec4f> shifts;
  MutStorage<vec4f> velocities;
  MutStorage<VertexPush> pushes;
  Followers followers;
};

/// Ends a substep. The invocations after the vertices' move the bodies, which saves a dispatch.
inline void advance_one(AdvanceLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.shifts.size()) {
    res.followers.advance(i - res.shifts.size(), *res.clock, *res.time);
    return;
  }
  const VertexPush push = res.pushes[i];
  vec4f velocity = res.velocities[i];
  if ((push.change[0] | push.change[1] | push.change[2]) != 0) {
    velocity += vec4f(vec3f(push.change[0], push.change[1], push.change[2]) / VertexPush::steps_per_speed, 0);
    res.velocities[i] = velocity;
    res.pushes[i] = {{}, push.weight};
  }
  res.shifts[i] += vec4f(res.clock->substep * velocity.xyz(), 0);
}

struct CommitLayout {
  Uniform<u32> step;
  MutStorage<vec4f> positions;
  MutStorage<vec4f> shifts;
  MutStorage<VertexPush> pushes;
  MutStorage<Faults> faults;
};

/// Ends a round. The part of a shift that the position cannot hold stays in it.
inline void commit_shift(CommitLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.positions.size()) return;
  const vec3f before = res.positions[i].xyz();
  const vec4f shift = res.shifts[i];
  const vec3f after = before + shift.xyz();
  res.positions[i] = vec4f(after, 0);
  res.shifts[i] = vec4f(shift.xyz() - (after - before), shift.w);
  res.pushes[i] = VertexPush();
  if (all(isfinite(after))) return;
  if (res.faults[0].bad_step.fetch_max(~*res.step) <= ~*res.step) res.faults[0].bad_vertex.fetch_max(~i);
}

inline constexpr Compute<advance_one, 128> advance_all;
inline constexpr Compute<commit_shift, 128> commit_shifts;

}  // namespace weft::deformable::solid
