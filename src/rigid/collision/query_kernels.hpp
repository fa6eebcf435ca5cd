// The kernels behind `World::cast`, `sweep` and `overlap`, with one invocation for each query. A sweep is conservative
// advancement against each leaf that the shape's moving box reaches, and an overlap is a sweep with no path.
#pragma once

#include <weft/rigid/collision_query.hpp>

#include "rigid/collision/convex_pair.hpp"

namespace weft::rigid {

struct RayLayout {
  CollisionQuery world;
  Storage<Ray> rays;
  MutStorage<Hit> hits;
};

inline void cast_ray(RayLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i < res.rays.size()) res.hits[i] = res.world.cast(res.rays[i]);
}

struct ShapeQuery {
  Pose pose;
  packed_vec3f path;
  u32 mask;
};

struct ShapeQueryLayout {
  Constant<bool> sweeps;
  Uniform<Geometry> shape;
  CollisionQuery world;
  Storage<ShapeQuery> queries;
  MutStorage<Hit> hits;           ///< Only a sweep writes these.
  MutStorage<Atomic<u32>> count;  ///< It counts all overlaps, also those that do not fit.
  MutStorage<vec2u> overlaps;     ///< Each is a query's index and a body's, in no particular order.
};

inline void query_shape(ShapeQueryLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.queries.size()) return;
  const ShapeQuery query = res.queries[i];
  const BroadPhase broad_phase = res.world.broad_phase;
  const Aabb start = swept_aabb(*res.shape, query.pose, {}, 0);
  const BroadPhase::SlabTest slabs(query.pose.position, query.path, 0.5F * (start.high - start.low));
  // Advancement only approaches a surface, so a sweep stops within a thousandth of its shape's radius.
  const f32 tolerance = res.sweeps ? 1e-3F * res.shape->inner_radius : 0;

  Hit first;
  const auto enters = [&](u32 /*node*/, Aabb box) {
    return res.sweeps ? slabs.entry(box) <= first.fraction : box.overlaps(start);
  };
  broad_phase.traverse(broad_phase.first_node(), enters, [&](BvhLeaf leaf) {
    if (!broad_phase.proxies[leaf.collider].blocks(query.mask)) return;
    const Proxy other = broad_phase.proxies[leaf.collider];
    if (res.sweeps && other.faces_away_from(query.pose.position)) return;
    const ShapePair shapes = make_shape_pair(*res.shape, query.pose, other.geometry, other.pose(), query.path);
    ConvexPair pair(broad_phase.pool, shapes, leaf.triangle);
    const f32 fraction = conservative_advancement([&](f32 at) { return pair.measure(at); }, shapes.path, tolerance);
    const Separation found = pair.found();
    if (found.distance > tolerance) return;
    if (!res.sweeps) {
      const u32 slot = res.count[0].fetch_add(1);
      if (slot < res.overlaps.size()) res.overlaps[slot] = {i, other.body};
    } else if (fraction < first.fraction || (fraction == first.fraction && other.body < first.body.index)) {
      const vec3f point = shapes.frame * (shapes.is_swapped ? found.witness - fraction * shapes.path : found.witness);
      first = res.world.colliders[leaf.collider].hit_at(
          broad_phase.pool, leaf.triangle, point,
          shapes.frame.rotation * (shapes.is_swapped ? -found.normal : found.normal), fraction);
    }
  });
  if (res.sweeps) res.hits[i] = first;
}

inline constexpr Compute<cast_ray, 64> cast_rays;
inline constexpr Compute<query_shape, 64> query_shapes;

}  // namespace weft::rigid
