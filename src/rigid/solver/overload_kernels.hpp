// Finds the joint that gave way most in a step, and puts it and the worst contact into the step's report.
#pragma once

#include "rigid/solver/joint_ends.hpp"
#include "rigid/solver/overload.hpp"

namespace weft::rigid {

struct OverloadLayout {
  Storage<Counts> counts;
  Storage<SolverBody> solver_bodies;
  Storage<SolverPose> poses;
  MutStorage<Joint> joints;
  Storage<Contact> contacts;
  Storage<ContactPoints> points;
  MutStorage<Counters> counters;
  MutStorage<StepReport> report;
};

/// Returns the distance and the angle by which a joint is outside its locks and its rigid limits.
inline vec2f joint_error(const Joint& joint, const JointFrames& frames) {
  const vec3f locked_turn =
      frames.relative_rotation.xyz() * vec3f(joint.locks >> 3 & 1, joint.locks >> 4 & 1, joint.locks >> 5);
  vec2f error(distance(frames.offset, frames.free_part(frames.offset, joint.locks)),
              2 * fast::asin(min(length(locked_turn), 1.0F)));
  for (u32 r = 0; r < joint.constraint_count; ++r) {
    const LimitOrDrive& limit = joint.constraints[r];
    if (!limit.has(LimitOrDrive::rigid) || limit.has(LimitOrDrive::drives)) continue;
    const f32 value = frames.measure(limit.axes, limit.twist).value;
    const f32 excess = max(limit.lower - value, value - limit.upper);
    error = max(error, limit.axes < 8 ? vec2f(excess, 0) : vec2f(0, excess));
  }
  return error;
}

inline void check_joint(OverloadLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.joints.size() || res.counts[0].is_running == 0 || res.joints[i].is_coupling()) return;
  Joint& joint = res.joints[i];
  const JointEnd a = end_of(res.solver_bodies, res.poses, joint.a, joint.frame_a);
  const JointEnd b = end_of(res.solver_bodies, res.poses, joint.b, joint.frame_b);
  if (joint.condition != Joint::intact || (!a.solver_body.is_simulated() && !b.solver_body.is_simulated())) return;
  note_joint_error(joint.error, i, joint_error(joint, frames_at(a, b, 1)), min(a.pose.size, b.pose.size),
                   res.counters[0]);
}

inline void report_overload(OverloadLayout res, Invocation /*ctx*/) {
  res.report[0].fast_contacts = res.counters[0].fast_contacts.exchange(0);
  res.counters[0].clamped_bodies.store(0);
  const u32 joint_key = res.counters[0].worst_joint.exchange(0);
  if (joint_key != 0) {
    const Joint& joint = res.joints[overload_index(joint_key)];
    res.report[0].worst_joint = {joint.a,       joint.b,       overload_index(joint_key),
                                 joint.error.x, joint.error.y, joint.error.z};
  }
  const u32 contact_key = res.counters[0].worst_contact.exchange(0);
  if (contact_key == 0) return;
  const Contact& contact = res.contacts[overload_index(contact_key)];
  f32 overlap = 0;
  for (u32 k = 0; k < contact.point_count; ++k) overlap = max(overlap, -res.points[overload_index(contact_key)][k].gap);
  const f32 size = min(res.poses[contact.body_a].size, res.poses[contact.body_b].size);
  res.report[0].worst_contact = {contact.body_a, contact.body_b, none, overlap, 0, overlap_severity(-overlap, size)};
}

inline constexpr Compute<check_joint, 64> check_joints;
inline constexpr Compute<report_overload, 1> report_overloads;

}  // namespace weft::rigid
