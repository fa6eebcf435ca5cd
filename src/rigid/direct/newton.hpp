// Finds an island's velocities by Newton's method on the primal problem, as in Todorov, "Convex and Analytically-
// Invertible Dynamics with Contacts and Constraints" (2014), and Castro, Permenter and Han, "An Unconstrained Convex
// Formulation of Compliant Contact" (2022). All is in coordinates in which each body's mass and inertia are 1.
//
//   x    the change of the velocities          J    a group's rows
//   p    the impulse of gravity and forces     y    its trial impulse, y₀ − D J x, for its stiffness D
//   λ    the nearest impulse to y within the group's bounds, of which λ₀ has been applied already
//
// The velocities are right where the gradient g = x − p − Σ Jᵀ (λ − λ₀) of a convex function is zero. Its Hessian is
// H = I + Σ Jᵀ G J with G = D ∂λ/∂y, which has the island's own pattern however many rows are redundant. A line search
// along each Newton step makes the method converge from any start, whatever the masses.
#pragma once

#include "rigid/direct/cholesky.hpp"

namespace weft::rigid {

/// The share of a node's change of velocity that may be left unsolved.
inline constexpr f32 newton_tolerance = 3e-5F;

/// Sets G for the group's trial impulse. Returns whether it has changed enough for H to be factored again.
inline bool update_weight(RowGroup& group) {
  if (group.size == 0) return false;
  const vec3f trial = group.trial;
  const bool is_within = group.is_within(trial);
  const bool slides = !is_within && group.size > 1 && group.upper > 0;
  const f32 weight = group.stiffness * (is_within ? 1 : slides ? group.upper / length(trial) : 0);
  const vec3f direction = slides ? normalize(trial) : vec3f();
  const bool has_changed =
      abs(weight - group.weight) > 0.1F * weight || distance(direction, vec3f(group.direction)) > 0.003F;
  group.weight = weight;
  group.direction = direction;
  return has_changed;
}

/// Sets a node's gradient, and returns whether it is above the tolerance. That goes with the node's own change of
/// velocity, and stays above the rounding of the impulses on it.
inline bool update_gradient(const IslandView& view, u32 index) {
  DirectNode& node = view.node(index);
  Vector6 gradient = node.change - node.push;
  f32 rounding = 0;
  view.for_each_end(index, [&](const DirectLink& link, u32 side) {
    for (u32 i = link.first_group; i < link.first_group + link.group_count; ++i) {
      const RowGroup& group = view.group(i);
      if (group.size == 0) continue;
      const vec3f impulse = group.impulse();
      for (u32 r = 0; r < group.size; ++r) {
        const Vector6 row = group.part(r, side);
        gradient = gradient - (impulse[r] - vec3f(group.applied)[r]) * row;
        rounding += impulse[r] * impulse[r] * inner(row, row);
      }
    }
  });
  node.gradient = gradient;
  const f32 floor = 1e-4F * view.island.typical_speed * inverse_or_zero(node.whitening.linear);
  return norm(gradient) > newton_tolerance * (norm(node.change) + norm(node.push)) + 2e-6F * sqrt(rounding) + floor;
}

inline void update_rate(const IslandView& view, RowGroup& group) {
  vec3f rate;
  const u32 sides = group.size == 0 ? 0 : min(group.nodes.z, group.nodes.w) == none ? 2 : 4;
  for (u32 side = 0; side < sides; ++side) {
    if (group.nodes[side] == none) continue;
    const Vector6 step = view.node(group.nodes[side]).step;
    for (u32 r = 0; r < group.size; ++r) rate[r] += inner(group.part(r, side), step);
  }
  group.rate = rate;
}

/// Returns how much a group adds to the slope along the Newton step, between its start and `length`, and how fast that
/// grows there.
inline vec2f slope_change(const RowGroup& group, f32 length) {
  if (group.size == 0) return {};
  const vec3f rate = group.rate;
  const vec3f start = group.trial;
  const vec3f end = start - length * group.stiffness * rate;
  const f32 curvature = group.stiffness * dot(rate, rate);
  const bool is_within = group.is_within(end);
  if (is_within && group.is_within(start)) return {length * curvature, curvature};
  const f32 change = dot(group.impulse_for(start) - group.impulse_for(end), rate);
  if (is_within || group.size == 1 || group.upper == 0) return {change, is_within ? curvature : 0};
  const vec3f across = cross(normalize(end), rate);
  return {change, group.stiffness * group.upper * inverse_sqrt(dot(end, end)) * dot(across, across)};
}

/// Returns the multiple of the Newton step at which the slope is zero. The slope only rises, so Newton's method for it
/// is kept within a bracket, and halves that where it would leave it.
template <u32 Lanes>
f32 search_line(const IslandView& view, const Team<Lanes>& team) {
  constexpr u32 max_trials = 24;
  Tally nodes;
  team.share(0, view.island.node_count, [&](u32 i) {
    const DirectNode& node = view.node(i);
    nodes.sums += vec2f(inner(node.gradient, node.step), inner(node.step, node.step));
  });
  team.share(0, view.island.group_count, [&](u32 i) { update_rate(view, view.group(i)); });
  const vec2f start = team.combine(nodes).sums;
  f32 low = 0;
  f32 high = large_float;
  f32 length = start.x < 0 ? 1 : 0;
  for (u32 trial = 0; length > 0; ++trial) {
    Tally groups;
    team.share(0, view.island.group_count, [&](u32 i) { groups.sums += slope_change(view.group(i), length); });
    const vec2f slope = team.combine(groups).sums + vec2f(start.x + length * start.y, start.y);
    if (abs(slope.x) <= -1e-3F * start.x || high - low < 1e-6F * length) break;
    low = slope.x < 0 ? length : low;
    high = slope.x < 0 ? high : length;
    if (trial == max_trials) {
      length = low;
      break;
    }
    const f32 next = length - slope.x * inverse_or_zero(slope.y);
    length = next > low && next < high ? next : 0.5F * (low + min(high, 4 * length));
  }
  return length;
}

/// Brings each node's `change` and each group's `trial` to the solution, from wherever they are.
template <u32 Lanes>
void minimise(const IslandView& view, const Team<Lanes>& team) {
  // One iteration does unless a contact opens, closes or begins to slide. Each leaves the island better than it was.
  constexpr u32 max_iterations = 24;
  for (u32 iteration = 0; iteration < max_iterations; ++iteration) {
    Tally own;
    team.share(0, view.island.group_count, [&](u32 i) { own.sums.x += update_weight(view.group(i)) ? 1.0F : 0.0F; });
    team.share(0, view.island.node_count, [&](u32 i) { own.sums.y += update_gradient(view, i) ? 1.0F : 0.0F; });
    const vec2f changed_and_unsolved = team.combine(own).sums;
    if (iteration > 0 && changed_and_unsolved.y == 0) break;
    if (iteration == 0 || changed_and_unsolved.x > 0) factor(view, team);
    solve_factored(view, team);
    const f32 length = search_line(view, team);
    if (length == 0) break;
    team.share(0, view.island.node_count,
               [&](u32 i) { view.node(i).change = view.node(i).change + length * view.node(i).step; });
    team.for_each(0, view.island.group_count, [&](u32 i) {
      RowGroup& group = view.group(i);
      if (group.size != 0) group.trial = vec3f(group.trial) - length * group.stiffness * vec3f(group.rate);
    });
  }
}

}  // namespace weft::rigid
