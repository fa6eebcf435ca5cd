// A sparse lattice of cubic cells, which are kept in bricks of 4 × 4 × 4. A cell's slot is its brick's index times 64,
// plus its place in the brick. The node at a cell's lowest corner has the same slot.
#pragma once

#include <weft/rigid/body.hpp>

namespace weft::deformable {

inline constexpr u32 brick_edge = 4;
inline constexpr u32 brick_slots = brick_edge * brick_edge * brick_edge;

/// A key holds a brick's three coordinates in 21 bits each, counted from −2²⁰.
inline constexpr i32 brick_key_bias = 1 << 20;
inline constexpr u64 no_brick = ~u64{0};

constexpr u64 brick_key(vec3i brick) {
  const vec3u biased(brick + brick_key_bias);
  return u64{biased.x} | u64{biased.y} << 21 | u64{biased.z} << 42;
}

constexpr vec3i brick_of_key(u64 key) {
  const vec3u words(static_cast<u32>(key), static_cast<u32>(key >> 21), static_cast<u32>(key >> 42));
  return vec3i(words & (2U * brick_key_bias - 1)) - brick_key_bias;
}

constexpr vec3i cube_corner(u32 corner) { return vec3i(vec3u(corner & 1, corner >> 1 & 1, corner >> 2)); }
constexpr vec3i place_in_brick(u32 slot) { return vec3i(vec3u(slot, slot / 4, slot / 16) % brick_edge); }

struct Bricks {
  Storage<u64> keys;        ///< In rising order.
  Storage<u32> neighbours;  ///< For each brick, the indices of the 3 × 3 × 3 around it, or `rigid::none`.

  vec3i cell_at(u32 slot) const { return 4 * brick_of_key(keys[slot / brick_slots]) + place_in_brick(slot); }

  /// Returns the slot that is up to four cells from another, or `rigid::none` if no brick has it.
  u32 slot_beside(u32 slot, vec3i offset) const {
    const vec3u place(place_in_brick(slot) + offset + 4);
    const u32 brick = neighbours[slot / brick_slots * 27 + dot(place / brick_edge, vec3u(1, 3, 9))];
    return brick == rigid::none ? brick : brick * brick_slots + dot(place % brick_edge, vec3u(1, 4, 16));
  }
};

}  // namespace weft::deformable
