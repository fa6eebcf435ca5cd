// A contact in the direct solver. contact_kernels.hpp has the symbols.
//
// In the pass with bias a point is a plain stiff spring, λ = max(0, −D (v + β s / h)), so that its impulse has no
// memory which could push bodies apart. The relaxing pass starts from that impulse, or from that of the last substep if
// it was less, and so takes all of the push's speed back. Friction starts from its last impulse in both, and so does
// not creep. Its bound comes from the last normal impulse, which keeps the problem convex, and the island is solved
// again if that has changed.
#pragma once

#include "rigid/direct/island_pass.hpp"
#include "rigid/solver/contact_rows.hpp"

namespace weft::rigid {

/// The normal is the third column.
inline mat3x3f contact_axes(const Contact& contact) {
  const vec3f tangent = perpendicular(contact.normal);
  return {tangent, cross(vec3f(contact.normal), tangent), vec3f(contact.normal)};
}

inline GroupRequest friction_request(const Contact& contact, const ContactPoint& point, f32 stiffness) {
  const mat3x3f axes = contact_axes(contact);
  return {.rows = {row_along(contact, point.arm, axes[0]), row_along(contact, point.arm, axes[1]), JacobianRow()},
          .size = contact.friction > 0 ? 2U : 0U,
          .impulse = {(vec3f(point.friction_impulse) * axes).xy(), 0},
          .upper = contact.friction * point.normal_impulse,
          .stiffness = stiffness};
}

inline GroupRequest normal_request(const Contact& contact, const ContactPoint& point, f32 separation, bool relaxes,
                                   f32 h, f32 bias_rate, f32 stiffness) {
  const f32 bias = separation > 0 ? separation / h : relaxes ? 0 : max(bias_rate * separation, -max_push_speed);
  const bool is_idle = is_out_of_reach(separation) || (relaxes && separation > 0 && point.normal_impulse == 0);
  return {.rows = {row_of(contact, point.arm), JacobianRow(), JacobianRow()},
          .size = is_idle ? 0U : 1U,
          .impulse = {relaxes ? point.normal_impulse : 0, 0, 0},
          .bias = {bias, 0, 0},
          .lower = 0,
          .upper = contact.has(Contact::crushing) ? contact.max_impulse : large_float,
          .stiffness = stiffness};
}

inline GroupRequest rolling_request(const Contact& contact, bool spins, f32 load, f32 stiffness) {
  const mat3x3f axes = contact_axes(contact);
  const vec3f impulse = vec3f(contact.angular_impulse) * axes;
  const vec3f first = spins ? axes[2] : axes[0];
  const f32 friction = spins ? contact.spinning_friction : contact.rolling_friction;
  return {.rows = {JacobianRow{{}, first, first}, JacobianRow{{}, axes[1], axes[1]}, JacobianRow()},
          .size = friction == 0 ? 0U
                  : spins       ? 1U
                                : 2U,
          .impulse = spins ? vec3f(impulse.z, 0, 0) : vec3f(impulse.xy(), 0),
          .lower = -friction * load,
          .upper = friction * load,
          .stiffness = stiffness};
}

inline void write_contact(const DirectLayout& res, const IslandView& view, const DirectLink& link,
                          const Substep& substep) {
  const bool relaxes = res.pass->relaxes;
  const Contact contact = res.contacts[link.contact];
  const SolverBody& a = res.solver_bodies[contact.body_a];
  const SolverBody& b = res.solver_bodies[contact.body_b];
  const GroupWriter writer(view, link, a.velocity, b.velocity);
  const f32 fraction = relaxes ? substep.end : substep.begin;
  const f32 stiffness = writer.stiffness(false);
  f32 load = 0;
  for (u32 i = 0; i < link.group_count; ++i) {
    const ContactPoint point = i % 4 < contact.point_count ? res.points[link.contact][i % 4] : ContactPoint();
    GroupRequest request;
    if (i >= rolling_group) {
      request = rolling_request(contact, i == spinning_group, load, writer.stiffness(true));
    } else if (i % 4 >= contact.point_count) {
      request.size = 0;
    } else if (i >= first_friction_group) {
      request = friction_request(contact, point, stiffness);
    } else {
      const f32 moved =
          jacobian_times(row_of(contact, point.arm), a.displacement_at(fraction), b.displacement_at(fraction));
      request = normal_request(contact, point, point.gap + moved, relaxes, substep.seconds,
                               bias_rate_of(*res.step, view), stiffness);
      load += point.normal_impulse;
    }
    const vec3f applied = relaxes ? request.impulse : vec3f();
    f32& last_impulse = view.group(link.first_group + i).last_impulse;
    if (i < first_friction_group && relaxes) request.impulse.x = min(request.impulse.x, last_impulse);
    last_impulse = point.normal_impulse;
    writer.write(i, request, applied);
  }
}

/// Gives a contact's friction the bounds of its present normal impulses, if that changes it by more than 2%, or by 10%
/// in the pass with bias, which the relaxing pass corrects. Returns whether it did.
inline bool update_friction_bounds(const DirectLayout& res, const IslandView& view, const DirectLink& link) {
  const Contact& contact = res.contacts[link.contact];
  f32 load = 0;
  for (u32 k = 0; k < 4; ++k) load += view.group(link.first_group + k).impulse().x;
  const auto friction_of = [&](u32 i) {
    return i == spinning_group  ? contact.spinning_friction
           : i == rolling_group ? contact.rolling_friction
                                : contact.friction;
  };
  const auto bound_of = [&](u32 i) {
    return friction_of(i) * (i >= rolling_group ? load : view.group(link.first_group + i % 4).impulse().x);
  };
  bool changes = false;
  for (u32 i = first_friction_group; i < link.group_count; ++i) {
    const RowGroup& group = view.group(link.first_group + i);
    if (group.size == 0) continue;
    const f32 wanted = length(vec3f(group.trial));
    changes = changes || abs(min(wanted, bound_of(i)) - min(wanted, group.upper)) >
                             (res.pass->relaxes ? 0.02F : 0.1F) * friction_of(i) * load;
  }
  for (u32 i = first_friction_group; i < link.group_count && changes; ++i) {
    view.group(link.first_group + i).upper = bound_of(i);
    view.group(link.first_group + i).lower = -bound_of(i);
  }
  return changes;
}

inline void store_contact(const DirectLayout& res, const IslandView& view, const DirectLink& link) {
  Contact& contact = res.contacts[link.contact];
  const mat3x3f axes = contact_axes(contact);
  for (u32 k = 0; k < contact.point_count; ++k) {
    ContactPoint& point = res.points[link.contact][k];
    point.normal_impulse = view.group(link.first_group + k).impulse().x;
    point.friction_impulse = axes * view.group(link.first_group + first_friction_group + k).impulse();
    if (res.pass->relaxes) point.total_impulse += point.normal_impulse;
  }
  if (!contact.has(Contact::fast) &&
      bodies_of(res.solver_bodies[contact.body_a], res.solver_bodies[contact.body_b]).is_struck())
    res.fast_contacts.add(contact, link.contact);
  if (link.group_count <= rolling_group) return;
  contact.angular_impulse = axes * vec3f(view.group(link.first_group + rolling_group).impulse().xy(),
                                         view.group(link.first_group + spinning_group).impulse().x);
}

}  // namespace weft::rigid
