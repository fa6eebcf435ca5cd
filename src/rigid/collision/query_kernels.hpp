// The kernels behind a world's queries, with one invocation for each query. A sweep is conservative advancement against
// each leaf that the shape's moving box reaches, and an overlap is a sweep with no path.
#pragma once

#include <weft/rigid/collision_query.hpp>

#include "rigid/collision/swept_shape.hpp"

namespace weft::rigid {

/// The bodies that a whole batch of queries leaves out.
struct IgnoredBodies {
  Storage<BodyId> sorted;

  bool has(BodyId body) const {
    u32 first = 0;
    for (u32 end = sorted.size(); first < end;) {
      const u32 middle = (first + end) / 2;
      const BodyId other = sorted[middle];
      const bool is_before = other.index < body.index || (other.index == body.index && other.serial < body.serial);
      first = is_before ? middle + 1 : first;
      end = is_before ? end : middle;
    }
    return first < sorted.size() && is_same_body(sorted[first], body);
  }
};

struct RayLayout {
  CollisionQuery world;
  IgnoredBodies ignored;
  Storage<Ray> rays;
  MutStorage<Hit> hits;
};

inline void cast_ray(RayLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i < res.rays.size())
    res.hits[i] = res.world.cast(res.rays[i], [&](BodyId body) { return res.ignored.has(body); });
}

struct AllRayHitsLayout {
  CollisionQuery world;
  IgnoredBodies ignored;
  Storage<Ray> rays;
  FindingLog log;
};

inline void list_hits_of_ray(AllRayHitsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.rays.size() || res.rays[i].path == vec3f()) return;
  const Ray ray = res.rays[i];
  res.world.for_each_leaf(ray.origin, ray.path, [&](BvhLeaf leaf) {
    const ColliderData& collider = res.world.colliders[leaf.collider];
    if (!blocks(collider, ray.mask, ray.ignored, [&](BodyId body) { return res.ignored.has(body); })) return;
    const LeafHit hit = res.world.intersect(leaf, ray.origin, ray.path);
    if (!hit.is_hit()) return;
    res.log.add(i, leaf,
                collider.hit_at(res.world.broad_phase.pool, hit.leaf.triangle, ray.origin + hit.fraction * ray.path,
                                hit.normal, hit.fraction));
  });
}

struct ShapeQueryLayout {
  Constant<bool> sweeps;
  /// Without this, nothing is added to the log, and its `hits` take the first hit of each query.
  Constant<bool> finds_all;
  Uniform<Geometry> shape;
  CollisionQuery world;
  IgnoredBodies ignored;
  Storage<ShapeQuery> queries;
  FindingLog log;
};

inline void query_shape(ShapeQueryLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.queries.size()) return;
  const ShapeQuery query = res.queries[i];
  const BroadPhase broad_phase = res.world.broad_phase;
  const SweptShape swept(*res.shape, query, res.sweeps);

  Hit first;
  const auto enters = [&](u32 /*node*/, Aabb box) { return swept.enters(box, first.fraction); };
  broad_phase.traverse(broad_phase.first_node(), enters, [&](BvhLeaf leaf) {
    const ColliderData& collider = res.world.colliders[leaf.collider];
    if (!blocks(collider, query.mask, query.ignored, [&](BodyId body) { return res.ignored.has(body); })) return;
    const Proxy other = broad_phase.proxies[leaf.collider];
    if (res.sweeps && other.faces_away_from(query.pose.position)) return;
    const ShapePair shapes = make_shape_pair(*res.shape, query.pose, other.geometry, other.pose(), query.path);
    const ShapeTouch touch =
        first_touch(ConvexPair(broad_phase.pool, shapes, leaf.triangle), shapes, swept.tolerance());
    if (touch.fraction > 1) return;
    const Hit hit = collider.hit_at(broad_phase.pool, leaf.triangle, touch.point, touch.normal, touch.fraction);
    if (res.finds_all) {
      res.log.add(i, leaf, hit);
    } else if (comes_before(hit, first)) {
      first = hit;
    }
  });
  if (!res.finds_all) res.log.hits[i] = first;
}

inline constexpr Compute<cast_ray, 64> cast_rays;
inline constexpr Compute<list_hits_of_ray, 64> list_ray_hits;
inline constexpr Compute<query_shape, 64> query_shapes;

}  // namespace weft::rigid
