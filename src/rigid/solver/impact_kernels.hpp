// The impacts of the batches' contacts, which impact.hpp describes. Each contact is taken alone, with its two bodies.
#pragma once

#include "rigid/solver/impact.hpp"

namespace weft::rigid {

struct ImpactPass {
  u32 range = 0;
  u32 substep = 0;
  bool32 is_split;
};

struct ImpactLayout {
  Uniform<ImpactPass> pass;
  Uniform<StepParams> step;
  Storage<BucketRange> ranges;
  Storage<Body> bodies;
  Storage<Contact> contacts;
  MutStorage<ContactPoints> points;
  MutStorage<SolverBody> solver_bodies;
  MutStorage<SolverPose> poses;
  MutStorage<SplitSums> sums;
};

/// The points of one contact that strike at one time.
class Impact {
 public:
  Impact(const Contact& contact, const ContactPoints& points, BodyPair bodies, u32 striking)
      : contact_(contact), points_(points), bodies_(bodies), striking_(striking) {
    for_each_point([&](u32 k, JacobianRow row) {
      points_[k].mobility = bodies_.inverse_effective_mass(row, row);
      points_[k].friction_mass = friction_mass_at(contact_, bodies_, points_[k].arm);
    });
  }

  /// Reflects the velocities, and returns each point's normal impulse.
  vec4f reflect() {
    const BodyPair before = bodies_;
    vec4f impulses;
    for (u32 iteration = 0; iteration < iterations(); ++iteration) {
      for_each_point([&](u32 k, JacobianRow row) {
        const f32 impulse =
            max(impulses[k] - bodies_.relative_velocity(row) * inverse_or_zero(points_[k].mobility), 0.0F);
        bodies_.apply_impulse(row, impulse - impulses[k]);
        impulses[k] = impulse;
      });
    }
    // The iterations may have left the projection short or long, so it is scaled to where the energy is least.
    f32 work = 0;
    f32 curvature = 0;
    for_each_point([&](u32 k, JacobianRow row) {
      work -= impulses[k] * before.relative_velocity(row);
      curvature += impulses[k] * (bodies_.relative_velocity(row) - before.relative_velocity(row));
    });
    impulses *= (1 + contact_.restitution) * clamp(work * inverse_or_zero(curvature), 0.0F, 2.0F);
    bodies_ = before;
    for_each_point([&](u32 k, JacobianRow row) { bodies_.apply_impulse(row, impulses[k]); });
    return impulses;
  }

  /// Applies the friction that those impulses allow. It comes after the reflection, and so can only take energy away.
  void rub(vec4f impulses) {
    std::array<vec3f, 4> frictions{};
    for (u32 iteration = 0; iteration < 8 && contact_.friction > 0; ++iteration) {
      for_each_point([&](u32 k, JacobianRow /*row*/) {
        const vec3f wanted =
            frictions[k] - points_[k].friction_mass * tangent_velocity(contact_, bodies_, points_[k].arm);
        const vec3f friction = limited(wanted, contact_.friction * impulses[k]);
        bodies_.apply_impulse(row_along(contact_, points_[k].arm, friction - frictions[k]), 1);
        frictions[k] = friction;
      });
    }
  }

  const BodyPair& bodies() const { return bodies_; }

 private:
  u32 iterations() const { return std::has_single_bit(striking_) ? 1 : 16; }

  template <class Visit>
  void for_each_point(const Visit& visit) const {
    for (u32 k = 0; k < contact_.point_count; ++k) {
      if ((striking_ >> k & 1) != 0) visit(k, row_of(contact_, points_[k].arm));
    }
  }

  Contact contact_;
  ContactPoints points_;
  BodyPair bodies_;
  u32 striking_;
};

/// Takes a contact's first impact from `now` on, and returns its time, or `large_float` if the substep has none.
inline f32 take_impact(const ImpactLayout& res, u32 index, const Substep& substep, f32 now) {
  const Contact contact = res.contacts[index];
  const ContactPoints points = res.points[index];
  const SolverPose pose_a = res.poses[contact.body_a];
  const SolverPose pose_b = res.poses[contact.body_b];
  const FreeMotion a(res.solver_bodies[contact.body_a], pose_a, substep);
  const FreeMotion b(res.solver_bodies[contact.body_b], pose_b, substep);
  const f32 threshold =
      bounce_threshold(*res.step, contact.normal, pose_a, pose_b, load_of(contact, points), substep.seconds);
  const auto approach_of = [&](u32 k) { return Approach(row_of(contact, points[k].arm), points[k].gap, a, b); };
  f32 time = large_float;
  for (u32 k = 0; k < contact.point_count; ++k) time = min(time, approach_of(k).arrival(now, threshold));
  if (time > impact_horizon * substep.seconds) return large_float;
  const f32 lead = max(time - substep.seconds, 0.0F) + 0.01F * substep.seconds;
  time = min(time, substep.seconds);
  u32 striking = 0;
  for (u32 k = 0; k < contact.point_count; ++k) {
    const f32 window = impact_window * min(pose_a.size, pose_b.size) + lead * max(approach_of(k).speed, 0.0F);
    if (approach_of(k).separation_at(time) <= window) striking |= 1U << k;
  }

  const auto inverse_mass_now = [&](u32 body) {
    const InverseMass& last = res.solver_bodies[body].inverse_mass;
    return last.is_simulated() ? inverse_mass_of(res.bodies[body], res.poses[body].rotation, last.state) : last;
  };
  const BodyPair before = BodyPair{a.velocity_at(time), b.velocity_at(time), inverse_mass_now(contact.body_a),
                                   inverse_mass_now(contact.body_b)}
                              .split(contact.split);
  Impact impact(contact, points, before, striking);
  const vec4f impulses = impact.reflect();
  impact.rub(impulses);
  for (u32 k = 0; k < contact.point_count; ++k) res.points[index][k].total_impulse += impulses[k];
  const auto store = [&](u32 body, Velocity change, f32 split_count) {
    if (!res.solver_bodies[body].is_simulated()) return;
    if (res.pass->is_split) return add_change(res.sums[body], change, split_count);
    apply_impact(res.bodies[body], res.solver_bodies[body], res.poses[body], change, time);
  };
  store(contact.body_a, impact.bodies().a - before.a, contact.split.x);
  store(contact.body_b, impact.bodies().b - before.b, contact.split.y);
  return time;
}

inline void take_impacts_of_batch(ImpactLayout res, Invocation ctx) {
  const BucketRange range = res.ranges[res.pass->range];
  for (u32 i = range.begin + ctx.global_id.x; i < range.end; i += ctx.workgroup_count.x * contact_group) {
    const Contact& contact = res.contacts[i];
    if (contact.restitution == 0) continue;
    const u32 refinement = max(res.solver_bodies[contact.body_a].inverse_mass.refinement(),
                               res.solver_bodies[contact.body_b].inverse_mass.refinement());
    const Substep substep = substep_of(*res.step, refinement, res.pass->substep);
    // A tumbling body may strike with one corner after another.
    const u32 max_impacts = res.pass->is_split ? 1 : 8;
    f32 now = 0;
    for (u32 count = 0; count < max_impacts && substep.exists && now < large_float; ++count)
      now = take_impact(res, i, substep, now);
  }
}

inline constexpr Compute<take_impacts_of_batch, contact_group> take_impacts;

}  // namespace weft::rigid
