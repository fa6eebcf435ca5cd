// Motion clamping, the last defence against tunnelling. Contacts are found along the velocities that a step starts
// with, and a body that is struck within the step goes elsewhere. So afterwards a ball of half each collider's inner
// radius is swept along its true path. A ball needs no rotations, and touches nothing that the body only grazes. It is
// swept against the static colliders, which also keeps a crushed body on its side. If it has left the bounds that its
// contacts were found in, it is swept against the moving ones too, along its path relative to each.
//
// At a hit the whole body's motion is cut short, and its velocity stays for the next step's contacts to act on. What
// was pushing it is held back too.
#pragma once

#include "rigid/collision/convex_pair.hpp"
#include "rigid/solver/contact_rows.hpp"
#include "rigid/solver/joint.hpp"

namespace weft::rigid {

struct ClampLayout {
  BroadPhase broad_phase;
  Exclusions exclusions;
  Storage<Body> bodies;
  Storage<ColliderData> colliders;
  Storage<SolverBody> solver_bodies;
  Storage<SolverPose> poses;
  MutStorage<GraphNode> graph_nodes;
  MutStorage<Clamp> clamps;
  MutStorage<Counters> counters;

  bool blocks(const Proxy& own, const Proxy& other) const {
    return other.body != own.body && !other.has(Proxy::sensor) && own.filter.meets(other.filter) &&
           !exclusions.has(own.body, other.body);
  }
};

/// The centre stops this far before a surface. That overlap is shallow enough for the next contact to push the right
/// way, and a shorter path cannot take the centre through anything that the collider was outside of.
inline f32 clamp_depth(const Proxy& own) { return 0.5F * own.geometry.inner_radius; }

inline bool has_left_bounds(const Proxy& own, vec3f path) {
  const vec3f expected = own.displacement;
  const f32 along = clamp(dot(path, expected) * inverse_or_zero(dot(expected, expected)), 0.0F, 1.0F);
  return distance(path, along * expected) > own.margin + clamp_depth(own);
}

/// Returns how the first collider from the node `root` on cuts the path short.
inline Clamp sweep_ball(const ClampLayout& res, const Proxy& own, vec3f path, u32 root) {
  Clamp clamp;
  const f32 radius = clamp_depth(own);
  const Geometry ball{vec3f(radius), radius, ShapeType::sphere};
  const f32 tolerance = 0.05F * radius;
  const Aabb bounds = swept_aabb(ball, own.pose(), path, 0);
  const auto enters = [&](u32 /*node*/, Aabb box) { return box.overlaps(bounds); };
  res.broad_phase.traverse(root, enters, [&](BvhLeaf leaf) {
    const Proxy other = res.broad_phase.proxies[leaf.collider];
    if (!res.blocks(own, other) || other.faces_away_from(own.position)) return;
    const Velocity moved = res.solver_bodies[other.body].displacement;
    const vec3f carry = moved.linear;
    // A straight path says nothing about a collider that has swung far. Its contacts follow it.
    if (length(moved.angular) * res.poses[other.body].swing_radius > max(radius, 0.25F * distance(path, carry))) return;
    const ShapePair shapes = make_shape_pair(ball, own.pose(), other.geometry, other.pose(), path - carry);
    ConvexPair pair(res.broad_phase.pool, shapes, leaf.triangle);
    const f32 fraction = conservative_advancement([&](f32 at) { return pair.measure(at); }, shapes.path, tolerance);
    const bool is_hit =
        pair.found().distance <= tolerance && -dot(pair.found().normal, shapes.path) > 1e-3F * length(shapes.path);
    if (is_hit && fraction < clamp.fraction) clamp = {(1 - fraction) * carry, fraction};
  });
  return clamp;
}

inline void clamp_motion(ClampLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.bodies.size() || !res.solver_bodies[i].is_simulated()) return;
  const Body& body = res.bodies[i];
  const Quat rotation = res.poses[i].rotation;
  const bool is_pressed = res.graph_nodes[i].has(GraphNode::pressed);
  Clamp clamp;
  for (u32 next = body.first_collider; next != none; next = res.colliders[next].next) {
    const vec3f lever_arm = res.colliders[next].pose.position - body.local_center;
    const vec3f path = res.solver_bodies[i].displacement.linear + (rotation * lever_arm - body.rotation * lever_arm);
    const Proxy& own = res.broad_phase.proxies[next];
    if (own.has(Proxy::sensor) || length(path) <= (is_pressed ? 1e-4F : 0.8F) * clamp_depth(own)) continue;
    // The static colliders come last, so that nothing carries it through one of them.
    for (u32 trees = has_left_bounds(own, path) ? 2 : 1; trees > 0; --trees) {
      const u32 root = trees == 2 ? res.broad_phase.first_node() : res.broad_phase.roots->fixed;
      const Clamp cut = sweep_ball(res, own, clamp.fraction * path + vec3f(clamp.carry), root);
      clamp = {cut.fraction * vec3f(clamp.carry) + vec3f(cut.carry), cut.fraction * clamp.fraction};
    }
  }
  if (clamp.fraction == 1) return;
  res.clamps[i] = clamp;
  res.counters[0].clamped_bodies.fetch_add(1);
  res.graph_nodes[i].flags.fetch_or(GraphNode::clamped);
}

struct HoldBackLayout {
  Storage<Contact> contacts;
  Storage<SolverBody> solver_bodies;
  Storage<SolverPose> poses;
  Storage<Clamp> clamps;
  MutStorage<GraphNode> graph_nodes;
  MutStorage<Counters> counters;
};

/// Keeps a dynamic body from running into a clamped one that it has pushed in this step.
inline void hold_back_pusher(HoldBackLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.contacts.size() || res.counters[0].clamped_bodies.load() == 0) return;
  const Contact& contact = res.contacts[i];
  const bool is_a_clamped = res.graph_nodes[contact.body_a].has(GraphNode::clamped);
  const bool is_b_clamped = res.graph_nodes[contact.body_b].has(GraphNode::clamped);
  if ((!is_a_clamped && !is_b_clamped) || contact.has(Contact::idle) || contact.impulse == 0) return;
  const auto shortfall = [&](u32 body, bool is_clamped) {
    const Clamp clamp = is_clamped ? res.clamps[body] : Clamp();
    return (1 - clamp.fraction) * res.solver_bodies[body].displacement.linear - vec3f(clamp.carry);
  };
  const vec3f normal = contact.normal;
  const vec3f short_a = shortfall(contact.body_a, is_a_clamped);
  const vec3f short_b = shortfall(contact.body_b, is_b_clamped);
  const f32 size = min(res.poses[contact.body_a].size, res.poses[contact.body_b].size);
  const f32 overrun = dot(normal, short_b - short_a) - 0.25F * size;
  const auto hold_back = [&](u32 body, f32 advance) {
    if (res.solver_bodies[body].is_simulated() && overrun > 0 && advance > 0)
      res.graph_nodes[body].held_back.raise(min(overrun / advance, 1.0F));
  };
  hold_back(contact.body_a, dot(normal, res.solver_bodies[contact.body_a].displacement.linear - short_a));
  hold_back(contact.body_b, -dot(normal, res.solver_bodies[contact.body_b].displacement.linear - short_b));
}

inline constexpr Compute<clamp_motion, 64> clamp_motions;
inline constexpr Compute<hold_back_pusher, 64> hold_back_pushers;

}  // namespace weft::rigid
