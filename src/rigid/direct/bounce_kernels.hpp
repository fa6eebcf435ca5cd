// The impacts of the direct solver's islands, which solver/impact.hpp describes. They are taken in the order of their
// times, and each is a projection of the whole island, with its joints and with the contacts that carry it. So a ball
// bounces off a box as off the floor under it. A bouncy contact that merely touches is left out, and strikes in its own
// turn, so an impact runs along a row of balls as in Newton's cradle.
#pragma once

#include "rigid/direct/contact_groups.hpp"
#include "rigid/direct/coupling_group.hpp"
#include "rigid/direct/joint_groups.hpp"
#include "rigid/direct/newton.hpp"
#include "rigid/solver/impact.hpp"

namespace weft::rigid {

struct IslandImpact {
  f32 time = 0;
  f32 restitution = 0;
  f32 lead = 0;       ///< Points that arrive up to this much later take part too.
  bool rubs = false;  ///< The reflection is done, and its friction is next.
};

/// An impact is nearly rigid, or it would lose some of its rebound.
inline f32 impact_stiffness(const GroupWriter& writer, bool turns) { return 300 * writer.stiffness(turns); }

class ContactInFlight {
 public:
  ContactInFlight(const DirectLayout& res, u32 index, const Substep& substep)
      : contact_(res.contacts[index]),
        points_(res.points[index]),
        a_(res.solver_bodies[contact_.body_a], res.poses[contact_.body_a], substep),
        b_(res.solver_bodies[contact_.body_b], res.poses[contact_.body_b], substep) {
    const SolverPose& pose_a = res.poses[contact_.body_a];
    const SolverPose& pose_b = res.poses[contact_.body_b];
    const f32 load = load_of(contact_, points_);
    const f32 fall = substep.seconds * max(length(vec3f(pose_a.acceleration)), length(vec3f(pose_b.acceleration)));
    threshold_ = bounce_threshold(*res.step, contact_.normal, pose_a, pose_b, min(load, 4 * fall), substep.seconds);
    window_ = impact_window * min(pose_a.size, pose_b.size);
    carries_ = load > 0.1F * fall && load > 0;
  }

  f32 restitution() const { return contact_.restitution; }

  f32 first_arrival(f32 now) const {
    f32 time = large_float;
    for (u32 k = 0; k < contact_.point_count && restitution() > 0; ++k)
      time = min(time, approach(k).arrival(now, threshold_));
    return time;
  }

  void write(const IslandView& view, const DirectLink& link, IslandImpact impact) const {
    const GroupWriter writer(view, link, a_.velocity, b_.velocity);
    const bool strikes = restitution() == impact.restitution && first_arrival(impact.time) <= impact.time + impact.lead;
    // The friction goes first, as its bounds come from the reflection's groups.
    for (u32 i = link.group_count; i-- > 0;) {
      const u32 k = i % 4;
      GroupRequest request;
      if (i >= rolling_group || k >= contact_.point_count) {
        request.size = 0;
      } else if (i >= first_friction_group && impact.rubs) {
        request = friction_request(contact_, points_[k], writer.stiffness(false));
        request.impulse = {};
        request.upper = contact_.friction * (1 + impact.restitution) * view.group(link.first_group + k).impulse().x;
        if (request.upper == 0) request.size = 0;
      } else if (i < first_friction_group) {
        const Approach point = approach(k);
        const f32 speed = point.speed_at(impact.time);
        const bool touches =
            point.separation_at(impact.time) <= window_ + (strikes ? impact.lead * max(speed, 0.0F) : 0);
        const bool holds = strikes || restitution() == 0 || (carries_ && speed < threshold_);
        // A point that only holds keeps the speed at which it closes, which is the solver's to stop.
        request = {.rows = {row_of(contact_, points_[k].arm), JacobianRow(), JacobianRow()},
                   .size = touches && holds ? 1U : 0U,
                   .bias = {strikes && !impact.rubs ? 0 : max(speed, 0.0F), 0, 0},
                   .lower = 0,
                   .stiffness = impact_stiffness(writer, false)};
      }
      writer.write(i, request, {});
    }
  }

