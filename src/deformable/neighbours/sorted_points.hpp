#pragma once

#include <weft/commands.hpp>

#include "deformable/neighbours/grid.hpp"

namespace weft::deformable {

/// Points in the order of a `Grid`, which takes `{shape, ranges}`. The buffers are scratch memory of their list.
struct SortedPoints {
  GridShape shape;
  Buffer<BucketRange> ranges;
  Buffer<u32> order;  ///< The index of the point at each place.
};

/// Records the sort of the points' xyz into cells with edges of `cell`. It is stable.
SortedPoints sort_points(Commands& commands, const View<vec4f>& points, f32 cell);

}  // namespace weft::deformable
