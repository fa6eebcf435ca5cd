// Contacts in the soft step of Catto, "Solver2D" (2024) and Box2D 3. solver_body.hpp defines J, V and K.
//
//   s    a point's separation, negative for an overlap       h    the length of a substep
//   v    its normal velocity J V                             β    the bias rate of a `Softness`
//   λ    its normal impulse in this substep                  γ    the compliance of a `Softness`, times K
//
// Each pass over a point makes one of these updates:
//
//   λ ← max(0, λ − (v + s / h) / K)                while s > 0, so that the separation may close and no more
//   λ ← max(0, λ − (v + β s + γ λ) / (K + γ))      to push an overlap apart
//   λ ← max(0, λ − v / K)                          to relax, which takes the push's speed back after the bodies move
//
// The separation is linearised, s = s₀ + J Δx, with the lever arms fixed until the points are found again. Rotating
// them would lift a rolling ball's contact point off the ground.
//
// Friction is an impulse in the tangent plane, at most μ λ long. Its effective mass is one number for all directions,
// so a sliding point's friction settles exactly opposite to its velocity. Rolling and spinning friction are angular
// impulses, bounded in the same way by the sum of the contact's λ.
#pragma once

#include "rigid/solver/contact_rows.hpp"

namespace weft::rigid {

enum class ContactPass : u32 { warm_start, solve };

/// The batches of one dispatch, which are solved from the last to the first. It has one workgroup if they are several.
struct ContactBatches {
  u32 first_range = 0;
  u32 range_end = 0;
  u32 split_range = none;  ///< The range among them whose contacts share their bodies' masses.
  u32 substep = 0;
  bool32 relaxes;
  bool32 sums_impulses;
};

struct SolveLayout {
  Constant<ContactPass> pass;
  Constant<bool> has_rolling_friction;
  Uniform<ContactBatches> batch;
  Uniform<StepParams> step;
  Storage<BucketRange> ranges;
  MutStorage<Contact> contacts;
  MutStorage<ContactPoints> points;
  MutStorage<SolverBody> solver_bodies;
  MutStorage<SplitSums> sums;
  FastContacts fast_contacts;
};

class ContactSolver {
 public:
  ContactSolver(SolveLayout res, u32 index, bool is_split)
      : res_(res),
        index_(index),
        is_split_(is_split),
        contact_(res.contacts[index]),
        bodies_(bodies_of(res.solver_bodies[contact_.body_a], res.solver_bodies[contact_.body_b])),
        substep_(substep_of(*res.step, bodies_.refinement(), res.batch->substep)) {
    const f32 fraction = res.batch->relaxes ? substep_.end : substep_.begin;
    displacement_a_ = res.solver_bodies[contact_.body_a].displacement_at(fraction);
    displacement_b_ = res.solver_bodies[contact_.body_b].displacement_at(fraction);
    if (contact_.has(Contact::crushing)) max_impulse_ = res.contacts[index].max_impulse;
    if (is_split) bodies_ = bodies_.split(res.contacts[index].split);
  }

  bool takes_part() const { return substep_.exists; }

  void warm_start() {
    for (u32 k = 0; k < contact_.point_count; ++k)
      bodies_.apply_impulse(row_of_impulse(contact_, res_.points[index_][k]), 1);
    if (res_.has_rolling_friction) bodies_.apply_impulse({{}, contact_.angular_impulse, contact_.angular_impulse}, 1);
  }

  void solve() {
    const bool relaxes = res_.batch->relaxes;
    const bool is_static_contact = !bodies_.inverse_mass_a.is_simulated() || !bodies_.inverse_mass_b.is_simulated();
    const Softness softness = is_static_contact ? res_.step->static_contact : res_.step->contact;
    const f32 bias_rate = softness.refined(bodies_.refinement()).bias_rate;
    ContactPoints points = load_points();
    f32 load = 0;
    WEFT_UNROLL for (u32 k = 0; k < points.size(); ++k) {
      if (k < contact_.point_count) solve_normal(points[k], relaxes, bias_rate);
      load += points[k].normal_impulse;
    }
    if (bodies_.is_struck() && !contact_.has(Contact::fast)) res_.fast_contacts.add(res_.contacts[index_], index_);
    if (res_.has_rolling_friction) solve_rolling_friction(load);
    WEFT_UNROLL for (u32 k = 0; k < points.size(); ++k) {
      if (k >= contact_.point_count) continue;
      solve_friction(points[k]);
      ContactPoint& kept = res_.points[index_][k];
      kept.friction_impulse = points[k].friction_impulse;
      kept.normal_impulse = points[k].normal_impulse;
      if (res_.batch->sums_impulses) kept.total_impulse = points[k].total_impulse + points[k].normal_impulse;
    }
  }

  void store() const {
    if (bodies_.inverse_mass_a.is_simulated()) store(contact_.body_a, bodies_.a, 0);
    if (bodies_.inverse_mass_b.is_simulated()) store(contact_.body_b, bodies_.b, 1);
  }

 private:
  /// All points are loaded before any is used, because a small batch takes as long as its chain of dependent loads.
  ContactPoints load_points() const {
    ContactPoints points;
    WEFT_UNROLL for (u32 k = 0; k < points.size(); ++k) {
      if (k < contact_.point_count) points[k] = res_.points[index_][k];
    }
    return points;
  }

