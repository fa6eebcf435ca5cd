// The search for neighbours that cloths, soft bodies and fluids share. Space is cut into cubic cells, which are wrapped
// onto a table of buckets, and points are sorted by their bucket. So space has no bounds, and the cells of a row along
// x are one run of points (Teschner and others, "Optimized Spatial Hashing for Collision Detection of Deformable
// Objects", 2003).
#pragma once

#include <weft/kernel.hpp>
#include <weft/kernel/bucket_range.hpp>

namespace weft::deformable {

struct GridShape {
  f32 inverse_cell = 1;
  u32 buckets = 0;  ///< A power of two, from `least_buckets` on.

  /// The rows of y and of z are this far apart in the table. Any 4 × 4 × 4 cells have buckets of their own in a table
  /// of `least_buckets` or more, so a search meets no point twice.
  static constexpr u32 y_stride = 0x9e3779b1U * 4;
  static constexpr u32 z_stride = 0x85ebca6bU * 16;
  static constexpr u32 least_buckets = 64;

  vec3i cell_of(vec3f point) const { return vec3i(floor(clamp(inverse_cell * point, -1e9F, 1e9F))); }

  u32 bucket_of(vec3i cell) const {
    const vec3u word(cell);
    return (word.x + y_stride * word.y + z_stride * word.z) & (buckets - 1);
  }
};

struct Grid {
  Uniform<GridShape> shape;
  Storage<BucketRange> ranges;

  /// Calls `visit(place)` once for each point within `reach` of `point`, and for some others, in an order that is the
  /// same on every run. `place` is the point's index in the sorted order. `reach` is under 1½ cells.
  template <class Visit>
  void for_each_near(vec3f point, f32 reach, const Visit& visit) const {
    const vec3i low = shape->cell_of(point - reach);
    const vec3i high = min(shape->cell_of(point + reach), low + 3);
    for (i32 z = low.z; z <= high.z; ++z) {
      for (i32 y = low.y; y <= high.y; ++y) {
        const u32 first = shape->bucket_of({low.x, y, z});
        const u32 last = shape->bucket_of({high.x, y, z});
        // A row that wraps around the table's end is two runs.
        const u32 runs = last < first ? 2 : 1;
        for (u32 run = 0; run < runs; ++run) {
          const u32 end = ranges[run + 1 < runs ? shape->buckets - 1 : last].end;
          for (u32 place = ranges[run == 0 ? first : 0].begin; place < end; ++place) visit(place);
        }
      }
    }
  }
};

}  // namespace weft::deformable
