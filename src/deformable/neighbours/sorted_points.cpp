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
  SortedPoints sorted{commands.scratch<GridShape>(1), commands.scratch<u32>(buckets + 1),
                      commands.scratch<u32>(points.size())};
  const Buffer<u32> keys = commands.scratch<u32>(points.size());
  const auto counted = [&]<class T>(const View<T>& view) { return count ? view.first(*count) : view; };
  commands.dispatch_groups(fit_grid, {GridShape{cell, buckets}, counted(points), sorted.shape}, 1);
  commands.dispatch_over(bucket_points, {sorted.shape, counted(points), keys, sorted.order}, counted(points));
  // `bucket_sort` asserts on its keys. After a kernel that asserts, a read waits for all queued steps and not only its
  // own.
  sort_by_key(commands, counted(keys), counted(sorted.order),
              SortOptions{.end_bit = static_cast<u32>(std::bit_width(buckets))});
  commands.dispatch_over(find_bucket_starts, {counted(keys), sorted.starts}, sorted.starts);
  return sorted;
}

}  // namespace weft::deformable
