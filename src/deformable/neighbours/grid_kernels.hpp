#pragma once

#include <algorithm>

#include "deformable/neighbours/grid.hpp"

namespace weft::deformable {

inline bool is_in_grid(vec3f point) { return all(isfinite(point) & less_than(abs(point), vec3f(1e20F))); }

struct FitGridLayout {
  Uniform<GridShape> scattered;
  Storage<vec4f> points;
  MutStorage<GridShape> shapes;
};

inline constexpr u32 grid_samplers = 32;

/// Lays the rows out in the table as they lie in space, if a few layers of a sample's box fit in it. Rows that are
/// read together then stay in a cache together, and no two share a bucket. Points beyond the box wrap around it.
inline void fit_grid_to_points(FitGridLayout res, Invocation ctx, Workgroup<std::array<vec4f, grid_samplers>> boxes) {
  constexpr u32 samples_each = 16;
  GridShape shape = *res.scattered;
  const auto count = static_cast<u32>(res.points.size());
  vec4f box(-1e9F);  // The greatest x and z, and the greatest −x and −z.
  for (u32 k = 0; k < samples_each; ++k) {
    if (count == 0) break;
    const vec3f point = res.points[(ctx.local_index * samples_each + k) * 0x9e3779b1U % count].xyz();
    if (is_in_grid(point)) box = max(box, vec4f(shape.scaled(point).xz(), -shape.scaled(point).xz()));
  }
  (*boxes)[ctx.local_index] = box;
  workgroup_barrier();
  if (ctx.local_index != 0) return;
  for (const vec4f other : *boxes) box = max(box, other);
  const vec2f sizes = ceil(1.05F * max(box.xy() + box.zw(), 0.0F)) + vec2f(8, 4);
  if (5 * sizes.x * sizes.y <= static_cast<f32>(shape.buckets)) {
    shape.z_stride = static_cast<u32>(sizes.x);
    shape.y_stride = shape.z_stride * static_cast<u32>(sizes.y);
  }
  res.shapes[0] = shape;
}

struct BucketPointsLayout {
  Storage<GridShape> shapes;
  Storage<vec4f> points;
  MutStorage<u32> buckets;
  MutStorage<u32> order;
};

inline void bucket_point(BucketPointsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.points.size()) return;
  const GridShape shape = res.shapes[0];
  const vec3f point = res.points[i].xyz();
  res.buckets[i] = is_in_grid(point) ? shape.bucket_of(shape.cell_of(point)) : shape.buckets;
  res.order[i] = i;
}

struct BucketStartsLayout {
  Storage<u32> buckets;  ///< Of each point, in rising order.
  MutStorage<u32> starts;
};

inline void find_bucket_start(BucketStartsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.starts.size()) return;
  res.starts[i] = static_cast<u32>(std::lower_bound(res.buckets.begin(), res.buckets.end(), i) - res.buckets.begin());
}

inline constexpr Compute<fit_grid_to_points, grid_samplers> fit_grid;
inline constexpr Compute<bucket_point, 256> bucket_points;
inline constexpr Compute<find_bucket_start, 128> find_bucket_starts;

}  // namespace weft::deformable
