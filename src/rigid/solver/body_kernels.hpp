// The solver's passes over bodies. A substep of length h is semi-implicit Euler, as in Catto, "Solver2D" (2024):
//
//   v ← (v + h (g + F / m)) exp(−h c)        ω ← (ω + Δω + h I⁻¹ τ) exp(−h c)        `integrate_velocity`
//   the constraints change v and ω
//   x ← x + h v                              q ← rotation_by(h ω) q                  `integrate_position`
//
// Here g is gravity, F and τ are the body's force and torque, I is its inertia tensor, c is its linear or angular
// damping, and Δω is the gyroscopic change over half of the substep. It lets the constraints see the spin by which the
// body will turn. But their impulses belong to the angular momentum at the start of the substep, or a top would sink.
// So Δω is taken out again, and found anew before and after the rotation. The solver keeps x as a displacement since
// the start of the step, so that a body far from the origin loses no small moves to rounding.
//
// So a velocity is that of the middle of the last substep, as in the leapfrog method. When an island's refinement
// changes, the velocity of a body in flight is moved to the middle of the new substep, or its energy would change.
#pragma once

#include "rigid/collision/narrow_phase.hpp"
#include "rigid/cramer.hpp"
#include "rigid/sleep.hpp"
#include "rigid/solver/island_survey.hpp"
#include "rigid/solver/solver_body.hpp"

