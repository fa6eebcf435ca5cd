// The manual's kernels, and those that its other code takes for granted.
#pragma once
#include <weft/graphics.hpp>
#include <weft/kernel.hpp>
#include <weft/rigid/collision_query.hpp>
#include <weft/rigid/state.hpp>

namespace manual {
using namespace weft;

#include "README_1.cpp"
#include "drawing_1.cpp"
#include "graphics_1.cpp"
#include "kernel-language_1.cpp"
#include "primitives_2.cpp"
#include "rigid-cpp_3.cpp"
#include "textures_1.cpp"

struct OrderLayout {
  MutStorage<u32> order;
  Storage<BucketRange> ranges;
};

/// Adds 100 for each item in the first bucket.
inline void mark_kernel(OrderLayout res, Invocation ctx) {
  if (ctx.global_id.x < res.order.size()) res.order[ctx.global_id.x] += 100 * res.ranges[0].end;
}
inline constexpr Compute<mark_kernel, 64> my_kernel;

struct WindLayout {
  MutStorage<rigid::Body> bodies;
};

inline void wind_kernel(WindLayout res, Invocation ctx) {
  if (ctx.global_id.x < res.bodies.size()) res.bodies[ctx.global_id.x].force.x += 100;
}
inline constexpr Compute<wind_kernel, 64> add_wind;

}  // namespace manual
