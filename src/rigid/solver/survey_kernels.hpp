// Fills in the `IslandSurvey` of each island that is awake: first from its bodies, then from its contacts and joints.
#pragma once

#include "rigid/collision/narrow_phase.hpp"
#include "rigid/direct/direct_data.hpp"
#include "rigid/sleep.hpp"
#include "rigid/solver/coupling_row.hpp"
#include "rigid/solver/island_survey.hpp"

namespace weft::rigid {

struct BodySurveyLayout {
  Uniform<StepParams> step;
  Storage<Body> bodies;
  IslandSurveys surveys;
};

inline void survey_body(BodySurveyLayout res, Invocation ctx) {
  // In one substep a body falls by no more than this share of its reach, and a jointed one turns by no more than this
  // angle.
  constexpr f32 max_fall = 0.0024F;
  constexpr f32 max_turn = 0.2F;
  const u32 i = ctx.global_id.x;
  if (i >= res.bodies.size() || !res.surveys.is_awake(i)) return;
  const Body& body = res.bodies[i];
  IslandSurvey& island = res.surveys.of(i);
  const f32 inverse_mass = typical_inverse_mass(body);
  const f32 acceleration = length(free_acceleration(body, res.step->gravity));
  const bool is_jointed = res.surveys.islands.graph_nodes[i].has(GraphNode::jointed);
  if (island.is_small()) island.bodies.fetch_add(1);
  if (is_jointed) island.add(IslandSurvey::jointed);
  if (body.is_solved_directly) island.add(IslandSurvey::was_direct);
  if (body.substep == 0) island.add(IslandSurvey::has_newcomer);
  if (body.refinement > island.last_refinement.load()) island.last_refinement.fetch_max(body.refinement);
  res.surveys.surveys[i].own_fragility = inverse_mass / body.inner_radius;
  island.mass.raise(inverse_or_zero(inverse_mass));
  island.inverse_mass.raise(inverse_mass);
  island.inverse_size.raise(1 / body.inner_radius);
  const f32 whirl = is_jointed ? length(cross(body.velocity, body.angular_velocity)) / 8 : 0;
  island.weight.raise(max(acceleration, whirl) * inverse_or_zero(inverse_mass) + length(body.torque) / body.reach);
  const f32 speed = surface_speed(body.velocity, body.angular_velocity, body.reach);
  if (speed > resting_speed(body.reach)) island.add(IslandSurvey::moves);
  // The second term lets a kinematic body push an overlap apart where nothing moves or weighs anything.
  island.speed.raise(speed + resting_speed(body.reach));
  island.fragility.raise(inverse_mass / body.inner_radius);
  island.rate.raise(
      max(sqrt(acceleration / (max_fall * body.reach)), is_jointed ? length(body.angular_velocity) / max_turn : 0));
}

struct ContactSurveyLayout {
  Uniform<StepParams> step;
  Storage<GraphEdge> edges;
  Storage<Manifold> manifolds;
  Storage<Proxy> proxies;
  Storage<Body> bodies;
  IslandSurveys surveys;
};

/// Returns the force that a contact has been carrying. An impact raises either the step's mean or the last substep's
/// impulse, but a load raises both.
inline f32 steady_force(const Manifold& manifold, f32 last_substep, f32 last_seconds) {
  f32 impulse = 0;
  for (u32 k = 0; k < manifold.point_count; ++k) impulse += manifold.points[k].impulse.w;
  return min(impulse * inverse_or_zero(last_substep), manifold.impulse * inverse_or_zero(last_seconds));
}

inline void survey_contact(ContactSurveyLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.edges.size()) return;
  const GraphEdge edge = res.edges[i];
  const u32 body = min(edge.a, edge.b);
  if (!res.surveys.is_awake(body)) return;
  IslandSurvey& island = res.surveys.of(body);
  const Manifold& manifold = res.manifolds[edge.manifold];
  if (max(edge.a, edge.b) == none) {
    const Body& other = res.bodies[res.proxies[edge.a == none ? manifold.key.a : manifold.key.b].body];
    if (other.motion == Motion::kinematic)
      island.speed.raise(surface_speed(other.velocity, other.angular_velocity, other.reach));
  }
  // A large heap of like bodies needs no refinement whatever its contacts carry, and is spared reading them.
  if (!island.is_small() && refinement_for_stress(32 * island.weight_stress(), res.step->soft_substep) < 1) return;
  const f32 force = steady_force(manifold, res.bodies[body].substep, res.step->last_seconds);
  const u32 other = max(edge.a, edge.b) == none ? body : max(edge.a, edge.b);
  island.stress.raise(force * max(res.surveys.surveys[body].own_fragility, res.surveys.surveys[other].own_fragility));
  if (!island.is_small()) return;

