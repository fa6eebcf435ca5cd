// A gear, a rack or a pulley in the direct solver. It is one rigid limit of joint_groups.hpp, on the row that
// solver/coupling_row.hpp defines. Its ratio multiplies the masses that it moves and the loads that it bears, so it is
// as stiff as single precision allows.
#pragma once

#include "rigid/direct/island_pass.hpp"
#include "rigid/solver/coupling_row.hpp"

namespace weft::rigid {

/// Writes a coupling's row into its group, which is then in use if the joint is intact. Returns J V.
inline f32 write_coupling_row(const DirectLayout& res, const IslandView& view, const DirectLink& link,
                              const CouplingRow& row) {
  const Joint& joint = res.joints[link.joint()];
  const vec4u bodies = joint.bodies();
  RowGroup& group = view.group(link.first_group);
  f32 rate = 0;
  f32 mobility = 0;
  WEFT_UNROLL for (u32 k = 0; k < 4; ++k) {
    if (link.nodes[k] != none) {
      const DirectNode& node = view.node(link.nodes[k]);
      const Vector6 part = node.whitening.of_impulse(row.parts[k].linear, row.parts[k].angular);
      group.parts[k] = part;
      mobility += inner(part, part);
      rate += inner(row.parts[k], node.start);
    } else if (bodies[k] != none) {
      rate += inner(row.parts[k], res.solver_bodies[bodies[k]].velocity);
    }
  }
  const LimitState state = limit_state(limit_of(joint), row.error, 1);
  group.size = joint.condition == Joint::intact && mobility > 1e-30F ? 1 : 0;
  group.stiffness = max_direct_stiffness * inverse_or_zero(mobility);
  group.trial = {};
  group.applied = {};
  group.lower = state.least_impulse;
  group.upper = state.greatest_impulse;
  group.nodes = link.nodes;
  return rate;
}

/// Returns the velocity that one of a coupling's bodies is likely to have in the substep.
inline Velocity likely_velocity(const IslandView& view, const DirectLink& link, vec4u bodies, u32 body,
                                const JointEnd& end) {
  u32 index = none;
  WEFT_UNROLL for (u32 k = 0; k < 4; ++k) index = bodies[k] == body ? link.nodes[k] : index;
  if (index == none) return end.solver_body.velocity;
  return view.node(index).start + Velocity{{}, view.node(index).spin_lead};
}

inline void write_coupling(const DirectLayout& res, const IslandView& view, const DirectLink& link,
                           const Substep& substep) {
  const Joint& joint = res.joints[link.joint()];
  const bool relaxes = res.pass->relaxes;
  const f32 fraction = relaxes ? substep.end : substep.begin;
  const f32 h = substep.seconds;
  f32 curvature = 0;
  const auto add_curvature = [&](const CouplingSide& side, const JointEnd& first, const JointEnd& second,
                                 const JointCoordinate& now) {
    if (relaxes) return;
    const Velocity a = likely_velocity(view, link, joint.bodies(), side.first, first);
    const Velocity b = likely_velocity(view, link, joint.bodies(), side.second, second);
    const f32 linear = now.value + h * jacobian_times(now.row, a, b);
    const JointFrames next = frames_after(first.frame_at(fraction), second.frame_at(fraction),
                                          center_offset_at(first, second, fraction), a, b, h);
    curvature += side.weight * (next.measure(side.axes, linear).value - linear) / h;
  };
  const CouplingRow row = coupling_row_at(joint, res.solver_bodies, res.poses, fraction, add_curvature);
  const f32 rate = write_coupling_row(res, view, link, row);

  const bool is_slack = joint.kind == Joint::pulley && row.error < 0;
  const f32 most = error_scale(joint) * greatest_corrected_error(joint.kind == Joint::gear, row.size);
  const f32 correction = is_slack ? row.error / h : bias_rate_of(*res.step, view) * clamp(row.error, -most, most);
  const f32 applied = relaxes ? joint.coupling.impulse : 0;
  RowGroup& group = view.group(link.first_group);
  group.trial = vec3f(applied - group.stiffness * (relaxes ? rate : rate + correction + curvature), 0, 0);
  group.applied = vec3f(applied, 0, 0);
  if (relaxes && is_slack && applied == 0) group.size = 0;
}

/// In an impact, gears and racks keep the rates of their rows, and so does a rope that is taut.
inline void write_coupling_in_impact(const DirectLayout& res, const IslandView& view, const DirectLink& link,
                                     const Substep& substep) {
  const Joint& joint = res.joints[link.joint()];
  write_coupling_row(res, view, link, coupling_row_at(joint, res.solver_bodies, res.poses, substep.begin));
  if (joint.kind == Joint::pulley && joint.coupling.impulse == 0) view.group(link.first_group).size = 0;
}

inline void store_coupling(const DirectLayout& res, const IslandView& view, const DirectLink& link,
                           const Substep& substep) {
  Joint& joint = res.joints[link.joint()];
  if (joint.condition != Joint::intact) return;
  joint.coupling.impulse = view.group(link.first_group).impulse().x;
  if (res.pass->relaxes)
    record_coupling_load(joint, coupling_row_at(joint, res.solver_bodies, res.poses, substep.end), substep.seconds);
}

}  // namespace weft::rigid
