// Queries of cloths, soft bodies and fluids from your own kernels. A kernel header includes this file, and puts a
// `DeformableQuery` in its layout.
#pragma once

#include <weft/detail/rigid/hits.hpp>
#include <weft/detail/rigid/moving_triangle.hpp>

namespace weft::rigid {

/// Where a moving sphere meets a triangle that moves too.
struct DeformableSphereHit {
  vec3f center;  ///< Where the sphere's centre is when it just touches.
  vec3f normal;  ///< From the triangle to that.
  /// These two are the same for a sphere that stays on that point of the triangle until the end of the path.
  vec3f center_at_end;
  vec3f normal_at_end;
  vec3f velocity;    ///< Of that sphere.
  vec3f weights;     ///< The barycentric coordinates of that point.
  f32 fraction = 2;  ///< The part of the path that lies before the hit, or more than 1 for a miss.
};

/// A bounding volume hierarchy over the triangles of a world's cloths and soft bodies and over the particles of its
/// fluids, as bindings that a kernel only reads. Bind to it what `World::deformable_query` or `Step::deformable_query`
/// returns. Its data members are no part of the API.
///
/// A cloth is its triangles, which are met from both sides. A soft body is met only from outside. A leaf is named by
/// its index, which for a world with one system starts as that of `deformable::Surfaces::triangles` does.
struct DeformableQuery {
  Storage<detail::BvhNode> nodes;
  Storage<detail::DeformableLeaf> leaves;
  Storage<detail::CornerVelocities> velocities;  ///< It is empty outside a step.

  u32 root() const { return nodes.empty() ? none : 0; }

  /// Returns the ray's first hit. A ray that is not finite hits nothing.
  Hit cast(Ray ray) const {
    Hit first;
    const u32 node = all(isfinite(ray.origin) & isfinite(ray.path)) ? root() : none;
    detail::BroadPhase::traverse_nearest_first(nodes, node, ray.origin, ray.path, first.fraction, [&](u32 leaf) {
      const Hit hit = intersect(leaf, ray);
      if (hit.is_hit() && detail::comes_before(hit, first)) first = hit;
      return false;
    });
    return first;
  }

  /// Casts a ray, whose path is not zero, against one leaf alone.
  Hit intersect(u32 leaf, Ray ray) const {
    const detail::DeformableLeaf& shape = leaves[leaf];
    if ((shape.groups & ray.mask) == 0 || (shape.is_solid && dot(shape.outward(), ray.path) > 0)) return {};
    const detail::RayEntry entry = shape.intersect(ray.origin, ray.path);
    if (!(entry.t >= 0 && entry.t <= 1)) return {};
    return shape.hit_at(ray.origin + entry.t * ray.path, entry.normal, entry.t);
  }

  /// Calls `visit(leaf)` for each leaf in the groups of `mask` whose bounding box a sphere crosses, in an order that is
  /// the same on every run. Within a step, a box holds its triangle's whole motion.
  template <class Visit>
  void for_each_leaf(vec3f origin, vec3f path, f32 radius, u32 mask, const Visit& visit) const {
    const detail::BroadPhase::SlabTest slabs(origin, path, vec3f(radius));
    const auto enters = [&](u32 /*node*/, detail::Aabb box) { return slabs.entry(box) <= 1; };
    detail::BroadPhase::traverse_tree(nodes, root(), enters, [&](u32 leaf) {
      if ((leaves[leaf].groups & mask) != 0) visit(leaf);
    });
  }

  /// Moves a sphere along a path in the last `seconds` of the step, until it is within `tolerance` of a leaf that is a
  /// triangle. It cannot pass through, however fast either moves. A radius counts as at least a hundredth of the
  /// triangle's longest edge.
  DeformableSphereHit intersect_sphere(u32 leaf, vec3f origin, vec3f path, f32 radius, f32 seconds,
                                       f32 tolerance) const {
    const detail::DeformableLeaf& shape = leaves[leaf];
    if (shape.is_ball()) return {};
    const detail::Triangle ends = shape.corners();
    detail::CornerVelocities rates;
    if (leaf < velocities.size()) rates = velocities[leaf];
    const detail::Triangle moves{seconds * rates[0], seconds * rates[1], seconds * rates[2]};
    radius = max(radius, detail::least_radius_in_edges * detail::longest_edge(ends));
    const detail::TriangleEntry entry =
        detail::cast_sphere_at_moving_triangle(ends, moves, origin, path, radius, tolerance);
    if (entry.fraction > 1) return {};

    const f32 left = 1 - entry.fraction;
    const vec3f face_at_end = normalize_or(shape.outward(), entry.normal);
    const vec3f face = normalize_or(
        cross(ends[1] - ends[0] - left * (moves[1] - moves[0]), ends[2] - ends[0] - left * (moves[2] - moves[0])),
        face_at_end);
    if (shape.is_solid && dot(face, entry.normal) < 0) return {};
    const vec3f center = origin + entry.fraction * path - entry.gap * entry.normal;
    const vec3f normal_at_end = rotation_between(face, face_at_end) * entry.normal;
    const vec3f velocity = detail::blend_corners(rates, entry.weights);
    const vec3f turning = cross(rates[1] - rates[0], ends[2] - ends[0]) + cross(ends[1] - ends[0], rates[2] - rates[0]);
    const vec3f spin = cross(face_at_end, turning) / length(shape.outward());
    return {.center = center,
            .normal = entry.normal,
            .center_at_end = center + left * seconds * velocity + radius * (normal_at_end - entry.normal),
            .normal_at_end = normal_at_end,
            .velocity = velocity + radius * cross(spin, normal_at_end),
            .weights = entry.weights,
            .fraction = entry.fraction};
  }
};

}  // namespace weft::rigid
