// What the builder of trees takes: a box and a Morton code for each leaf.
#pragma once

#include "rigid/device_types.hpp"

namespace weft::rigid {

struct alignas(16) RankedAabb {
  packed_vec3f low{large_float, large_float, large_float};
  u32 rank = 0;
  packed_vec3f high{-large_float, -large_float, -large_float};
  u32 unused = 0;
};

constexpr RankedAabb merge(RankedAabb a, RankedAabb b) {
  return {min(vec3f(a.low), vec3f(b.low)), max(a.rank, b.rank), max(vec3f(a.high), vec3f(b.high))};
}

/// Puts two zero bits before each of the low ten bits.
constexpr vec3u spread_bits(vec3u v) {
  v = (v | v << 16U) & 0x030000ffU;
  v = (v | v << 8U) & 0x0300f00fU;
  v = (v | v << 4U) & 0x030c30c3U;
  return (v | v << 2U) & 0x09249249U;
}

/// Returns a code of twenty bits for each axis, with its low word first. The cells are spaced as floats are: 2¹⁴ of
/// them span the first 2048 `leaf_size`, so each is an eighth of that size, and they widen farther out. The code does
/// not depend on the bounds of the scene, so one body far away spoils nothing.
inline vec2u morton_code(vec3f point, f32 leaf_size) {
  constexpr u32 middle = 1U << 19;
  vec3u cell;
  for (u32 a = 0; a < 3; ++a) {
    const u32 bits = std::bit_cast<u32>(abs(point[a]) / (2048 * leaf_size) + 1) - std::bit_cast<u32>(1.0F);
    const u32 steps = min(bits >> 9, middle - 1);
    cell[a] = point[a] < 0 ? middle - 1 - steps : middle + steps;
  }
  return {dot(spread_bits(cell & 1023U), vec3u(4, 1, 2)), dot(spread_bits(cell >> 10U), vec3u(4, 1, 2))};
}

struct TreeOffsets {
  u32 first_node;  ///< The inner nodes come first, from the root, and then the leaves' nodes in Morton order.
  u32 first_leaf;
  u32 last_escape;
};

}  // namespace weft::rigid