  island.add_link(contact_group_count(*res.step));
  if (force > 0) res.surveys.islands.graph_nodes[body].flags.fetch_or(GraphNode::loaded);
  if (force > 0) res.surveys.islands.graph_nodes[other].flags.fetch_or(GraphNode::loaded);
  const Body& a = res.bodies[res.proxies[manifold.key.a].body];
  const Body& b = res.bodies[res.proxies[manifold.key.b].body];
  const vec3f arm = manifold.points[0].arm_and_separation.xyz();
  const vec3f velocity = b.velocity + cross(b.angular_velocity, arm + vec3f(manifold.arm_offset)) - a.velocity -
                         cross(a.angular_velocity, arm);
  const f32 closing = -dot(velocity, vec3f(manifold.normal));
  const f32 resting = resting_speed(res.bodies[body].reach);
  const bool arrives = manifold.points[0].arm_and_separation.w < 2 * closing * res.step->seconds;
  island.force.raise(force);
  if (arrives) island.closing.raise(closing);
  if (arrives && body != other) island.impact_rate.raise(closing / max(a.inner_radius, b.inner_radius));
  // Bouncy balls cost little however they move, and on a billiard table they all need their impacts in order.
  const bool is_of_ball =
      res.proxies[manifold.key.a].geometry.type == ShapeType::sphere && res.proxies[manifold.key.a].has(Proxy::bouncy);
  const bool is_busy = !is_of_ball && (length(velocity) > 3 * resting || manifold.travel > tracking_travel);
  if ((arrives || force > 0) && is_busy) island.busy_contacts.fetch_add(1);
  if ((manifold.flags & Contact::bouncy) != 0 && closing > resting) island.add(IslandSurvey::bounces);
}

struct JointSurveyLayout {
  Storage<Joint> joints;
  Storage<Body> bodies;
  IslandSurveys surveys;
};

/// Notes a joint's force on one body, and returns the square of the angular frequency at which that swings the body.
inline f32 survey_joint_end(const JointSurveyLayout& res, IslandSurvey& island, u32 end, f32 force, vec3f lever_arm) {
  if (!res.surveys.is_awake(end)) return 0;
  const vec3f inverse_inertia = res.bodies[end].inverse_inertia;
  const f32 middle =
      max(min(inverse_inertia.x, inverse_inertia.y), min(max(inverse_inertia.x, inverse_inertia.y), inverse_inertia.z));
  if (force > 0) res.surveys.islands.graph_nodes[end].flags.fetch_or(GraphNode::loaded);
  // A joint is about seven times as stiff as a contact.
  island.stress.raise(force * res.surveys.surveys[end].own_fragility / 7);
  const f32 tension = 2 * force * length(lever_arm) * middle;
  island.tension.raise(tension);
  return tension;
}

/// Returns how many times heavier one end of a coupling seems than the other, or 0 if only one can move.
inline f32 coupled_mass_ratio(const Joint& joint, const Body& a, const Body& b) {
  const auto inverse_moment = [](const Body& body, Quat frame) {
    const vec3f axis = body.rotation * (frame * vec3f(1, 0, 0));
    return dot(axis, body.spin_from(axis));
  };
  const f32 first = joint.kind == Joint::pulley ? a.inverse_mass : inverse_moment(a, joint.frame_a.rotation);
  const f32 second = joint.coupling.ratio * joint.coupling.ratio *
                     (joint.kind != Joint::gear ? b.inverse_mass : inverse_moment(b, joint.frame_b.rotation));
  return min(max(first, second) * inverse_or_zero(min(first, second)), 1e12F);
}