 private:
  Approach approach(u32 k) const { return {row_of(contact_, points_[k].arm), points_[k].gap, a_, b_}; }

  Contact contact_;
  ContactPoints points_;
  FreeMotion a_;
  FreeMotion b_;
  f32 threshold_ = 0;
  f32 window_ = 0;
  bool carries_ = false;
};

/// In an impact a joint keeps the rates of its locked axes, of the limits that it leans on, and of motors with no
/// greatest force. All its other forces are finite, and do nothing in an instant.
inline void write_joint_in_impact(const DirectLayout& res, const IslandView& view, const DirectLink& link,
                                  const Substep& substep) {
  const Joint& joint = res.joints[link.joint()];
  const JointEnd a = end_of(res.solver_bodies, res.poses, joint.a, joint.frame_a);
  const JointEnd b = end_of(res.solver_bodies, res.poses, joint.b, joint.frame_b);
  const JointFrames frames = frames_at(a, b, substep.begin);
  const GroupWriter writer(view, link, a.solver_body.velocity, b.solver_body.velocity);
  for (u32 i = 0; i < link.group_count; ++i) {
    GroupRequest request;
    if (i < 2) {
      request = {.size = 3, .stiffness = impact_stiffness(writer, i == 1)};
      WEFT_UNROLL for (u32 axis = 0; axis < 3; ++axis) request.rows[axis] =
          coordinate_of_group(joint, frames, i, axis).row;
    } else if (i >= first_limit_group) {
      const LimitOrDrive& limit = joint.constraints[i - first_limit_group];
      const JointCoordinate coordinate = frames.measure(limit.axes, limit.twist);
      const LimitState state = limit_state(limit, coordinate.value, 1);
      const bool holds = limit.has(LimitOrDrive::rigid) && limit.max_force == large_float &&
                         (state.is_two_sided || limit.impulse != 0);
      request = {.rows = {coordinate.row, JacobianRow(), JacobianRow()},
                 .size = holds ? 1U : 0U,
                 .lower = state.least_impulse,
                 .upper = state.greatest_impulse,
                 .stiffness = impact_stiffness(writer, limit.axes >= 8)};
    }
    request.bias = -vec3f(writer.rate(request.rows[0]), writer.rate(request.rows[1]), writer.rate(request.rows[2]));
    if (joint.condition != Joint::intact) request.size = 0;
    writer.write(i, request, {});
  }
}

/// Adds an impact's impulses to a contact's total, or breaks a joint that cannot bear them.
inline void note_impact(const DirectLayout& res, const IslandView& view, const DirectLink& link, f32 factor, f32 h) {
  const auto impulse_of = [&](u32 group) { return factor * length(view.group(link.first_group + group).impulse()); };
  if (res.has_couplings && link.is_coupling()) {
    Joint& joint = res.joints[link.joint()];
    if (is_too_great_for(joint, impulse_of(0) / h)) joint.condition = Joint::breaking;
  } else if (link.is_joint()) {
    Joint& joint = res.joints[link.joint()];
    if (impulse_of(0) > h * joint.breaking_force || impulse_of(1) > h * joint.breaking_torque)
      joint.condition = Joint::breaking;
  } else {
    for (u32 k = 0; k < 4; ++k) res.points[link.contact][k].total_impulse += impulse_of(k);
  }
}

/// Returns the island's first impact from `now` on. Of contacts that arrive together, the bounciest go first.
template <u32 Lanes>
IslandImpact next_impact(const DirectLayout& res, const IslandView& view, const Team<Lanes>& team,
                         const Substep& substep, f32 now) {
  f32 time = large_float;
  f32 restitution = 0;
  team.share(0, view.island.link_count, [&](u32 i) {
    find_contact(res, view.link(i));
    if (view.link(i).is_joint() || res.contacts[view.link(i).contact].restitution == 0) return;
    const ContactInFlight contact(res, view.link(i).contact, substep);
    const f32 arrival = contact.first_arrival(now);
    if (arrival < time || (arrival == time && contact.restitution() > restitution)) restitution = contact.restitution();
    time = min(time, arrival);
  });
  const f32 first = -team.greatest(-time);
  if (first > impact_horizon * substep.seconds) return {large_float};
  const f32 start = min(first, substep.seconds);
  return {start, team.greatest(time == first ? restitution : 0), first - start + 0.01F * substep.seconds};
}

/// Returns whether friction may follow.
template <u32 Lanes>
bool project_island(const DirectLayout& res, const IslandView& view, const Team<Lanes>& team, const Substep& substep,
                    IslandImpact impact) {
  team.for_each(0, view.island.node_count, [&](u32 i) {
    DirectNode& node = view.node(i);
    const SolverPose& pose = res.poses[node.body];
    node.whitening = whitening_of(res.bodies[node.body], pose.rotation);
    node.start = FreeMotion(res.solver_bodies[node.body], pose, substep).velocity_at(impact.time);
    node.change = {};
    node.push = {};
  });
  team.for_each(0, view.island.link_count, [&](u32 i) {
    if (res.has_couplings && view.link(i).is_coupling()) {
      write_coupling_in_impact(res, view, view.link(i), substep);
    } else if (view.link(i).is_joint()) {
      write_joint_in_impact(res, view, view.link(i), substep);
    } else {
      ContactInFlight(res, view.link(i).contact, substep).write(view, view.link(i), impact);
    }
  });
  minimise(view, team);
  const f32 factor = impact.rubs ? 1 : 1 + impact.restitution;
  bool has_friction = false;
  team.share(0, view.island.link_count, [&](u32 i) {
    const DirectLink& link = view.link(i);
    note_impact(res, view, link, factor, substep.seconds);
    has_friction = has_friction || (!link.is_joint() && res.contacts[link.contact].friction > 0);
  });
  team.for_each(0, view.island.node_count, [&](u32 i) {
    const DirectNode& node = view.node(i);
    apply_impact(res.bodies[node.body], res.solver_bodies[node.body], res.poses[node.body],
                 factor * node.whitening.to_velocity(node.change), impact.time);
  });
  return team.any(has_friction);
}

template <u32 Lanes>
void bounce_island(DirectLayout res, Invocation ctx, Workgroup<TeamMemory<Lanes>> memory) {
  // After the first few, all the impacts that are left in the substep are taken together. Any beyond the last are
  // inelastic.
  constexpr u32 ordered_impacts = 8;
  constexpr u32 max_impacts = 64;
  if (ctx.workgroup_id.x >= res.counts[0].direct_islands) return;
  const IslandView view{res.buffers, res.islands[ctx.workgroup_id.x]};
  const Substep substep = substep_of(*res.step, view.island.refinement, res.pass->substep);
  if (view.island.levels == 0 || !substep.exists) return;
  const Team<Lanes> team{memory, ctx.local_index};
  IslandImpact impact;
  for (u32 round = 0; round < 2 * min(view.island.link_count + ordered_impacts, max_impacts); ++round) {
    impact.rubs = true;
    if (round % 2 == 0) impact = next_impact(res, view, team, substep, impact.time);
    if (impact.time == large_float) break;
    if (round >= 2 * ordered_impacts) impact.lead = max(impact.lead, substep.seconds - impact.time);
    if (!project_island(res, view, team, substep, impact)) round |= 1;
  }
}

inline constexpr Compute<bounce_island<gpu_team>, gpu_team> bounce_islands;
inline constexpr Compute<bounce_island<1>, 1> bounce_islands_serially;

}  // namespace weft::rigid