  void store(u32 body, Velocity velocity, u32 side) const {
    if (is_split_) {
      add_change(res_.sums[body], velocity - res_.solver_bodies[body].velocity, res_.contacts[index_].split[side]);
    } else {
      res_.solver_bodies[body].velocity = velocity;
    }
  }

  void solve_normal(ContactPoint& point, bool relaxes, f32 bias_rate) {
    const JacobianRow row = row_of(contact_, point.arm);
    const f32 separation = point.gap + jacobian_times(row, displacement_a_, displacement_b_);
    // A point that has not arrived is left to the next substep, which may find that it passes by.
    if (relaxes && separation > 0 && point.normal_impulse == 0) return;
    const f32 compliance = separation > 0 || relaxes ? 0 : point.compliance;
    const f32 allowed = separation > 0 ? separation / substep_.seconds
                        : relaxes      ? 0
                                       : max(bias_rate * separation, -max_push_speed);
    add_normal_impulse(point, row,
                       -(bodies_.relative_velocity(row) + allowed + compliance * point.normal_impulse) *
                           inverse_or_zero(point.mobility + compliance));
  }

  void solve_friction(ContactPoint& point) {
    const vec3f before = point.friction_impulse;
    const vec3f wanted = before - point.friction_mass * tangent_velocity(contact_, bodies_, point.arm);
    const vec3f impulse = limited(wanted, contact_.friction * point.normal_impulse);
    point.friction_impulse = impulse;
    bodies_.apply_impulse(row_along(contact_, point.arm, impulse - before), 1);
  }

  void solve_rolling_friction(f32 load) {
    if (contact_.rolling_friction + contact_.spinning_friction == 0) return;
    const vec3f normal = contact_.normal;
    const vec3f before = contact_.angular_impulse;
    const vec3f wanted = before + bodies_.stopping_angular_impulse(bodies_.b.angular - bodies_.a.angular);
    const vec3f spinning = dot(wanted, normal) * normal;
    const vec3f impulse = limited(spinning, contact_.spinning_friction * load) +
                          limited(wanted - spinning, contact_.rolling_friction * load);
    res_.contacts[index_].angular_impulse = impulse;
    bodies_.apply_impulse({{}, impulse - before, impulse - before}, 1);
  }

  void add_normal_impulse(ContactPoint& point, JacobianRow row, f32 change) {
    const f32 impulse = clamp(point.normal_impulse + change, 0.0F, max_impulse_);
    bodies_.apply_impulse(row, impulse - point.normal_impulse);
    point.normal_impulse = impulse;
  }

  SolveLayout res_;
  u32 index_;
  bool is_split_;
  Contact contact_;
  BodyPair bodies_;
  Substep substep_;
  f32 max_impulse_ = large_float;
  Velocity displacement_a_;
  Velocity displacement_b_;
};

/// Gives the bodies of a split batch what it has added up for them. The first of a body's contacts to come does so.
inline void apply_split_batch(const SolveLayout& res, BucketRange range, u32 first, u32 stride) {
  for (u32 i = range.begin + first; i < range.end; i += stride) {
    for (const u32 body : std::array{res.contacts[i].body_a, res.contacts[i].body_b}) {
      if (res.sums[body].is_used.exchange(0) != 0)
        res.solver_bodies[body].velocity = res.solver_bodies[body].velocity + take_sums(res.sums[body]);
    }
  }
}

/// Any number of workgroups covers a batch, so the host may size the dispatch by an earlier step's batch. A small batch
/// takes less time than its dispatch would, so with `HasBarriers` one workgroup takes several in turn. The same code
/// serves both ways, and so gives the same bits.
template <bool HasBarriers>
void solve_batches(SolveLayout res, Invocation ctx) {
  const u32 stride = ctx.workgroup_count.x * contact_group;
  WEFT_NO_UNROLL for (u32 number = res.batch->range_end; number-- > res.batch->first_range;) {
    const BucketRange range = res.ranges[number];
    const bool is_split = number == res.batch->split_range;
    for (u32 i = range.begin + ctx.global_id.x; i < range.end; i += stride) {
      ContactSolver solver(res, i, is_split);
      if (!solver.takes_part()) continue;
      if (res.pass == ContactPass::warm_start) solver.warm_start();
      if (res.pass == ContactPass::solve) solver.solve();
      solver.store();
    }
    if constexpr (HasBarriers) {
      if (ctx.workgroup_count.x > 1 || range.begin == range.end) continue;
      workgroup_barrier();
      if (!is_split) continue;
      apply_split_batch(res, range, ctx.local_index, contact_group);
      workgroup_barrier();
    }
  }
}

/// It follows a split batch that had several workgroups, or no barriers.
inline void apply_split_contacts(SolveLayout res, Invocation ctx) {
  apply_split_batch(res, res.ranges[res.batch->split_range], ctx.global_id.x, ctx.workgroup_count.x * contact_group);
}

inline constexpr Compute<solve_batches<true>, contact_group> solve_contacts;
inline constexpr Compute<solve_batches<false>, contact_group> solve_contacts_of_one_batch;
inline constexpr Compute<apply_split_contacts, contact_group> finish_split_batch;

}  // namespace weft::rigid