/// A torque counts as a force at the body's rim. The direct solver does not steady a pulley's rope as it does other
/// joints, so the substeps must follow a body that the rope swings, about the anchor or across the rope.
inline void survey_coupling(const JointSurveyLayout& res, IslandSurvey& island, const Joint& joint) {
  // In the batches, a light gear that is held lets a heavy one ring with an angular frequency of about 1 / (h √ratio).
  // They are refined until it is this, which was tuned on a motor that lifts an arm through 10:1 and 100:1, and on
  // hoists of 5 to 40 t.
  constexpr f32 least_ringing = 350;
  island.add(IslandSurvey::coupled);
  const Body& a = res.bodies[joint.a];
  const Body& b = res.bodies[joint.b];
  // A rack or a rope may carry the heaviest body through other joints.
  const f32 carried =
      joint.kind == Joint::gear ? 0 : min(island.mass.value() * max(a.inverse_mass, b.inverse_mass), 1e12F);
  island.tension.raise(least_ringing * least_ringing * max(coupled_mass_ratio(joint, a, b), carried));
  const f32 load = length(vec3f(joint.kind == Joint::gear ? joint.torque : joint.force)) / abs(joint.coupling.ratio);
  for (u32 index = 0; index < 2; ++index) {
    const CouplingSide side = side_of(joint, index);
    const bool is_rope = joint.kind == Joint::pulley;
    const f32 span =
        is_rope ? length(frames_between(side.first_frame, side.second_frame, body_or_world(res.bodies, side.first),
                                        body_or_world(res.bodies, side.second))
                             .offset)
                : 0;
    const auto add_end = [&](u32 end, vec3f lever_arm) {
      if (!res.surveys.is_awake(end)) return;
      const Body& body = res.bodies[end];
      const f32 force = abs(side.weight) * load / (side.turns() ? body.reach : 1);
      island.force.raise(force);
      const f32 tension = survey_joint_end(res, island, end, force, is_rope ? lever_arm : vec3f());
      if (is_rope) island.rate.raise(sqrt(tension + 2 * force * body.inverse_mass / max(span, body.inner_radius)));
    };
    add_end(side.first, side.first_frame.position);
    add_end(side.second, side.second_frame.position);
  }
}

inline void survey_joint(JointSurveyLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.joints.size() || res.joints[i].condition != Joint::intact) return;
  const Joint& joint = res.joints[i];
  const u32 body = res.surveys.first_awake(joint.bodies());
  if (body == none) return;
  IslandSurvey& island = res.surveys.of(body);
  const f32 force = length(vec3f(joint.force));
  island.add_link(joint_group_count(joint));
  island.force.raise(force);
  if (joint.friction_force + joint.friction_torque > 0) island.add(IslandSurvey::has_joint_friction);
  const auto add_resistance = [&](f32 effort, bool turns) {
    if (effort < large_float) island.resistance.raise(turns ? effort / res.bodies[body].inner_radius : effort);
  };
  add_resistance(joint.breaking_force, false);
  add_resistance(joint.breaking_torque, true);
  add_resistance(joint.friction_force, false);
  add_resistance(joint.friction_torque, true);
  for (u32 r = 0; r < joint.constraint_count; ++r) {
    const LimitOrDrive& drive = joint.constraints[r];
    add_resistance(drive.max_force, drive.axes >= 8);
    if (drive.has(LimitOrDrive::rigid) && drive.max_force == large_float) continue;
    island.weight.raise(abs(drive.force) / (drive.axes < 8 ? 1 : res.bodies[body].reach));
  }
  if (joint.is_coupling()) return survey_coupling(res, island, joint);
  survey_joint_end(res, island, joint.a, force, joint.frame_a.position);
  survey_joint_end(res, island, joint.b, force, joint.frame_b.position);
}

inline constexpr Compute<survey_body, 64> survey_bodies;
inline constexpr Compute<survey_contact, 64> survey_contacts;
inline constexpr Compute<survey_joint, 64> survey_joints;

}  // namespace weft::rigid
