// A joint in the direct solver. joint_kernels.hpp has the symbols.
//
// In the pass with bias, a locked axis or a limit is a plain stiff spring on where the substep will end: λ = −D (v + (β
// C + Q) / h). Q is the part of the coordinate's change that its Jacobian misses, as the bodies turn. With it, the two
// passes are those of RATTLE (Andersen, 1983), and a swinging chain keeps its energy.
#pragma once

#include "rigid/direct/steadying_groups.hpp"
#include "rigid/solver/servo.hpp"

namespace weft::rigid {

/// Returns a row of one of a joint's first four groups, or zeros for an axis that the group does not hold.
inline JointCoordinate coordinate_of_group(const Joint& joint, const JointFrames& frames, u32 group, u32 axis) {
  const bool turns = group % 2 == 1;
  const u32 index = turns ? axis + 3 : axis;
  if (((joint.locks >> index & 1) != 0) != (group < 2)) return {};
  if (turns && group >= 2) return frames.rotation_about(mat3x3f::identity()[axis], 0);
  return frames.lock(index, (joint.locks & 7) == 7);
}

/// Returns a row's direction in the world, which is a force's or a torque's.
constexpr vec3f direction_of(JacobianRow row, bool turns) { return turns ? row.angular_b : row.linear; }

/// Returns the impulse of one of a joint's first four groups, in the world.
inline vec3f impulse_of_group(const IslandView& view, const DirectLink& link, const Joint& joint,
                              const JointFrames& frames, u32 group) {
  const RowGroup& rows = view.group(link.first_group + group);
  const vec3f impulses = rows.impulse();
  vec3f sum;
  for (u32 i = 0; i < rows.size; ++i)
    sum += impulses[i] * direction_of(coordinate_of_group(joint, frames, group, i).row, group % 2 == 1);
  return sum;
}

class JointGroups {
 public:
  JointGroups(const DirectLayout& res, const IslandView& view, const DirectLink& link, const Substep& substep)
      : joint_(res.joints[link.joint()]),
        a_(end_of(res.solver_bodies, res.poses, joint_.a, joint_.frame_a)),
        b_(end_of(res.solver_bodies, res.poses, joint_.b, joint_.frame_b)),
        writer_(view, link, a_.solver_body.velocity, b_.solver_body.velocity),
        relaxes_(res.pass->relaxes),
        h_(substep.seconds),
        bias_rate_(bias_rate_of(*res.step, view)),
        scale_(res.pass->substep == 0 && !relaxes_ ? warm_start_scale(a_.pose, b_.pose) : 1) {
    const f32 fraction = relaxes_ ? substep.end : substep.begin;
    const Pose frame_a = a_.frame_at(fraction);
    const Pose frame_b = b_.frame_at(fraction);
    const vec3f offset = center_offset_at(a_, b_, fraction);
    frames_ = joint_frames(frame_a, frame_b, offset);
    const vec3f lead_a = link.nodes.x != none ? view.node(link.nodes.x).spin_lead : vec3f();
    const vec3f lead_b = link.nodes.y != none ? view.node(link.nodes.y).spin_lead : vec3f();
    next_a_ = {writer_.a.linear, writer_.a.angular + lead_a};
    next_b_ = {writer_.b.linear, writer_.b.angular + lead_b};
    next_ = frames_after(frame_a, frame_b, offset, next_a_, next_b_, h_);
  }

  void write(u32 group_count) {
    for (u32 i = 0; i < group_count; ++i) {
      vec3f last;
      GroupRequest request;
      if (i < first_steadying_group) request = axes_request(i, last);
      if (i >= first_limit_group) request = limit_request(i - first_limit_group, last);
      if (joint_.condition != Joint::intact) request.size = 0;
      writer_.write(i, request, relaxes_ ? last : vec3f());
    }
  }

 private:
  f32 bias_for(f32 error, bool turns) const {
    const f32 most = greatest_corrected_error(turns, min(a_.pose.size, b_.pose.size));
    return relaxes_ ? 0 : bias_rate_ * clamp(error, -most, most);
  }

  f32 curvature(JointCoordinate now, f32 next) const {
    return relaxes_ ? 0 : (next - now.value) / h_ - jacobian_times(now.row, next_a_, next_b_);
  }

  GroupRequest axes_request(u32 group, vec3f& last) const {
    const bool turns = group % 2 == 1;
    const u32 locks = joint_.locks >> (turns ? 3 : 0) & 7;
    const f32 friction = turns ? joint_.friction_torque : joint_.friction_force;
    if (group < 2 ? locks == 0 : locks == 7 || friction == 0) return {};
    const vec3f kept = group < 2 ? (turns ? joint_.angular_impulse : joint_.linear_impulse)
                                 : (turns ? vec3f(joint_.turning_impulse) : vec3f(joint_.sliding_impulse));
    GroupRequest request{
        .size = 3, .upper = group < 2 ? large_float : h_ * friction, .stiffness = writer_.stiffness(turns)};
    WEFT_UNROLL for (u32 i = 0; i < 3; ++i) {
      const JointCoordinate now = coordinate_of_group(joint_, frames_, group, i);
      request.rows[i] = now.row;
      last[i] = scale_ * dot(direction_of(now.row, turns), kept);
      if (group < 2)
        request.bias[i] =
            bias_for(now.value, turns) + curvature(now, coordinate_of_group(joint_, next_, group, i).value);
    }
    if (relaxes_ || group >= 2) request.impulse = last;
    return request;
  }

