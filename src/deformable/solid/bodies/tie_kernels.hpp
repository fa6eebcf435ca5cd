// Passes a follower's deviation on to the dynamic bodies that it touches or is joined to, within the same substeps. So
// a light crate under a heavy one has the inertia of both. A tie is solved as the contacts of contact_kernels.hpp are,
// but for the deviations alone, and it starts from the force that it had in the world's step. A body's ties share one
// half of its mass, and its contacts with solids share the other.
#pragma once

#include "deformable/solid/bodies/follower.hpp"
#include "deformable/solid/bodies/support_kernels.hpp"

namespace weft::deformable::solid {

/// A point of a contact, or a row of a joint.
struct alignas(16) Tie {
  vec2u bodies;  ///< Either may be `none`.
  f32 gap = 0;
  f32 friction = 0;
  /// A contact has its normal from the first body to the second, and the arms. A row has those of `rigid::JointRow`.
  vec3f direction;
  std::array<vec3f, 2> arms;
  vec3f force;  ///< These two are as a `Support`'s of the second body.
  vec3f slip;
  vec3f offset;  ///< By which a contact has slipped.
  vec2f mobilities;
  f32 stiffness = 0;  ///< A row's, and 0 for a contact.
  f32 damping = 0;
};

struct TieList {
  Storage<Follower> followers;
  MutStorage<Atomic<u32>> size;
  MutStorage<Atomic<u32>> counts;  ///< Of each body.
  MutStorage<Tie> ties;

  void add(Tie tie) const {
    for (u32 k = 0; k < 2; ++k) {
      if (tie.bodies[k] != none && followers[tie.bodies[k]].inverse_mass == 0) tie.bodies[k] = none;
      if (tie.bodies[k] == none) continue;
      const Follower& follower = followers[tie.bodies[k]];
      const Screw response = follower.response({tie.direction, tie.arms[k]});
      tie.mobilities[k] = tie.stiffness == 0
                              ? follower.most_mobility(tie.arms[k])
                              : max(dot(tie.direction, response.linear) + dot(tie.arms[k], response.angular), 0.0F);
      counts[tie.bodies[k]].fetch_add(1);
    }
    ties[size[0].fetch_add(1)] = tie;
  }
};

struct ContactTiesLayout {
  Uniform<Clock> clock;
  WorldContacts world;
  Storage<BodyHold> holds;
  TieList list;
};

inline void list_contact_ties(ContactTiesLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.world.contacts.size() || res.world.contacts[i].has(rigid::Contact::sensing)) return;
  const rigid::Contact& contact = res.world.contacts[i];
  for (const u32 body : {contact.body_a, contact.body_b})
    if (res.list.followers[body].inverse_mass == 0 || res.holds[body].has_support(i)) return;
  for (u32 k = 0; k < contact.point_count; ++k) {
    const Support point = res.world.point_of(contact.body_b, i, k, res.clock->step);
    // A point that is far off would only take a share of the mass from the others.
    if (point.gap > 0.02F) continue;
    Tie tie;
    tie.bodies = {contact.body_a, contact.body_b};
    tie.gap = point.gap;
    tie.friction = point.friction;
    tie.direction = point.normal;
    tie.arms = {vec3f(point.arm) - vec3f(contact.arm_offset), point.arm};
    tie.force = point.force;
    tie.slip = point.slip;
    res.list.add(tie);
  }
}

struct JointTiesLayout {
  Storage<rigid::JointRow> rows;
  TieList list;
};

inline void list_joint_tie(JointTiesLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.rows.size() || (res.rows[i].stiffness == 0 && res.rows[i].damping == 0)) return;
  const rigid::JointRow row = res.rows[i];
  Tie tie;
  tie.bodies = {row.a, row.b};
  tie.direction = row.linear;
  tie.arms = {row.angular_a, row.angular_b};
  tie.stiffness = max(row.stiffness, 1e-10F);
  tie.damping = row.damping;
  res.list.add(tie);
}

struct SolveTiesLayout {
  Uniform<Clock> clock;
  Storage<BodyMotion> motions;
  Storage<u32> counts;
  MutStorage<Tie> ties;
  MutStorage<BodyPush> pushes;
};

/// Returns the change of a contact's force, for the distance by which its points would be apart after the substep.
inline vec3f contact_tie_force(Tie& tie, vec3f apart, f32 stiffness) {
  const vec3f normal = tie.direction;
  const vec3f trial = tie.force - stiffness * (apart + tie.offset);
  const f32 pressing = max(dot(trial, normal) - stiffness * (tie.gap - dot(tie.offset, normal)), 0.0F);
  const vec3f rubbing = trial - dot(trial, normal) * normal;
  const f32 held = min(tie.friction * pressing / max(length(rubbing), 1e-20F), 1.0F);
  tie.offset += (1 - held) / stiffness * rubbing;
  return pressing * normal + held * rubbing - tie.force;
}

inline void solve_tie(SolveTiesLayout res, Invocation ctx) {
  // Deviations below this go no further, which keeps the work near the solids in a large heap.
  constexpr f32 least_deviation = 1e-7F;
  const u32 i = ctx.global_id.x;
  if (i >= res.ties.size()) return;
  Tie& tie = res.ties[i];
  const f32 substep = res.clock->substep;
  const bool is_row = tie.stiffness != 0;
  vec3f apart;
  vec3f rate;
  f32 mobility = 0;
  for (u32 k = 0; k < 2; ++k) {
    if (tie.bodies[k] == none) continue;
    const BodyMotion& motion = res.motions[tie.bodies[k]];
    const auto along = [&](Screw screw) {
      const vec3f own = is_row ? vec3f(dot(tie.direction, screw.linear) + dot(tie.arms[k], screw.angular), 0, 0)
                               : screw.at(tie.arms[k]);
      return k == 0 ? -own : own;
    };
    apart += along(motion.deviation);
    rate += along(motion.deviation_rate);
    mobility += 2 * static_cast<f32>(res.counts[tie.bodies[k]]) * tie.mobilities[k];
  }
  apart += substep * rate;
  if (mobility == 0 || !(length(apart) > least_deviation)) return;

  vec3f impulse;
  std::array<vec3f, 2> turning{};
  if (is_row) {
    const f32 resistance = substep * (substep * tie.stiffness + tie.damping);
    const f32 amount = -(substep * tie.stiffness / resistance * apart.x + substep * tie.damping / resistance * rate.x) /
                       (mobility + 1 / resistance);
    impulse = amount * tie.direction;
    turning = {amount * tie.arms[0], amount * tie.arms[1]};
  } else {
    tie.offset += substep * (tie.slip - dot(tie.slip, tie.direction) * tie.direction);
    impulse = substep * contact_tie_force(tie, apart, 1 / (substep * substep * mobility));
    turning = {cross(tie.arms[0], impulse), cross(tie.arms[1], impulse)};
  }
  for (u32 k = 0; k < 2; ++k) {
    if (tie.bodies[k] == none || impulse + turning[k] == vec3f()) continue;
    res.pushes[tie.bodies[k]].from_ties.add((k == 0 ? -1.0F : 1.0F) * Screw{impulse, turning[k]});
    res.pushes[tie.bodies[k]].is_tugged.store(1);
  }
}

inline constexpr Compute<list_contact_ties, 64> list_all_contact_ties;
inline constexpr Compute<list_joint_tie, 64> list_joint_ties;
inline constexpr Compute<solve_tie, 64> solve_ties;

}  // namespace weft::deformable::solid
