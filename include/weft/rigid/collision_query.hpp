// Ray casts from your own kernels. A kernel header includes this file, and puts a `CollisionQuery` in its layout.
#pragma once

#include <weft/detail/rigid/broad_phase.hpp>
#include <weft/detail/rigid/hits.hpp>
#include <weft/detail/rigid/smooth_normal.hpp>
#include <weft/detail/rigid/sphere_cast.hpp>

namespace weft::rigid {

/// Where a moving sphere meets a leaf.
struct SphereHit {
  vec3f normal;      ///< It points out of what was hit.
  f32 fraction = 2;  ///< The part of the path that lies before the hit, or more than 1 for a miss.
  f32 gap = 0;       ///< The distance that is left between the two there, which is negative for an overlap.
};

/// A world's colliders, as bindings that a kernel only reads. Bind to it what `World::collision_query` or
/// `Step::collision_query` returns. Its two data members are no part of the API.
///
/// A ray runs from `origin` to `origin + path`. It passes out of a convex collider or a moving mesh that it starts in,
/// and through a one-sided collider from behind.
struct CollisionQuery {
  detail::BroadPhase broad_phase;
  Storage<detail::ColliderData> colliders;

  /// Returns the ray's first hit, as `World::cast` does. A ray that is not finite hits nothing.
  Hit cast(Ray ray) const {
    return cast(ray, [](BodyId /*body*/) { return false; });
  }

  /// This ray also passes through the bodies for which `ignores(BodyId)` is true.
  template <class Ignores>
  Hit cast(Ray ray, const Ignores& ignores) const {
    const LeafHit hit =
        broad_phase.cast(detail::first_node_for(broad_phase, ray), ray.origin, ray.path,
                         [&](u32 index) { return detail::blocks(colliders[index], ray.mask, ray.ignored, ignores); });
    if (!hit.is_hit()) return {};
    return colliders[hit.leaf.collider].hit_at(broad_phase.pool, hit.leaf.triangle,
                                               ray.origin + hit.fraction * ray.path, hit.normal, hit.fraction);
  }

  /// Puts the ray's nearest hits at the start of `hits`, as `World::cast_all` orders them, and returns their number. If
  /// that is `N`, there may be more beyond the last.
  template <std::size_t N>
  u32 cast_all(Ray ray, std::array<Hit, N>& hits) const {
    return cast_all(ray, hits, [](BodyId /*body*/) { return false; });
  }

  template <std::size_t N, class Ignores>
  u32 cast_all(Ray ray, std::array<Hit, N>& hits, const Ignores& ignores) const {
    static_assert(N > 0, "cast_all needs room for a hit");
    constexpr u32 capacity = N;
    u32 count = 0;
    const detail::BroadPhase::SlabTest slabs(ray.origin, ray.path);
    const auto enters = [&](u32 /*node*/, detail::Aabb box) {
      return slabs.entry(box) <= (count == capacity ? hits[capacity - 1].fraction : 1.0F);
    };
    broad_phase.traverse(detail::first_node_for(broad_phase, ray), enters, [&](BvhLeaf leaf) {
      if (!detail::blocks(colliders[leaf.collider], ray.mask, ray.ignored, ignores)) return;
      const LeafHit found = intersect(leaf, ray.origin, ray.path);
      if (!found.is_hit()) return;
      const vec3f point = ray.origin + found.fraction * ray.path;
      detail::insert_hit(
          hits, count,
          colliders[leaf.collider].hit_at(broad_phase.pool, found.leaf.triangle, point, found.normal, found.fraction));
    });
    return count;
  }

  /// Returns the first hit among the colliders for which `accepts(ColliderInfo)` is true, sensors included. The ray
  /// must be finite, here and below.
  template <class Accepts>
  LeafHit closest_hit(vec3f origin, vec3f path, const Accepts& accepts) const {
    return broad_phase.cast(broad_phase.first_node(), origin, path,
                            [&](u32 index) { return accepts(collider(index)); });
  }

