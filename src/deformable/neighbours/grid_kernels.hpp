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
  res.buckets[i] = res.shape->bucket_of(res.shape->cell_of(res.points[i].xyz()));
  res.order[i] = i;
}

inline constexpr Compute<bucket_point, 256> bucket_points;

}  // namespace weft::deformable
