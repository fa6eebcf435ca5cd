// Turns manifolds into the solver's contacts, in the order of their batches. All that stays the same through a step is
// worked out here: the combined materials, each point's K and γ (see contact_kernels.hpp), its mass for friction, and
// its warm start.
//
// In the split batch, a body's mass is divided among its contacts in proportion to their estimated impulses P, so a
// contact's split count is ΣP / P. With equal parts, as in Tonge's method, the floor under a plate would get no more of
// the plate than each of the thousands of boxes on it.
#pragma once

#include <weft/detail/rigid/combine.hpp>

#include "rigid/collision/narrow_phase.hpp"
#include "rigid/sleep.hpp"
#include "rigid/solver/contact_rows.hpp"

namespace weft::rigid {

struct SortedManifolds {
  Storage<u32> order;
  Storage<GraphEdge> edges;
  Storage<Manifold> manifolds;
  Storage<BucketRange> ranges;
  Storage<SolverBody> solver_bodies;

  /// Returns the impulse that a contact is likely to need in this step: that of the last step, plus what would stop its
  /// approach. The approach counts as 0.1 m/s more, about half of a step's fall, so that a new contact at rest gets a
  /// part. One that is far from closing gets little, or the hundreds between two concave bodies would starve the few
  /// that touch.
  f32 estimated_impulse(GraphEdge edge, f32 seconds) const {
    const Manifold& manifold = manifolds[edge.manifold];
    f32 inverse_mass = 0;
    vec3f closing;
    if (edge.a != none) {
      inverse_mass += inverse_mass_of(edge.a);
      closing += solver_bodies[edge.a].without_contacts.linear;
    }
    if (edge.b != none) {
      inverse_mass += inverse_mass_of(edge.b);
      closing -= solver_bodies[edge.b].without_contacts.linear;
    }
    const f32 speed =
        dot(closing, vec3f(manifold.normal)) - max(manifold.points[0].arm_and_separation.w, 0.0F) / seconds;
    return manifold.impulse + max(speed + 0.1F, 0.005F) / inverse_mass;
  }

  /// A body of infinite mass may still turn, so it counts as 1 kg here.
  f32 inverse_mass_of(u32 body) const {
    return solver_bodies[body].inverse_mass.linear > 0 ? solver_bodies[body].inverse_mass.linear : 1;
  }
};

struct SplitLoadLayout {
  Uniform<StepParams> step;
  SortedManifolds sorted;
  MutStorage<SplitSums> sums;
};

inline void add_split_load(SplitLoadLayout res, Invocation ctx) {
  const BucketRange range = res.sorted.ranges[split_batch];
  for (u32 i = range.begin + ctx.global_id.x; i < range.end; i += ctx.workgroup_count.x * contact_group) {
    const GraphEdge edge = res.sorted.edges[res.sorted.order[i]];
    const f32 load = res.sorted.estimated_impulse(edge, res.step->seconds);
    if (edge.a != none) res.sums[edge.a].load.add(load * res.sorted.inverse_mass_of(edge.a));
    if (edge.b != none) res.sums[edge.b].load.add(load * res.sorted.inverse_mass_of(edge.b));
  }
}

/// Returns whether a contact's points must be found again in each substep, from the start of the step. Outside a large
/// heap, that also holds for a small part of a body that moves far for its own size, and for a pair with no points yet.
inline bool is_fast(const Manifold& manifold, const BodyPair& bodies, const SolverPose& a, const SolverPose& b,
                    f32 seconds) {
  const f32 swing = a.swing_radius * length(bodies.a.angular) + b.swing_radius * length(bodies.b.angular);
  const f32 travel = (distance(bodies.a.linear, bodies.b.linear) + swing) * seconds;
  const f32 leeway = max(a.leeway(), b.leeway());
  return travel > leeway * tracking_travel * min(a.size, b.size) || ((a.flags | b.flags) & SolverPose::turning) != 0 ||
         (leeway == 1 && (manifold.travel > tracking_travel || manifold.is_placeholder()));
}

struct PrepareLayout {
  Uniform<StepParams> step;
  SortedManifolds sorted;
  Storage<ColliderData> colliders;
  ShapePool pool;
  Storage<SolverPose> poses;
  MutStorage<GraphNode> graph_nodes;
  MutStorage<SplitSums> sums;
  MutStorage<Contact> contacts;
  MutStorage<ContactPoints> points;
  FastContacts fast_contacts;
};

inline void prepare_contact(PrepareLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.contacts.size()) return;
  const GraphEdge edge = res.sorted.edges[res.sorted.order[i]];
  const Manifold& manifold = res.sorted.manifolds[edge.manifold];
  const Surface a = res.colliders[manifold.key.a].surface;
  const Surface b = res.colliders[manifold.key.b].surface_at(res.pool, manifold.key.triangle);
  const bool is_idle = i >= res.sorted.ranges[direct_batch].end;
  Contact contact{
      .normal = manifold.normal,
      .arm_offset = manifold.arm_offset,
      .restitution = combined(a.restitution, b.restitution, min(a.combine_modes >> 8, b.combine_modes >> 8)),
      .body_a = res.colliders[manifold.key.a].body,
      .body_b = res.colliders[manifold.key.b].body,
      .point_count = manifold.point_count,
      .flags = manifold.flags | (is_idle ? Contact::idle : 0U),
      .key = manifold.key,
      .color = edge.color,
      .center_a = manifold.center_a,
      .impulse = manifold.impulse,
      .split = {1, 1},
      .rolling_friction = max(a.rolling_friction, b.rolling_friction),
      .spinning_friction = max(a.spinning_friction, b.spinning_friction)};
  if (i < res.sorted.ranges[split_batch].end && edge.color >= split_batch) {
    const f32 load = res.sorted.estimated_impulse(edge, res.step->seconds);
    if (edge.a != none)
      contact.split.x = max(res.sums[edge.a].load.value() / (load * res.sorted.inverse_mass_of(edge.a)), 1.0F);
    if (edge.b != none)
      contact.split.y = max(res.sums[edge.b].load.value() / (load * res.sorted.inverse_mass_of(edge.b)), 1.0F);
  }

