// The search for neighbours among particles. Space is cut into cells, which are wrapped onto a table of buckets, and
// points are sorted by their bucket. So space has no bounds, and the cells of a row along x are one run of points
// (Teschner and others, "Optimized Spatial Hashing for Collision Detection of Deformable Objects", 2003). A cell is a
// cube that is halved along x, which shortens the runs and costs no more of them.
#pragma once

#include <weft/kernel.hpp>

namespace weft::deformable {

struct GridShape {
  f32 cell = 1;
  u32 buckets = 0;  ///< A power of two, from `least_buckets` on.
  /// The rows of y and of z are this far apart in the table. Any 8 × 4 × 4 cells must have buckets of their own, so
  /// that a search meets no point twice. These two scatter the rows, and do so in any table.
  u32 y_stride = 0x9e3779b1U * 8;
  u32 z_stride = 0x85ebca6bU * 32;

  static constexpr u32 least_buckets = 128;

  /// Returns the point in units of cells.
  vec3f scaled(vec3f point) const { return clamp(vec3f(2, 1, 1) * (1 / cell) * point, -1e9F, 1e9F); }
  vec3i cell_of(vec3f point) const { return vec3i(floor(scaled(point))); }

  u32 bucket_of(vec3i place) const {
    const vec3u word(place);
    return (word.x + y_stride * word.y + z_stride * word.z) & (buckets - 1);
  }
};

struct Grid {
  Storage<GridShape> shapes;  ///< There is one.
  Storage<u32> starts;        ///< Where each bucket begins in the sorted order, and where the last one ends.

  /// Calls `visit(begin, end)` for runs of the sorted order, which hold each point within `reach` of `point` once, and
  /// some others. Their order is the same on every run. `reach` is under 1½ of the cubes' edges.
  template <class Visit>
  void for_each_run(vec3f point, f32 reach, const Visit& visit) const {
    const GridShape shape = shapes[0];
    const vec3f center = shape.scaled(point);
    const f32 radius = reach / shape.cell;
    const vec2i low(floor(center.yz() - radius));
    const vec2i high = min(vec2i(floor(center.yz() + radius)), low + 3);
    for (i32 y = low.x; y <= high.x; ++y) {
      for (i32 z = low.y; z <= high.y; ++z) {
        const vec2f apart = max(abs(center.yz() - vec2f(vec2i(y, z)) - 0.5F) - 0.5F, 0.0F);
        const f32 square = radius * radius - dot(apart, apart);
        if (square < 0) continue;
        const f32 half_chord = 2 * fast::sqrt(square);
        const auto left = static_cast<i32>(floor(center.x - half_chord));
        const u32 first = shape.bucket_of({left, y, z});
        const u32 last = shape.bucket_of({min(static_cast<i32>(floor(center.x + half_chord)), left + 7), y, z});
        // A row that wraps around the table's end is two runs.
        const u32 runs = last < first ? 2 : 1;
        WEFT_NO_UNROLL for (u32 run = 0; run < runs; ++run)
            visit(starts[run == 0 ? first : 0], starts[run + 1 < runs ? shape.buckets : last + 1]);
      }
    }
  }

  /// Calls `visit(place)` for each point of those runs.
  template <class Visit>
  void for_each_near(vec3f point, f32 reach, const Visit& visit) const {
    for_each_run(point, reach, [&](u32 begin, u32 end) {
      for (u32 place = begin; place < end; ++place) visit(place);
    });
  }
};

}  // namespace weft::deformable
