// Writes the solver's results back to the bodies, and keeps the time for which each has been still.
#pragma once

#include "rigid/sleep.hpp"
#include "rigid/solver/solver_body.hpp"

namespace weft::rigid {

struct StoreLayout {
  Uniform<StepParams> step;
  Storage<Counts> counts;
  Storage<SolverBody> solver_bodies;
  Storage<SolverPose> poses;
  Storage<Clamp> clamps;
  MutStorage<GraphNode> graph_nodes;
  MutStorage<Body> bodies;
};

/// Returns whether a body has moved too much in this step to count as still. `body` is as the step found it.
inline bool has_moved(const Body& body, const SolverBody& solver_body, const SolverPose& pose, f32 seconds) {
  const Velocity velocity = solver_body.velocity;
  const f32 speed = surface_speed(velocity.linear, velocity.angular, body.reach);
  const f32 change =
      surface_speed(velocity.linear - body.velocity, velocity.angular - body.angular_velocity, body.reach);
  // A body that is being pushed out of another moves although its velocity is zero, so its displacement counts too.
  const f32 travel = surface_speed(solver_body.displacement.linear, solver_body.displacement.angular, body.reach);
  const f32 threshold = pose.has(SolverPose::supported) ? resting_speed(body.reach) : floating_speed(body.reach);
  // However slowly its weight moves a body, it goes on doing so. The batches count only contacts as support, so this
  // covers what hangs on joints there, and what falls in weak gravity.
  const bool is_pulled =
      vec3f(pose.acceleration) != vec3f() && (pose.has(SolverPose::jointed) || body.force == vec3f());
  return max(speed, travel / seconds) > threshold ||
         ((pose.has(SolverPose::supported) || is_pulled) &&
          moves_steadily(min(speed, travel / seconds), change, body.reach, pose.island_bodies));
}

inline void store_body(StoreLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.bodies.size() || res.counts[0].is_running == 0 || res.bodies[i].motion == Motion::absent) return;
  Body& body = res.bodies[i];
  const GraphNode& node = res.graph_nodes[i];
  const SolverBody solver_body = res.solver_bodies[i];
  const SolverPose pose = res.poses[i];
  const bool is_moving = has_moved(body, solver_body, pose, res.step->seconds) || body.is_asleep || !body.can_sleep ||
                         res.step->wakes_all || node.has(GraphNode::disturbed);
  if (solver_body.is_simulated() || body.motion == Motion::kinematic) {
    const Clamp clamp = node.has(GraphNode::clamped) ? res.clamps[i] : Clamp();
    const f32 fraction = clamp.fraction * (1 - node.held_back.value());
    const vec3f turn = fraction * solver_body.displacement.angular;
    Quat rotation = fraction < 1 ? body.rotation : pose.rotation;
    if ((fraction < 1 || body.motion == Motion::kinematic) && turn != vec3f()) rotation = turned_by(rotation, turn);
    body.position += fraction * solver_body.displacement.linear + vec3f(clamp.carry) +
                     (body.rotation * body.local_center - rotation * body.local_center);
    body.rotation = rotation;
  }
  if (solver_body.is_simulated()) {
    body.refinement = solver_body.inverse_mass.refinement();
    body.substep = substep_of(*res.step, body.refinement, 0).seconds;
    body.is_solved_directly = pose.has(SolverPose::direct);
  }
  body.velocity = solver_body.velocity.linear;
  body.angular_velocity = solver_body.velocity.angular;
  body.force = {};
  body.torque = {};
  // The cap of 1000 s keeps the sum small enough that a step's length still registers in it.
  body.still_time = solver_body.is_simulated() && is_moving ? 0 : min(body.still_time + res.step->seconds, 1e3F);
  body.is_asleep = body.motion == Motion::dynamic && !solver_body.is_simulated();
}

inline constexpr Compute<store_body, 64> store_bodies;

}  // namespace weft::rigid