  /// Returns whether `closest_hit` would find a hit. It stops at the first that it meets, which suits a shadow ray.
  template <class Accepts>
  bool any_hit(vec3f origin, vec3f path, const Accepts& accepts) const {
    const auto accepts_index = [&](u32 index) { return accepts(collider(index)); };
    return broad_phase.cast(broad_phase.first_node(), origin, path, accepts_index, true).is_hit();
  }

  /// Calls `visit(BvhLeaf)` for each leaf whose bounding box the ray crosses, in an order that is the same on every
  /// run.
  template <class Visit>
  void for_each_leaf(vec3f origin, vec3f path, const Visit& visit) const {
    for_each_leaf(origin, path, 0, visit);
  }

  /// The same for a sphere that moves along the ray.
  template <class Visit>
  void for_each_leaf(vec3f origin, vec3f path, f32 radius, const Visit& visit) const {
    const detail::BroadPhase::SlabTest slabs(origin, path, vec3f(radius));
    broad_phase.traverse(
        broad_phase.first_node(), [&](u32 /*node*/, detail::Aabb box) { return slabs.entry(box) <= 1; }, visit);
  }

  /// Casts a ray, whose path is not zero, against one leaf alone.
  LeafHit intersect(BvhLeaf leaf, vec3f origin, vec3f path) const {
    LeafHit hit;
    broad_phase.intersect_leaf(leaf, origin, path, hit);
    return hit;
  }

  /// As `intersect`, but a moving mesh that is an open sheet has the thickness that contacts give it. So all that
  /// moves has an inside.
  LeafHit intersect_solid(BvhLeaf leaf, vec3f origin, vec3f path) const {
    LeafHit hit;
    broad_phase.intersect_leaf(leaf, origin, path, hit, true);
    return hit;
  }

  /// Moves a sphere along the ray until it is within `tolerance` of one leaf. If it overlaps the leaf from the start,
  /// that is a hit unless it is on its way out. A moving mesh is met as the convex pieces that its contacts have.
  SphereHit intersect_sphere(BvhLeaf leaf, vec3f origin, vec3f path, f32 radius, f32 tolerance) const {
    const detail::Proxy& proxy = broad_phase.proxies[leaf.collider];
    if (proxy.faces_away_from(origin)) return {};
    const Quat back = inverse(proxy.rotation);
    const detail::SphereEntry entry =
        detail::cast_sphere(broad_phase.pool, proxy.geometry, leaf.triangle, back * (origin - vec3f(proxy.position)),
                            back * path, radius, tolerance);
    return {proxy.rotation * entry.normal, entry.fraction, entry.gap};
  }

  /// `index` comes from a `BvhLeaf` or a `ContactKey`.
  ColliderInfo collider(u32 index) const {
    const detail::Proxy& proxy = broad_phase.proxies[index];
    const detail::ColliderData& data = colliders[index];
    return {.pose = proxy.pose(),
            .half_extents = proxy.geometry.half_extents(),
            .color = unpack4x8unorm(data.color).xyz(),
            .inner_radius = proxy.geometry.inner_radius,
            .type = proxy.geometry.type,
            .filter = proxy.filter,
            .body = {proxy.body, data.serial},
            .is_static = proxy.has(detail::Proxy::fixed),
            .is_sensor = proxy.has(detail::Proxy::sensor),
            .is_visible = !data.has(detail::ColliderData::hidden),
            .has_color = data.has(detail::ColliderData::has_color)};
  }

  /// Returns a normal for shading `point`, which lies on the triangle of a hit. It is smooth across edges of less
  /// than 35°, and it may point to either side.
  vec3f smooth_normal(BvhLeaf leaf, vec3f point) const {
    const detail::Proxy& proxy = broad_phase.proxies[leaf.collider];
    const vec3f local = inverse(proxy.rotation) * (point - vec3f(proxy.position));
    if (!proxy.geometry.has_triangles())
      return proxy.rotation * detail::piece_normal(broad_phase.pool, proxy.geometry, leaf.triangle, local);
    return proxy.rotation * detail::smooth_normal(broad_phase.pool, proxy.geometry, leaf.triangle, local);
  }
};

}  // namespace weft::rigid