  /// Returns K for a row while the joint's locked axes stay still.
  f32 inverse_effective_mass(JacobianRow row) const {
    const BodyPair bodies{{}, {}, a_.solver_body.inverse_mass, b_.solver_body.inverse_mass};
    LockedAxes locks{};
    WEFT_UNROLL for (u32 i = 0; i < 6; ++i) {
      if ((joint_.locks >> i & 1) != 0) locks.rows[i] = frames_.lock(i, (joint_.locks & 7) == 7).row;
    }
    locks.factor(bodies);
    const JacobianRow held = locks.added_to(row, locks.reactions_to(bodies, row));
    return max(bodies.inverse_effective_mass(held, held), 1e-9F * bodies.inverse_effective_mass(row, row) + 1e-30F);
  }

  GroupRequest limit_request(u32 index, vec3f& last) const {
    LimitOrDrive& limit = joint_.constraints[index];
    if ((limit.axes & ~joint_.locks) == 0) return {};
    const JointCoordinate now = frames_.measure(limit.axes, limit.twist);
    limit.twist = kept_twist(limit, now.value);
    const LimitState state = limit_state(limit, now.value, h_);
    if (!relaxes_) limit.spring_error = state.error;
    last.x = scale_ * limit.impulse;
    const bool turns = limit.axes >= 8;
    GroupRequest request{.rows = {now.row, JacobianRow(), JacobianRow()},
                         .size = 1,
                         .impulse = relaxes_ ? last : vec3f(),
                         .lower = state.least_impulse,
                         .upper = state.greatest_impulse,
                         .stiffness = min(writer_.stiffness(turns), writer_.stiffness_limit(now.row))};
    const bool is_servo = limit.has(LimitOrDrive::servo);
    const f32 inverse_mass = is_servo || !limit.has(LimitOrDrive::rigid) ? inverse_effective_mass(now.row) : 0;
    if (!limit.has(LimitOrDrive::rigid)) {
      const SpringLaw law = spring_law(limit, inverse_mass, h_);
      const bool acts = state.is_two_sided || state.side * limit.spring_error < 0;
      request.stiffness = acts ? min(law.resistance, writer_.stiffness_limit(now.row)) : 0;
      request.impulse.x = law.impulse_at_rest * (acts && law.resistance > 0 ? request.stiffness / law.resistance : 0);
    } else if (limit.has(LimitOrDrive::drives)) {
      const f32 velocity = is_servo ? servo_velocity(limit, now.value, inverse_mass, h_) : limit.velocity;
      request.bias.x = -velocity;
      // Against an obstacle, the impulse of a motor with no greatest force would grow without end.
      const f32 speed = abs(velocity) + 32 * writer_.view.island.typical_speed / (turns ? writer_.view.island.size : 1);
      const bool is_driving = last.x * velocity > 0 && !relaxes_ && limit.max_force == large_float;
      request.impulse = is_driving ? limited(last, request.stiffness * speed) : last;
    } else {
      const bool is_open = !state.is_two_sided && state.side * state.error > 0;
      request.bias.x = (is_open ? state.error / h_ : bias_for(state.error, turns)) +
                       curvature(now, next_.measure(limit.axes, now.value).value);
      if (relaxes_ && is_open && last.x == 0) request.size = 0;
    }
    return request;
  }

  Joint& joint_;
  JointEnd a_;
  JointEnd b_;
  GroupWriter writer_;
  bool relaxes_;
  f32 h_;
  f32 bias_rate_;
  f32 scale_;
  JointFrames frames_;
  Velocity next_a_;  ///< These are the likely velocities in the substep, and the frames that they lead to.
  Velocity next_b_;
  JointFrames next_;
};

inline void store_joint(const DirectLayout& res, const IslandView& view, const DirectLink& link,
                        const Substep& substep) {
  Joint& joint = res.joints[link.joint()];
  if (joint.condition != Joint::intact) return;
  const JointFrames frames = frames_at(end_of(res.solver_bodies, res.poses, joint.a, joint.frame_a),
                                       end_of(res.solver_bodies, res.poses, joint.b, joint.frame_b),
                                       res.pass->relaxes ? substep.end : substep.begin);
  for (u32 group = 0; group < first_steadying_group; ++group) {
    const vec3f impulse = impulse_of_group(view, link, joint, frames, group);
    if (group == 0) joint.linear_impulse = impulse;
    if (group == 1) joint.angular_impulse = impulse;
    if (group == 2) joint.sliding_impulse = impulse;
    if (group == 3) joint.turning_impulse = impulse;
  }
  vec3f linear;
  vec3f angular;
  for (u32 r = 0; r < joint.constraint_count; ++r) {
    LimitOrDrive& limit = joint.constraints[r];
    limit.impulse = view.group(link.first_group + first_limit_group + r).impulse().x;
    limit.force = limit.impulse / substep.seconds;
    if (limit.impulse == 0) continue;
    const JacobianRow row = frames.measure(limit.axes, limit.twist).row;
    linear += limit.impulse * row.linear;
    if (limit.axes >= 8) angular += limit.impulse * row.angular_b;
  }
  if (!res.pass->relaxes) return;
  record_load(joint, linear, angular, substep.seconds);
  set_peak_force(joint, max(length(vec3f(joint.force)), 0.9F * joint.peak_force));
}

}  // namespace weft::rigid