namespace weft::rigid {

struct BodyPass {
  Uniform<StepParams> step;
  Uniform<u32> substep;
  Storage<Body> bodies;
  MutStorage<SolverBody> solver_bodies;
  MutStorage<SolverPose> poses;
  MutStorage<SubstepMemory> memories;
};

struct LoadLayout {
  BodyPass pass;
  Storage<ColliderData> colliders;
  IslandSurveys surveys;
};

inline f32 swing_radius(const Body& body, Storage<ColliderData> colliders) {
  if (body.first_collider == none) return 0;
  const ColliderData& first = colliders[body.first_collider];
  return first.next != none ? body.reach
                            : swing_radius(first.geometry, distance(first.pose.position, body.local_center));
}

/// There is no gyroscopic torque with equal moments, or with a locked axis.
inline bool is_gyroscopic(const Body& body) {
  return body.inverse_inertia != vec3f(body.inverse_inertia.x) && all(greater_than(body.inverse_inertia, vec3f()));
}

/// An inertia tensor is renewed within a step if its body turns by more than about 3° in it.
inline bool is_turning(const Body& body, vec3f angular_velocity, f32 seconds) {
  return body.inverse_inertia != vec3f(body.inverse_inertia.x) && length(angular_velocity) * seconds > 0.05F;
}

inline void load_body(LoadLayout res, Invocation ctx) {
  // After a very short step the impulses are mostly noise, so they are scaled up by no more than this.
  constexpr f32 max_warm_start_scale = 16;
  const u32 i = ctx.global_id.x;
  if (i >= res.pass.bodies.size()) return;
  const Body body = res.pass.bodies[i];
  const StepParams& step = *res.pass.step;
  const GraphNode& node = res.surveys.islands.graph_nodes[i];
  SolverBody solver_body;
  SolverPose pose{body.rotation, body.center_of_mass()};
  if (node.refinement != 0 || body.motion == Motion::kinematic) {
    solver_body.velocity = {body.velocity, body.angular_velocity};
    pose.swing_radius = swing_radius(body, res.colliders);
  }
  solver_body.without_contacts = solver_body.velocity;
  if (body.motion == Motion::kinematic) {
    solver_body.displacement = step.seconds * solver_body.velocity;
    pose.flags = SolverPose::kinematic;
  } else if (node.refinement != 0) {
    solver_body.inverse_mass = inverse_mass_of(body, body.rotation, node.refinement);
    pose.island_bodies = res.surveys.of(i).body_count();
    pose.flags = (node.has(GraphNode::jointed) ? SolverPose::jointed : 0U) |
                 (node.has(GraphNode::direct) ? SolverPose::direct : 0U) |
                 (node.has(GraphNode::direct) && node.has(GraphNode::loaded) ? SolverPose::supported : 0U) |
                 (is_gyroscopic(body) ? SolverPose::gyroscopic : 0U) |
                 (is_turning(body, body.angular_velocity, step.seconds / pose.leeway()) ? SolverPose::turning : 0U);
    pose.acceleration = free_acceleration(body, step.gravity);
    const f32 h = substep_of(step, node.refinement, 0).seconds;
    pose.warm_start_scale = body.substep > 0 ? min(h / body.substep, max_warm_start_scale) : 0;
    pose.size = body.inner_radius;
    pose.crushing_impulse = res.surveys.of(i).crushing_impulse(h);
  }
  res.pass.solver_bodies[i] = solver_body;
  res.pass.poses[i] = pose;
}

/// Returns the change that Euler's equations, I ω̇ = −ω × I ω, make to a spin in the principal axes over a time h. It
/// uses the implicit midpoint rule, which keeps both the energy and the size of the angular momentum. Half of the
/// change is δ = c m.yzx m.zxy at the midpoint m = ω + δ. Two iterations of Newton's method solve that by Cramer's
/// rule.
inline vec3f gyroscopic_change(vec3f spin, vec3f inertia, f32 h) {
  const vec3f c = 0.5F * h * (inertia.yzx() - inertia.zxy()) / inertia;
  vec3f half;
  for (u32 iteration = 0; iteration < 2; ++iteration) {
    const vec3f m = spin + half;
    const vec3f rest = c * m.yzx() * m.zxy() - half;
    const mat3x3f jacobian(vec3f(1, -c.y * m.z, -c.z * m.y), vec3f(-c.x * m.z, 1, -c.z * m.x),
                           vec3f(-c.x * m.y, -c.y * m.x, 1));
    // The determinant is 1 for a slow spin. Near 0 the substep is too long for Newton's method, whose step is skipped.
    if (determinant(jacobian) > 0.1F) half += solve_by_cramer(jacobian, rest);
  }
  // Neither what is left unsolved nor rounding may add energy. `gain` is the energy's relative rise, which is scaled
  // away, by a series where the square root would lose it to rounding. A further 1.5·10⁻⁸ of the spin covers the
  // rounding of this sum, so a tumbling body loses about 3·10⁻⁸ of its energy each time. A change below 10⁻⁷ of
  // the spin is only rounding, so a steady spin is left exactly as it is.
  const f32 gain = 4 * dot(inertia * half, spin + half) / dot(inertia * spin, spin);
  const f32 excess = gain > 1e-3F ? 1 - inverse_sqrt(1 + gain) : 0.5F * max(gain, 0.0F);
  return dot(half, half) > 1e-14F * dot(spin, spin) ? 2 * half - (excess + 1.5e-8F) * (spin + 2 * half) : vec3f();
}

/// Returns the change of a spin in the world's axes, over half of a substep `h`. There is none below 10⁻⁶ rad/s.
inline vec3f half_gyroscopic_change(const Body& body, Quat rotation, vec3f spin, f32 h) {
  if (dot(spin, spin) <= 1e-12F) return {};
  const Quat axes = rotation * body.principal_axes;
  return axes * gyroscopic_change(inverse(axes) * spin, 1 / body.inverse_inertia, 0.5F * h);
}

struct IntegrateLayout {
  BodyPass pass;
  MutStorage<SplitSums> sums;  ///< They hold what new points of contacts have changed in the warm start.
};

inline void integrate_velocity(IntegrateLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.pass.bodies.size()) return;
  SolverBody& solver_body = res.pass.solver_bodies[i];
  const Substep substep = substep_of(*res.pass.step, solver_body.inverse_mass.refinement(), *res.pass.substep);
  if (!substep.exists) return;
  const Body& body = res.pass.bodies[i];
  SolverPose& pose = res.pass.poses[i];
  const f32 h = substep.seconds;
  SubstepMemory& memory = res.pass.memories[i];
  Velocity warm_start = solver_body.velocity - solver_body.without_contacts;
  const f32 warm_start_speed = surface_speed(warm_start.linear, warm_start.angular, pose.size);
  // After an impact the contacts take their warm start back, all but its rounding. No contact knows of that, so it
  // would be added again in each substep.
  const bool is_rounding = *res.pass.substep > 0 && warm_start_speed < 1e-6F * memory.warm_start_speed;
  memory.warm_start_speed = warm_start_speed;
  if (is_rounding) warm_start = {};
  // In the first substep, the warm start is in the velocity already.
  Velocity next = *res.pass.substep == 0 || is_rounding ? solver_body.without_contacts : solver_body.velocity;
  if (*res.pass.substep == 0 && warm_start != Velocity()) pose.flags |= SolverPose::supported;
  warm_start = pose.has(SolverPose::direct) ? Velocity() : warm_start + take_change(res.sums[i]);

  if (pose.has(SolverPose::gyroscopic)) {
    memory.spin_lead = half_gyroscopic_change(body, pose.rotation, next.angular, h);
    next.angular += vec3f(memory.spin_lead);
  }
  const bool was_in_flight =
      *res.pass.substep == 0 && body.substep > 0 && (pose.flags & (SolverPose::supported | SolverPose::jointed)) == 0;
  const f32 last_h = was_in_flight ? substep_of(*res.pass.step, max(body.refinement, 1U), 0).seconds : h;
  next.linear += 0.5F * (h + last_h) * vec3f(pose.acceleration);
  if (body.torque != vec3f()) next.angular += h * body.spin_from(body.torque);
  if (body.linear_damping > 0) next.linear *= exp(-h * body.linear_damping);
  if (body.angular_damping > 0) next.angular *= exp(-h * body.angular_damping);
  solver_body.without_contacts = next;
  solver_body.velocity = next + warm_start;
}

