#pragma once

#include <optional>
#include <weft/commands.hpp>

#include "deformable/neighbours/grid.hpp"

namespace weft::deformable {

/// Points in the order of a `Grid`, which takes `{shape, starts}`. The buffers are scratch memory of their list.
struct SortedPoints {
  Buffer<GridShape> shape;
  Buffer<u32> starts;
  Buffer<u32> order;  ///< The index of the point at each place.
};

/// Records the sort of the points' xyz into cells with edges of `cell`. It is stable. Points that are not finite or lie
/// beyond 10²⁰ come last, after the last bucket's end. With `count`, only so many points are sorted.
SortedPoints sort_points(Commands& commands, const View<vec4f>& points, f32 cell,
                         const std::optional<View<u32>>& count = {});

}  // namespace weft::deformable
