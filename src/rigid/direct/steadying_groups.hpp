// The geometric stiffness of a joint in the direct solver.
//
// A joint's force F turns with its lever arm r, which acts on the body as a spring of the stiffness |F| |r|. For a
// light link in a taut chain that spring is far too fast for any substep (Tournier, Nesme, Gilles and Faure, "Stable
// Constrained Dynamics", 2015). Treating it implicitly would cure that, but would also damp the chain's swing. So the
// steadying groups resist, with D = h² |F| |r|, only the difference between a body's spin and its recent mean. A rope
// or a rod of length L likewise gets D = h² |F| / L across itself.
//
// Part 0 is the spin of the first body, part 1 that of the second, and part 2 the motion across a rope or a rod.
#pragma once

#include "rigid/direct/island_pass.hpp"
#include "rigid/solver/joint_ends.hpp"

namespace weft::rigid {

constexpr vec3f steadied_motion(u32 part, const JointFrames& frames, Velocity a, Velocity b) {
  if (part < 2) return part == 0 ? a.angular : b.angular;
  return b.linear + cross(b.angular, frames.lever_arm_b) - a.linear - cross(a.angular, frames.lever_arm_a);
}

inline bool is_rope_or_rod(const Joint& joint) {
  bool has_length = false;
  for (u32 r = 0; r < joint.constraint_count; ++r)
    has_length = has_length || (joint.constraints[r].axes < 8 && !std::has_single_bit(joint.constraints[r].axes));
  return has_length;
}

/// The means act as flywheels whose inertia goes with the force. They are slowed as it rises, so that they gain no
/// energy.
inline void set_peak_force(Joint& joint, f32 force) {
  const f32 scale = force > joint.peak_force ? sqrt(joint.peak_force / force) : 1;
  for (vec3f& mean : joint.mean_motions) mean *= scale;
  joint.peak_force = force;
}

inline GroupRequest steadying_request(const Joint& joint, const JointFrames& frames, const GroupWriter& writer,
                                      u32 part, f32 h) {
  if (part == 2 && !is_rope_or_rod(joint)) return {};
  const vec3f lever_arm = part == 0   ? frames.lever_arm_a - frames.offset
                          : part == 1 ? frames.lever_arm_b
                                      : frames.offset;
  const f32 lever = part < 2 ? length(lever_arm) : 1 / max(length(lever_arm), writer.view.island.size);
  const vec3f along = normalize_or(lever_arm, {1, 0, 0});
  const vec3f u = perpendicular(along);
  const vec3f v = cross(along, u);
  const auto row_about = [&](vec3f axis) {
    return part == 0   ? JacobianRow{{}, -axis, {}}
           : part == 1 ? JacobianRow{{}, {}, axis}
                       : frames.translation_along(axis).row;
  };
  const f32 stiffness = h * h * joint.peak_force * lever;
  // As for a spring, the share that is implicit falls to nothing where the substep follows the vibration.
  const f32 mobility = max(writer.mobility(row_about(u)), writer.mobility(row_about(v)));
  const f32 share = clamp(4 * stiffness * mobility - 0.5F, 0.0F, 1.0F);
  return {.rows = {row_about(u), row_about(v), JacobianRow()},
          .size = share > 0 ? 2U : 0U,
          .bias = {-dot(u, joint.mean_motions[part]), -dot(v, joint.mean_motions[part]), 0},
          .stiffness = share * stiffness};
}

/// Writes a joint's steadying groups, and returns whether any is in use. In the first round that goes by the recent
/// forces. In a later one it does nothing unless the force has just leapt, as when a slack chain snaps taut.
inline bool steady_joint(const DirectLayout& res, const IslandView& view, const DirectLink& link,
                         const Substep& substep, bool is_first_round) {
  Joint& joint = res.joints[link.joint()];
  const bool relaxes = res.pass->relaxes;
  if (!is_first_round) {
    f32 impulse = length(view.group(link.first_group).impulse());
    for (u32 r = 0; r < joint.constraint_count; ++r) {
      if (joint.constraints[r].axes < 8)
        impulse += abs(view.group(link.first_group + first_limit_group + r).impulse().x);
    }
    if (relaxes || impulse <= 2 * substep.seconds * joint.peak_force) return false;
    set_peak_force(joint, impulse / substep.seconds);
  }
  const JointEnd a = end_of(res.solver_bodies, res.poses, joint.a, joint.frame_a);
  const JointEnd b = end_of(res.solver_bodies, res.poses, joint.b, joint.frame_b);
  const JointFrames frames = frames_at(a, b, relaxes ? substep.end : substep.begin);
  const GroupWriter writer(view, link, a.solver_body.velocity, b.solver_body.velocity);
  bool is_used = false;
  for (u32 part = 0; part < 3; ++part) {
    const vec3f motion = steadied_motion(part, frames, writer.a, writer.b);
    if (is_first_round && !relaxes) joint.mean_motions[part] = mix(joint.mean_motions[part], motion, 0.25F);
    const GroupRequest request = steadying_request(joint, frames, writer, part, substep.seconds);
    writer.write(first_steadying_group + part, request, {});
    RowGroup& group = view.group(link.first_group + first_steadying_group + part);
    if (relaxes) group.applied = group.trial;
    is_used = is_used || request.size != 0;
  }
  return is_used;
}

}  // namespace weft::rigid
