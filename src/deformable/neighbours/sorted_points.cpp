#include "deformable/neighbours/sorted_points.hpp"

#include <bit>
#include <weft/primitives.hpp>

#include "base/contract.hpp"
#include "neighbours/grid_kernels.weft.hpp"

namespace weft::deformable {

SortedPoints sort_points(Commands& commands, const View<vec4f>& points, f32 cell,
                         const std::optional<View<u32>>& count) {
  WEFT_EXPECTS(cell > 0);
  const u32 buckets = std::bit_ceil(max(static_cast<u32>(points.size()), GridShape::least_buckets));
  SortedPoints sorted{
      {1 / cell, buckets}, commands.scratch<BucketRange>(buckets + 1), commands.scratch<u32>(points.size())};
  const Buffer<u32> keys = commands.scratch<u32>(points.size());
  const auto counted = [&]<class T>(const View<T>& view) { return count ? view.first(*count) : view; };
  commands.dispatch_over(bucket_points, {sorted.shape, counted(points), keys, sorted.order}, counted(points));
  bucket_sort(commands, counted(keys), counted(sorted.order), sorted.ranges);
  return sorted;
}

}  // namespace weft::deformable
