// What the batches and the direct solver share about joints: where the frames are, a spring's law, and the load.
#pragma once

#include "rigid/solver/joint.hpp"
#include "rigid/solver/joint_rows.hpp"

namespace weft::rigid {

inline constexpr f32 whole_turn = 2 * std::numbers::pi_v<f32>;

struct JointEnd {
  SolverBody solver_body;
  SolverPose pose;
  Pose frame;

  /// Returns the frame in the world's axes, from the centre of mass.
  Pose frame_at(f32 fraction) const { return Pose{{}, rotation_at(solver_body, pose, fraction)} * frame; }
};

template <class SolverBodies, class Poses>
JointEnd end_of(SolverBodies solver_bodies, Poses poses, u32 body, Pose frame) {
  if (body == none) return {{}, {.center = frame.position}, {{}, frame.rotation}};
  return {solver_bodies[body], poses[body], frame};
}

inline vec3f center_offset_at(const JointEnd& a, const JointEnd& b, f32 fraction) {
  return (vec3f(b.pose.center) - vec3f(a.pose.center)) +
         (b.solver_body.displacement_at(fraction).linear - a.solver_body.displacement_at(fraction).linear);
}

/// Returns the frames of a joint whose island has come to `fraction` of the step.
inline JointFrames frames_at(const JointEnd& a, const JointEnd& b, f32 fraction) {
  return joint_frames(a.frame_at(fraction), b.frame_at(fraction), center_offset_at(a, b, fraction));
}

/// Returns the frames after a time `h` at these velocities. The first three arguments are those of `joint_frames`.
inline JointFrames frames_after(Pose a, Pose b, vec3f center_offset, Velocity velocity_a, Velocity velocity_b, f32 h) {
  return joint_frames(Pose{{}, rotation_through(h * velocity_a.angular)} * a,
                      Pose{{}, rotation_through(h * velocity_b.angular)} * b,
                      center_offset + h * (velocity_b.linear - velocity_a.linear));
}

/// Returns the frames of a joint between steps. A default `Body` stands for the world.
inline JointFrames frames_between(Pose frame_a, Pose frame_b, const Body& a, const Body& b) {
  return joint_frames(Pose{{}, a.rotation} * frame_a, Pose{{}, b.rotation} * frame_b,
                      b.center_of_mass() - a.center_of_mass());
}

inline Body body_or_world(Storage<Body> bodies, u32 index) { return index == none ? Body() : bodies[index]; }

/// Where a coordinate is against the nearer end of a limit, or against a drive's target.
struct LimitState {
  f32 error = 0;
  f32 side = 0;  ///< It is the sign of the impulse with which that end pushes.
  f32 least_impulse = 0;
  f32 greatest_impulse = 0;
  bool is_two_sided = false;
};

constexpr LimitState limit_state(const LimitOrDrive& limit, f32 value, f32 h) {
  const bool is_two_sided = limit.lower == limit.upper;
  const f32 side = value < 0.5F * (limit.lower + limit.upper) ? 1 : -1;
  const f32 most = h * limit.max_force;
  return {value - (side > 0 ? limit.lower : limit.upper), side, is_two_sided || side < 0 ? -most : 0,
          is_two_sided || side > 0 ? most : 0, is_two_sided};
}

/// Returns the `twist` to keep. A motor does not count its whole turns, because a growing angle would only lose
/// precision.
constexpr f32 kept_twist(const LimitOrDrive& limit, f32 value) {
  return limit.has(LimitOrDrive::drives) && limit.stiffness == 0 ? 0 : value;
}

/// In a substep, a spring with its damper gives the impulse `impulse_at_rest` − `resistance` × the final rate.
struct SpringLaw {
  f32 impulse_at_rest = 0;
  f32 resistance = 0;
};

/// The resistance is h (d + θ h k), where θ is min((2 h ω)², 1) for a spring of angular frequency ω. So a spring that
/// the substep resolves is nearly explicit, and keeps its energy. From h ω = ½ on it is fully implicit, and stays
/// stable.
inline SpringLaw spring_law(const LimitOrDrive& spring, f32 inverse_effective_mass, f32 h) {
  const f32 scale = spring.has(LimitOrDrive::per_mass) ? 1 / inverse_effective_mass : 1;
  const f32 stiffness = scale * spring.stiffness;
  const f32 damping = scale * spring.damping;
  return {h * (damping * spring.velocity - stiffness * spring.spring_error),
          h * (damping + min(4 * h * h * stiffness * inverse_effective_mass, 1.0F) * h * stiffness)};
}

/// Sets a joint's force and torque at the end of a substep, and breaks it if they are too great. `linear` and `angular`
/// are the impulses of its limits and drives.
inline void record_load(Joint& joint, vec3f linear, vec3f angular, f32 h) {
  const vec3f force = (linear + joint.linear_impulse + vec3f(joint.sliding_impulse)) / h;
  const vec3f torque = (angular + joint.angular_impulse + vec3f(joint.turning_impulse)) / h;
  joint.force = force;
  joint.torque = torque;
  if (length(force) > joint.breaking_force || length(torque) > joint.breaking_torque) joint.condition = Joint::breaking;
}

}  // namespace weft::rigid
