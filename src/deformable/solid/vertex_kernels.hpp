// Moves the vertices by the semi-implicit Euler method, which is the leapfrog method for a steady substep h:
//
//   v ← v + h (f / m − d v̄) + Δv        x ← x + h v
//
// The damping d acts on the mean v̄ of the old and the new velocity, and Δv is what the contacts do.
#pragma once

#include "deformable/solid/contacts/contact.hpp"

namespace weft::deformable::solid {

struct OuterForcesLayout {
  Uniform<Clock> clock;
  Storage<RestVertex> rest;
  Storage<Material> materials;
  Storage<f32> masses;
  Storage<vec4f> loads;   ///< See `SolidSolver::take_loads`.
  Storage<vec4f> shifts;  ///< Their w's are 0 where the world holds a vertex.
  MutStorage<f32> inverse_masses;
  MutStorage<vec4f> outer_forces;  ///< On each vertex through the step, with its damping in w.
};

inline void find_outer_force(OuterForcesLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.masses.size()) return;
  const vec4f load = i < res.loads.size() ? res.loads[i] : vec4f();
  res.inverse_masses[i] = res.shifts[i].w != 0 ? 1 / (res.masses[i] + load.w) : 0;
  res.outer_forces[i] =
      vec4f(res.masses[i] * res.clock->gravity + load.xyz(), res.materials[res.rest[i].member].damping);
}

/// What the kernels that add up the forces on a vertex need in order to apply them.
struct Accelerator {
  Uniform<Clock> clock;
  Storage<f32> inverse_masses;
  Storage<VertexPush> pushes;
  Storage<i32> surpluses;
  MutStorage<vec4f> shifts;
  MutStorage<vec4f> velocities;

  /// The damping is in w.
  void apply(u32 vertex, vec4f force) const {
    const f32 inverse_mass = inverse_masses[vertex];
    const f32 weight = static_cast<f32>(pushes[vertex].weight) / VertexPush::steps_per_weight;
    const f32 surplus = static_cast<f32>(surpluses[vertex]) / VertexPush::steps_per_surplus;
    const vec3f velocity = velocities[vertex].xyz();
    if (inverse_mass == 0) return;
    const f32 laden = surplus > 0 ? inverse_mass * weight / (weight + surplus) : inverse_mass;
    shifts[vertex].w = laden;
    const vec3f acceleration = laden * force.xyz() - force.w * velocity;
    const f32 seconds = clock->substep / (1 + 0.5F * force.w * clock->substep);
    velocities[vertex] = vec4f(velocity + seconds * acceleration, weight * inverse_mass);
  }
};

struct AdvanceLayout {
  Uniform<Clock> clock;
  Uniform<SubstepTime> time;
  MutStorage<vec4f> shifts;
  MutStorage<vec4f> velocities;
  MutStorage<VertexPush> pushes;
  Storage<vec2u> runs;  ///< Of each vertex's contacts with bodies.
  MutStorage<Contact> contacts;
  Followers followers;
};

/// Returns a vertex's velocity after its firm contacts. The nearest has the last word.
inline vec3f solve_firm_contacts(AdvanceLayout res, u32 vertex, vec3f velocity) {
  const f32 substep = res.clock->substep;
  for (u32 k = res.runs[vertex].y; k > res.runs[vertex].x; --k) {
    Contact& contact = res.contacts[k - 1];
    if (!contact.has(Contact::firm)) continue;
    const vec3f normal = contact.normal;
    const vec3f apart =
        contact.offset_at(res.time->in_round, *res.clock) + res.shifts[vertex].xyz() + substep * velocity;
    const f32 separation = dot(apart, normal);
    const bool was_counted = contact.has(Contact::counted);
    const bool is_counted = may_push_soon(separation, dot(velocity, normal), substep);
    if (is_counted != was_counted) contact.flags ^= Contact::counted;
    if (!is_counted) continue;
    const f32 overlap = max(-separation, 0.0F);
    const vec3f lost = contact.lost_slip(apart, overlap);
    contact.offset = vec3f(contact.offset) - lost;
    if (overlap > 0) velocity -= contact.resisted(apart, overlap, lost) / substep;
  }
  return velocity;
}

/// Ends a substep. The invocations after the vertices' move the bodies, which saves a dispatch.
inline void advance_one(AdvanceLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.shifts.size()) {
    res.followers.advance(i - res.shifts.size(), *res.clock, *res.time);
    return;
  }
  const VertexPush push = res.pushes[i];
  vec4f velocity = res.velocities[i];
  const bool is_pushed = (push.change[0] | push.change[1] | push.change[2]) != 0;
  if (is_pushed) res.pushes[i] = {{}, push.weight};
  if (is_pushed || res.runs[i].y != 0) {
    const vec3f change = vec3f(push.change[0], push.change[1], push.change[2]) / VertexPush::steps_per_speed;
    velocity = vec4f(solve_firm_contacts(res, i, velocity.xyz() + change), velocity.w);
    res.velocities[i] = velocity;
  }
  res.shifts[i] += vec4f(res.clock->substep * velocity.xyz(), 0);
}

struct CommitLayout {
  Uniform<u32> step;
  MutStorage<vec4f> positions;
  MutStorage<vec4f> shifts;
  MutStorage<VertexPush> pushes;
  MutStorage<i32> surpluses;
  MutStorage<vec4f> last_paths;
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
  res.surpluses[i] = 0;
  res.last_paths[i] = vec4f(after - before, 0);
  if (all(isfinite(after))) return;
  if (res.faults[0].bad_step.fetch_max(~*res.step) <= ~*res.step) res.faults[0].bad_vertex.fetch_max(~i);
}

inline constexpr Compute<find_outer_force, 128> find_outer_forces;
inline constexpr Compute<advance_one, 128> advance_all;
inline constexpr Compute<commit_shift, 128> commit_shifts;

}  // namespace weft::deformable::solid
