// One pass of the direct solver over its islands, with bias or to relax. The island is solved in rounds, for as long as
// the result changes the bounds of friction or the steadying of the joints.
//
// Where links whip round, as a chain snaps taut, the rows of the pass with bias hold for only a part of the substep,
// and its impulses may add energy. So if the relaxing pass ends with more than the bodies would have had unconstrained,
// it drops those impulses, and finds them all again along the present rows. That is a projection, and can add none.
#pragma once

#include "rigid/direct/contact_groups.hpp"
#include "rigid/direct/coupling_group.hpp"
#include "rigid/direct/joint_groups.hpp"
#include "rigid/direct/newton.hpp"
#include "rigid/direct/steadying_groups.hpp"

namespace weft::rigid {

inline void load_node(const DirectLayout& res, const IslandView& view, u32 index, f32 h) {
  DirectNode& node = view.node(index);
  const Body& body = res.bodies[node.body];
  const SolverBody& solver_body = res.solver_bodies[node.body];
  const SolverPose& pose = res.poses[node.body];
  const Whitening whitening = whitening_of(body, pose.rotation);
  // In a smooth motion the two passes change a spin alike.
  const vec3f last_change = res.pass->substep > 0 ? node.whitening.to_velocity(node.change).angular : vec3f();
  node.spin_lead = length(last_change) < 0.25F * length(solver_body.velocity.angular) ? last_change : vec3f();
  node.whitening = whitening;
  node.change = {};
  node.push = {};
  node.start = solver_body.velocity;
  if (res.pass->relaxes) return;
  // Gravity and the forces are taken out of the velocity again, so that a body at rest starts at its solution.
  const Velocity free_change = h * Velocity{pose.acceleration, body.spin_from(body.torque)};
  node.start = solver_body.velocity - free_change;
  node.push = whitening.of_velocity(free_change);
}

/// Where the relaxing pass takes a whole push back, the errors of Newton's method in the two passes remain. They would
/// add up while an overlap is pushed apart, and set the bodies adrift. So such a body gets its free velocity exactly.
inline void store_node(const DirectLayout& res, const DirectNode& node) {
  SolverBody& body = res.solver_bodies[node.body];
  const Velocity solved = node.start + node.whitening.to_velocity(node.change);
  const f32 remainder = norm(node.whitening.of_velocity(solved - body.without_contacts));
  const bool is_taken_back = res.pass->relaxes && remainder < 3 * newton_tolerance * norm(node.change);
  body.velocity = is_taken_back ? body.without_contacts : solved;
}

/// Drops the impulses of the pass with bias if the island has gained energy by them, and returns whether it did. A
/// drive's work may set this off too, which costs only time. Bodies that turn by under 0.3° in a substep are not
/// suspected.
template <u32 Lanes>
bool drop_gainful_impulses(const DirectLayout& res, const IslandView& view, const Team<Lanes>& team, f32 h) {
  Tally own;
  team.share(0, view.island.node_count, [&](u32 i) {
    const DirectNode& node = view.node(i);
    const Vector6 free = node.whitening.of_velocity(res.solver_bodies[node.body].without_contacts);
    const Vector6 solved = node.whitening.of_velocity(node.start) + node.change;
    const bool is_jointed = res.poses[node.body].has(SolverPose::jointed);
    own = own + Tally{{inner(solved - free, solved + free), inner(free, free)},
                      {is_jointed ? h * length(node.start.angular) : 0, 0}};
  });
  const Tally whole = team.combine(own);
  if (whole.sums.x <= 2e-3F * whole.sums.y || whole.maxima.x < 0.005F) return false;
  team.share(0, view.island.node_count, [&](u32 i) {
    DirectNode& node = view.node(i);
    node.push = node.whitening.of_velocity(res.solver_bodies[node.body].without_contacts - node.start);
  });
  team.for_each(0, view.island.group_count, [&](u32 i) { view.group(i).applied = {}; });
  return true;
}

template <u32 Lanes>
void solve_in_rounds(const DirectLayout& res, const IslandView& view, const Team<Lanes>& team, const Substep& substep) {
  constexpr u32 max_rounds = 5;
  bool may_drop = res.pass->relaxes;
  for (u32 round = 0; round < max_rounds; ++round) {
    bool has_changed = round == 0;
    team.share(0, view.island.link_count, [&](u32 i) {
      const DirectLink& link = view.link(i);
      if (res.has_couplings && link.is_coupling()) {
        // A coupling is so stiff that its first impulse hides a slight imbalance of the loads in its rounding.
        has_changed = has_changed || round == 1;
        return;
      }
      if (link.is_joint() ? steady_joint(res, view, link, substep, round == 0)
                          : round > 0 && update_friction_bounds(res, view, link))
        has_changed = true;
    });
    const bool has_dropped = round > 0 && may_drop && drop_gainful_impulses(res, view, team, substep.seconds);
    may_drop = may_drop && !has_dropped;
    if (!team.any(has_changed || has_dropped)) break;
    minimise(view, team);
  }
}

template <u32 Lanes>
void solve_island(DirectLayout res, Invocation ctx, Workgroup<TeamMemory<Lanes>> memory) {
  if (ctx.workgroup_id.x >= res.counts[0].direct_islands) return;
  const IslandView view{res.buffers, res.islands[ctx.workgroup_id.x]};
  const Substep substep = substep_of(*res.step, view.island.refinement, res.pass->substep);
  if (view.island.levels == 0 || !substep.exists) return;
  const Team<Lanes> team{memory, ctx.local_index};
  const u32 link_count = view.island.link_count;

  team.for_each(0, view.island.node_count, [&](u32 i) { load_node(res, view, i, substep.seconds); });
  team.for_each(0, link_count, [&](u32 i) {
    DirectLink& link = view.link(i);
    find_contact(res, link);
    if (res.has_couplings && link.is_coupling()) {
      write_coupling(res, view, link, substep);
    } else if (link.is_joint()) {
      JointGroups(res, view, link, substep).write(link.group_count);
    } else {
      write_contact(res, view, link, substep);
    }
  });
  solve_in_rounds(res, view, team, substep);
  team.for_each(0, link_count, [&](u32 i) {
    if (res.has_couplings && view.link(i).is_coupling()) {
      store_coupling(res, view, view.link(i), substep);
    } else if (view.link(i).is_joint()) {
      store_joint(res, view, view.link(i), substep);
    } else {
      store_contact(res, view, view.link(i));
    }
  });
  team.share(0, view.island.node_count, [&](u32 i) { store_node(res, view.node(i)); });
}

inline constexpr Compute<solve_island<gpu_team>, gpu_team> solve_islands;
inline constexpr Compute<solve_island<1>, 1> solve_islands_serially;

}  // namespace weft::rigid
