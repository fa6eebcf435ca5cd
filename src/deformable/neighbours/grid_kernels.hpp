#pragma once

#include "deformable/neighbours/grid.hpp"

namespace weft::deformable {

struct BucketPointsLayout {
  Uniform<GridShape> shape;
  Storage<vec4f> points;
  MutStorage<u32> buckets;
  MutStorage<u32> order;
};

inline void bucket_point(BucketPointsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.points.size()) return;
  const vec3f point = res.points[i].xyz();
  const bool is_in_space = all(isfinite(point) & less_than(abs(point), vec3f(1e20F)));
  res.buckets[i] = is_in_space ? res.shape->bucket_of(res.shape->cell_of(point)) : res.shape->buckets;
  res.order[i] = i;
}

inline constexpr Compute<bucket_point, 256> bucket_points;

}  // namespace weft::deformable
