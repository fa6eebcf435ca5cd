// One pass of the direct solver over its islands, with bias or to relax.
#pragma once

#include "rigid/direct/contact_groups.hpp"
#include "rigid/direct/joint_groups.hpp"
#include "rigid/direct/newton.hpp"

namespace weft::rigid {

inline void load_node(const DirectLayout& res, const IslandView& view, u32 index, f32 h) {
  DirectNode& node = view.node(index);
  const Body& body = res.bodies[node.body];
  const SolverBody& solver_body = res.solver_bodies[node.body];
  const SolverPose& pose = res.poses[node.body];
  const Whitening whitening = whitening_of(body, pose.rotation);
  node.whitening = whitening;
  node.change = {};
  node.push = {};
  node.start = solver_body.velocity;
  if (res.pass->relaxes) return;
  // Gravity and the forces are taken out of the velocity again, so that a body at rest starts at its solution.
  const vec3f fall = h * vec3f(pose.acceleration);
  node.start = solver_body.velocity - Velocity{fall, solver_body.inverse_mass.times_inverse_inertia(h * body.torque)};
  node.push = whitening.of_impulse(inverse_or_zero(body.inverse_mass) * fall, h * body.torque);
}

template <u32 Lanes>
void solve_island(DirectLayout res, Invocation ctx, Workgroup<TeamMemory<Lanes>> memory) {
  constexpr u32 max_friction_rounds = 4;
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
    if (link.is_joint()) {
      JointGroups(res, view, link, substep).write(link.group_count);
    } else {
      write_contact(res, view, link, substep);
    }
  });
  for (u32 round = 1;; ++round) {
    minimise(view, team);
    if (round == max_friction_rounds) break;
    bool has_changed = false;
    team.share(0, link_count, [&](u32 i) {
      if (!view.link(i).is_joint() && update_friction_bounds(res, view, view.link(i))) has_changed = true;
    });
    if (!team.any(has_changed)) break;
  }
  team.for_each(0, link_count, [&](u32 i) {
    if (view.link(i).is_joint()) {
      store_joint(res, view, view.link(i), substep);
    } else {
      store_contact(res, view, view.link(i));
    }
  });
  team.share(0, view.island.node_count, [&](u32 i) {
    const DirectNode& node = view.node(i);
    res.solver_bodies[node.body].velocity = node.start + node.whitening.to_velocity(node.change);
  });
}

inline constexpr Compute<solve_island<gpu_team>, gpu_team> solve_islands;
inline constexpr Compute<solve_island<1>, 1> solve_islands_serially;

}  // namespace weft::rigid
