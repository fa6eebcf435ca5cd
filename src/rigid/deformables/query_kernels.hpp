// The part of a world's queries that meets deformables. These kernels run after those of collision/query_kernels.hpp,
// and add to their results.
#pragma once

#include <weft/rigid/deformable_query.hpp>

#include "rigid/collision/swept_shape.hpp"

namespace weft::rigid {

inline void log_deformable_hit(FindingLog log, u32 query, Hit hit) {
  log.add(query, {hit.deformable.serial, min(hit.triangle, hit.particle)}, hit);
}

struct DeformableRayLayout {
  DeformableQuery deformables;
  Storage<Ray> rays;
  MutStorage<Hit> hits;
};

inline void cast_ray_at_deformables(DeformableRayLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.rays.size()) return;
  const Hit hit = res.deformables.cast(res.rays[i]);
  if (comes_before(hit, res.hits[i])) res.hits[i] = hit;
}

struct AllDeformableHitsLayout {
  DeformableQuery deformables;
  Storage<Ray> rays;
  FindingLog log;
};

/// Only the first hit on each deformable counts, and a query may meet thousands of a fluid's particles. Those mostly
/// follow one another, so this keeps the first of each run and logs that alone.
class HitRun {
 public:
  HitRun(FindingLog log, u32 query) : log_(log), query_(query) {}

  void add(Hit hit) {
    if (hit.deformable.serial != first_.deformable.serial) flush();
    if (comes_before(hit, first_)) first_ = hit;
  }

  void flush() {
    if (first_.is_hit()) log_deformable_hit(log_, query_, first_);
    first_ = Hit();
  }

 private:
  FindingLog log_;
  u32 query_;
  Hit first_;
};

inline void list_deformable_hits_of_ray(AllDeformableHitsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.rays.size() || res.rays[i].path == vec3f()) return;
  const Ray ray = res.rays[i];
  HitRun run(res.log, i);
  res.deformables.for_each_leaf(ray.origin, ray.path, 0, ray.mask, [&](u32 leaf) {
    const Hit hit = res.deformables.intersect(leaf, ray);
    if (hit.is_hit()) run.add(hit);
  });
  run.flush();
}

/// Returns a hit at the start of the path if that lies within a soft body, which is so if the first skin that a ray
/// from there meets is seen from behind. The ray's direction is along no axis or diagonal, where meshes have their
/// edges.
inline Hit enclosing_solid(DeformableQuery deformables, ShapeQuery query) {
  const vec3f direction(0.3187F, 0.8213F, 0.4732F);
  const vec3f origin = query.pose.position;
  Hit hit;
  f32 reach = 0.01F * large_float;
  BroadPhase::traverse_nearest_first(deformables.nodes, deformables.root(), origin, direction, reach, [&](u32 index) {
    const DeformableLeaf& leaf = deformables.leaves[index];
    if (!leaf.is_solid || (leaf.groups & query.mask) == 0) return false;
    const RayEntry entry = leaf.intersect(origin, direction);
    if (!(entry.t >= 0 && entry.t < reach)) return false;
    reach = entry.t;
    hit = dot(leaf.outward(), direction) > 0 ? leaf.hit_at(origin, -entry.normal, 0) : Hit();
    return false;
  });
  return hit;
}

/// The leaf is taken as a sphere or as a mesh, whose frame is at its first corner.
inline Hit sweep_at_leaf(ShapePool pool, Geometry shape, ShapeQuery query, DeformableLeaf leaf, f32 tolerance) {
  const Geometry other{vec3f(leaf.radius), leaf.radius, leaf.is_ball() ? ShapeType::sphere : ShapeType::mesh};
  const Triangle corners = leaf.corners();
  const ShapePair shapes = make_shape_pair(shape, query.pose, other, {corners[0]}, query.path);
  const ConvexPair pair(pool, shapes, Triangle{vec3f(), corners[1] - corners[0], corners[2] - corners[0]});
  const ShapeTouch touch = first_touch(pair, shapes, tolerance);
  return touch.fraction > 1 ? Hit() : leaf.hit_at(touch.point, touch.normal, touch.fraction);
}

struct DeformableShapeLayout {
  Constant<bool> sweeps;
  /// Without this, nothing is added to the log, and its `hits` hold the first hit of each query.
  Constant<bool> finds_all;
  Uniform<Geometry> shape;
  ShapePool pool;
  DeformableQuery deformables;
  Storage<ShapeQuery> queries;
  FindingLog log;
};

inline void query_shape_at_deformables(DeformableShapeLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.queries.size()) return;
  const ShapeQuery query = res.queries[i];
  const SweptShape swept(*res.shape, query, res.sweeps);

  Hit first;
  if (!res.finds_all) first = res.log.hits[i];
  HitRun run(res.log, i);
  const auto take = [&](Hit hit) {
    if (!hit.is_hit()) return;
    if (res.finds_all) run.add(hit);
    if (!res.finds_all && comes_before(hit, first)) first = hit;
  };
  const auto enters = [&](u32 /*node*/, Aabb box) { return swept.enters(box, first.fraction); };
  BroadPhase::traverse_tree(res.deformables.nodes, res.deformables.root(), enters, [&](u32 index) {
    const DeformableLeaf& leaf = res.deformables.leaves[index];
    if ((leaf.groups & query.mask) != 0) take(sweep_at_leaf(res.pool, *res.shape, query, leaf, swept.tolerance()));
  });
  take(enclosing_solid(res.deformables, query));
  run.flush();
  if (!res.finds_all) res.log.hits[i] = first;
}

inline constexpr Compute<cast_ray_at_deformables, 64> cast_rays_at_deformables;
inline constexpr Compute<list_deformable_hits_of_ray, 64> list_deformable_ray_hits;
inline constexpr Compute<query_shape_at_deformables, 64> query_shapes_at_deformables;

}  // namespace weft::rigid