  const BodyPair bodies = bodies_of(res.sorted.solver_bodies[contact.body_a], res.sorted.solver_bodies[contact.body_b]);
  const SolverPose& pose_a = res.poses[contact.body_a];
  const SolverPose& pose_b = res.poses[contact.body_b];
  const f32 scale = is_idle ? 1 : warm_start_scale(pose_a, pose_b);
  const f32 size = min(pose_a.size, pose_b.size);
  if (contact.rolling_friction + contact.spinning_friction > 0)
    contact.angular_impulse = scale * vec3f(manifold.angular_impulse);
  if (pose_a.has(SolverPose::kinematic) || pose_b.has(SolverPose::kinematic)) {
    contact.flags |= Contact::crushing;
    contact.max_impulse = pose_a.crushing_impulse + pose_b.crushing_impulse;
  }
  f32 min_tangent_speed = large_float;
  f32 separation = large_float;
  for (u32 k = 0; k < contact.point_count; ++k) {
    const vec4f place = manifold.points[k].arm_and_separation;
    res.points[i][k] = make_point(*res.step, contact, bodies, {place, scale * manifold.points[k].impulse});
    contact.approach[k] = -bodies.relative_velocity(row_of(contact, place.xyz()));
    min_tangent_speed = min(min_tangent_speed, length(tangent_velocity(contact, bodies, place.xyz())));
    separation = min(separation, place.w);
  }
  if (!is_idle && is_fast(manifold, bodies, pose_a, pose_b, res.step->seconds)) res.fast_contacts.add(contact, i);
  if (!is_idle && (edge.a == none || edge.b == none) && separation < -0.1F * size)
    res.graph_nodes[min(edge.a, edge.b)].flags.fetch_or(GraphNode::pressed);

  // A contact that slips slower than 1 cm/s is taken to stick, or less for a body below 10 cm. That is above what the
  // solver leaves of a resting one.
  const f32 static_friction_speed = resting_speed(size) / 3;
  const u32 rule = min(a.combine_modes & 255, b.combine_modes & 255);
  contact.friction = min_tangent_speed < static_friction_speed ? combined(a.static_friction, b.static_friction, rule)
                                                               : combined(a.friction, b.friction, rule);
  if (contact.has(Contact::guided)) {
    contact.friction = 0;
    contact.restitution = 0;
  }
  res.contacts[i] = contact;
}

inline constexpr Compute<add_split_load, contact_group> sum_split_loads;
inline constexpr Compute<prepare_contact, 64> prepare_contacts;

}  // namespace weft::rigid