/// Returns the change of spin which the impulses behind `change` make at a new rotation.
inline vec3f spin_change_at(const Body& body, const InverseMass& before, const InverseMass& now, vec3f change) {
  if (!all(greater_than(body.inverse_inertia, vec3f()))) return change;
  const f32 scale = 1 / (body.inverse_inertia.x + body.inverse_inertia.y + body.inverse_inertia.z);
  const vec3f x = scale * before.times_inverse_inertia({1, 0, 0});
  const vec3f y = scale * before.times_inverse_inertia({0, 1, 0});
  const vec3f z = scale * before.times_inverse_inertia({0, 0, 1});
  // The principal moments give the determinant, which for a slender body the columns would lose to rounding.
  const vec3f moments = scale * body.inverse_inertia;
  const vec3f impulse = adjugate_times(mat3x3f(x, y, z), change);
  return now.times_inverse_inertia(scale * inverse_or_zero(moments.x * moments.y * moments.z) * impulse);
}

/// Gives a body the inertia tensor of its new rotation. With the old one, the relaxing pass would be no projection, and
/// could add energy. What the contacts have added to its spin is converted too, where that is the next warm start.
inline void renew_inertia(const Body& body, const SolverPose& pose, SolverBody& solver_body) {
  const InverseMass now = inverse_mass_of(body, pose.rotation, solver_body.inverse_mass.state);
  const vec3f added = solver_body.velocity.angular - solver_body.without_contacts.angular;
  if (!pose.has(SolverPose::direct))
    solver_body.without_contacts.angular += added - spin_change_at(body, solver_body.inverse_mass, now, added);
  solver_body.inverse_mass = now;
}

inline void integrate_position(BodyPass res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.solver_bodies.size()) return;
  SolverBody& solver_body = res.solver_bodies[i];
  const Substep substep = substep_of(*res.step, solver_body.inverse_mass.refinement(), *res.substep);
  if (!substep.exists) return;
  SolverPose& pose = res.poses[i];
  const Velocity velocity = solver_body.velocity;
  const f32 h = substep.seconds;
  // What is left of impulses that have come and gone is far below a thousandth of the free change of velocity.
  const vec3f fall = h * vec3f(pose.acceleration);
  const bool is_supported = distance(velocity.linear, solver_body.without_contacts.linear) > 1e-3F * length(fall);
  u32 flags = (pose.flags & ~u32{SolverPose::supported}) | (is_supported ? SolverPose::supported : 0U);
  // The mean velocity so far is that of half the time, so it has missed half of a steady change.
  const Velocity mean = inverse_or_zero(substep.begin * res.step->seconds) * solver_body.displacement;
  const Velocity change = *res.substep == 0 ? velocity - solver_body.without_contacts : 2 * (velocity - mean);
  if (surface_speed(change.linear, change.angular, pose.swing_radius) * res.step->seconds >
      tracking_travel * pose.leeway() * pose.size) {
    solver_body.inverse_mass.state |= InverseMass::struck_bit;
    if (is_turning(res.bodies[i], velocity.angular, res.step->seconds / pose.leeway())) flags |= SolverPose::turning;
  }
  pose.flags = flags & ~u32{SolverPose::has_bounced};
  vec3f spin = velocity.angular;
  if (pose.has(SolverPose::gyroscopic)) {
    // An impact has reflected the spin with its lead in it.
    if ((flags & SolverPose::has_bounced) == 0) spin -= vec3f(res.memories[i].spin_lead);
    spin += half_gyroscopic_change(res.bodies[i], pose.rotation, spin, h);
  }
  solver_body.displacement = solver_body.displacement + h * Velocity{velocity.linear, spin};
  if (spin != vec3f()) pose.rotation = turned_by(pose.rotation, h * spin);
  if (pose.has(SolverPose::gyroscopic)) {
    spin += half_gyroscopic_change(res.bodies[i], pose.rotation, spin, h);
    solver_body.velocity.angular = spin;
    solver_body.without_contacts.angular += spin - velocity.angular;
  }
  if (pose.has(SolverPose::turning)) renew_inertia(res.bodies[i], pose, solver_body);
}

struct SplitChangeLayout {
  MutStorage<SplitSums> sums;
  MutStorage<SolverBody> solver_bodies;
};

/// Gives each body the change of velocity that a split batch of joints or impacts has added up for it.
inline void apply_split_change(SplitChangeLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.solver_bodies.size() || res.sums[i].is_used.load() == 0) return;
  const Velocity change = take_change(res.sums[i]);
  res.solver_bodies[i].velocity = res.solver_bodies[i].velocity + change;
  res.solver_bodies[i].without_contacts = res.solver_bodies[i].without_contacts + change;
}

inline constexpr Compute<load_body, 64> load_bodies;
inline constexpr Compute<integrate_velocity, 64> integrate_velocities;
inline constexpr Compute<integrate_position, 64> integrate_positions;
inline constexpr Compute<apply_split_change, 64> apply_split_changes;

}  // namespace weft::rigid
