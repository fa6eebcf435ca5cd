// Finds the points of fast contacts again before each substep, with the bodies where they are by then, and following
// their rotations. So a bat meets the ball with the normal that it has at that moment, and a marble that passes an edge
// is not stopped by where the edge's tangent plane used to be.
//
// The bodies' velocities hold the warm start of the old points. The difference that the new points make goes through
// `SplitSums`, whose order does not matter, and `integrate_velocity` applies it.
#pragma once

#include "rigid/collision/contact_cache.hpp"
#include "rigid/collision/narrow_phase.hpp"
#include "rigid/solver/contact_rows.hpp"

namespace weft::rigid {

struct FastContactLayout {
  Uniform<u32> substep;
  Uniform<StepParams> step;
  Storage<BucketRange> ranges;
  Storage<Body> bodies;
  Storage<ColliderData> colliders;
  Storage<Proxy> proxies;
  ShapePool pool;
  Storage<SolverBody> solver_bodies;
  Storage<SolverPose> poses;
  MutStorage<Contact> contacts;
  MutStorage<ContactPoints> points;
  MutStorage<SplitSums> sums;
  FastContacts fast_contacts;
};

/// Returns a collider's likely motion in a substep. Its position is from `origin`, which keeps the numbers small.
inline ColliderSweep sweep_in(const FastContactLayout& res, u32 index, const Substep& substep, vec3f origin) {
  const ColliderData& collider = res.colliders[index];
  const SolverBody& body = res.solver_bodies[collider.body];
  const SolverPose& pose = res.poses[collider.body];
  const Velocity velocity = *res.substep == 0 ? body.without_contacts : body.velocity;
  const vec3f fall = pose.has(SolverPose::supported) ? vec3f() : substep.seconds * vec3f(pose.acceleration);
  const Quat rotation = rotation_at(body, pose, substep.begin);
  const vec3f lever_arm = rotation * (collider.pose.position - res.bodies[collider.body].local_center);
  const vec3f center = (vec3f(pose.center) - origin) + body.displacement_at(substep.begin).linear;
  return {collider.geometry,
          {center + lever_arm, rotation * collider.pose.rotation},
          lever_arm,
          substep.seconds * (velocity.linear + fall),
          substep.seconds * velocity.angular};
}

/// Returns a contact's manifold for a substep. Its separations are carried back to the start of the step. It has no
/// points if the old ones are to stay.
template <bool Boxes>
Manifold find_substep_points(const FastContactLayout& res, const Contact& contact, const Substep& substep,
                             bool carries) {
  const vec3f origin = res.poses[contact.body_a].center;
  const ColliderSweep a = sweep_in(res, contact.key.a, substep, origin);
  const ColliderSweep b = sweep_in(res, contact.key.b, substep, origin);
  const Proxy& proxy_a = res.proxies[contact.key.a];
  const Proxy& proxy_b = res.proxies[contact.key.b];
  Manifold manifold{.key = contact.key};
  const f32 margin = proxy_a.skin + proxy_b.skin + distance(a.path, b.path);
  const Meeting meeting = find_points<Boxes, true>(res.pool, a, b, {margin, slop_of(proxy_a, proxy_b)}, manifold);
  const f32 fraction = meeting.fraction;
  // A triangle goes on carrying a body that has slid onto its neighbour, whose contact has no warm start in this step.
  const bool has_slid_off = meeting.distance <= slop_of(proxy_a, proxy_b) && manifold.is_placeholder();
  if (carries && has_slid_off && contact.key.triangle != none) return {};
  const vec3f normal = manifold.normal;
  if (manifold.point_count == 0 || pushes_backward(proxy_a, normal) || pushes_backward(proxy_b, -normal)) {
    manifold.point_count = 1;
    manifold.points[0].arm_and_separation.w = out_of_reach;
  }
  const Velocity moved_a =
      res.solver_bodies[contact.body_a].displacement_at(substep.begin) + fraction * Velocity{a.path, a.turn};
  const Velocity moved_b =
      res.solver_bodies[contact.body_b].displacement_at(substep.begin) + fraction * Velocity{b.path, b.turn};
  for (u32 k = 0; k < manifold.point_count; ++k) {
    vec4f& place = manifold.points[k].arm_and_separation;
    place.w -=
        jacobian_times(point_jacobian(normal, place.xyz(), place.xyz() + vec3f(manifold.arm_offset)), moved_a, moved_b);
  }
  manifold.center_a = vec3f(manifold.center_a) + origin;
  return manifold;
}

/// Gives a contact the points of `manifold`. Each old point's impulses go to the nearest new one.
inline void replace_points(const FastContactLayout& res, u32 index, Manifold manifold) {
  Contact& contact = res.contacts[index];
  ContactPoints& points = res.points[index];
  const BodyPair bodies = bodies_of(res.solver_bodies[contact.body_a], res.solver_bodies[contact.body_b]);
  BodyPair change{{}, {}, bodies.inverse_mass_a, bodies.inverse_mass_b};
  const bool keeps = keeps_impulses(contact.normal, manifold.normal) && !manifold.is_placeholder();
  vec4f totals;
  f32 approach = 0;
  for (u32 k = 0; k < contact.point_count; ++k) {
    const ContactPoint point = points[k];
    const u32 nearest = nearest_point(manifold, point.arm);
    change.apply_impulse(row_of_impulse(contact, point), -1);
    totals[nearest] += point.total_impulse;
    approach = max(approach, contact.approach[k]);
    if (keeps) manifold.points[nearest].impulse += vec4f(vec3f(point.friction_impulse), point.normal_impulse);
  }
  if (!keeps) {
    change.apply_impulse({{}, contact.angular_impulse, contact.angular_impulse}, -1);
    contact.angular_impulse = vec3f();
  }
  contact.normal = manifold.normal;
  contact.arm_offset = manifold.arm_offset;
  contact.center_a = manifold.center_a;
  contact.point_count = manifold.point_count;
  vec4f approaches;
  for (u32 k = 0; k < manifold.point_count; ++k) {
    ContactPoint point = make_point(*res.step, contact, bodies, manifold.points[k]);
    point.total_impulse = totals[k];
    points[k] = point;
    change.apply_impulse(row_of_impulse(contact, point), 1);
    approaches[k] = totals != vec4f() ? approach : -bodies.relative_velocity(row_of(contact, point.arm));
  }
  contact.approach = approaches;
  if (index >= res.ranges[direct_batch].begin) return;
  if (change.a != Velocity()) add_change(res.sums[contact.body_a], change.a, 1);
  if (change.b != Velocity()) add_change(res.sums[contact.body_b], change.b, 1);
}

/// Returns whether a body glides on a plane or on a triangle's face, and hardly swings. Its points then stay right.
inline bool glides(const FastContactLayout& res, const Contact& contact) {
  const Proxy& ground = res.proxies[contact.key.b];
  const f32 swing = length(res.solver_bodies[contact.body_a].velocity.angular) * res.poses[contact.body_a].swing_radius;
  if (swing * res.step->seconds > 0.1F * tracking_travel * res.poses[contact.body_a].size) return false;
  if (contact.key.triangle == none) return ground.geometry.type == ShapeType::plane;
  const vec3f face = ground.rotation * normal_of(res.pool.triangle(ground.geometry, contact.key.triangle));
  return abs(dot(face, vec3f(contact.normal))) > 0.99999F;
}

template <bool Boxes>
void track_contact(FastContactLayout res, Invocation ctx) {
  const u32 count = res.fast_contacts.counters[0].fast_contacts.load();
  for (u32 place = ctx.global_id.x; place < count; place += ctx.workgroup_count.x * contact_group) {
    const u32 i = res.fast_contacts.indices[place];
    const Contact& contact = res.contacts[i];
    const bool are_boxes = res.proxies[contact.key.a].geometry.type == ShapeType::box &&
                           res.proxies[contact.key.b].geometry.type == ShapeType::box;
    const u32 refinement = bodies_of(res.solver_bodies[contact.body_a], res.solver_bodies[contact.body_b]).refinement();
    const Substep substep = substep_of(*res.step, refinement, *res.substep);
    if (are_boxes != Boxes || !substep.exists) continue;
    bool carries = false;
    for (u32 k = 0; k < contact.point_count; ++k) carries = carries || res.points[i][k].normal_impulse > 0;
    if (!Boxes && carries && glides(res, contact)) continue;
    const Manifold manifold = find_substep_points<Boxes>(res, contact, substep, carries);
    if (manifold.point_count != 0) replace_points(res, i, manifold);
  }
}

inline constexpr Compute<track_contact<true>, contact_group> track_boxes;
inline constexpr Compute<track_contact<false>, contact_group> track_others;

}  // namespace weft::rigid
