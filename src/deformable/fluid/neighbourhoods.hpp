// The lists of neighbours that the kernels of a round go through.
#pragma once

#include "deformable/fluid/mirror.hpp"

namespace weft::deformable {

/// Which particles a dispatch takes. Those that have walls need several times the registers, so a GPU takes a large
/// fluid in two parts.
enum class FluidPart : u32 { all, open, walled };

struct ParticlePart {
  Constant<FluidPart> part;
  Storage<u32> wall_counts;
  Storage<u32> walled;  ///< The particles that have walls, in no lasting order.

  /// Returns `rigid::none` for an invocation that has none.
  u32 particle(Invocation ctx) const {
    const u32 i = ctx.global_id.x;
    if (part == FluidPart::walled) return i < walled.size() ? walled[i] : rigid::none;
    return i < wall_counts.size() && (part == FluidPart::all || wall_counts[i] == 0) ? i : rigid::none;
  }

  u32 walls(u32 particle) const { return part == FluidPart::open ? 0 : wall_counts[particle]; }
};

/// A list has its particle too. It is kept in groups of four, of which the last may lack its first ones. The groups of
/// 32 particles are interleaved, so that a warp reads one run of memory for each.
inline constexpr u32 neighbour_stride = 32;
inline u32 first_neighbour_group(u32 particle, u32 most_neighbours) {
  return (particle & ~31U) * (most_neighbours / 4) + (particle & 31U);
}

struct Neighbourhoods {
  Uniform<u32> most;
  Storage<u32> counts;
  Storage<vec4u> groups;
  Storage<Mirrors> all_mirrors;

  /// Calls `visit(j, points[j])` for each neighbour j. The loads of a group are in flight together.
  template <class Visit>
  void for_each(u32 particle, Storage<vec4f> points, const Visit& visit) const {
    const u32 count = counts[particle];
    u32 slot = first_neighbour_group(particle, *most);
    if (count == 0) return;
    vec4u next = groups[slot];
    WEFT_NO_UNROLL for (u32 done = 0; done < count; done += 4) {
      const vec4u group = next;
      slot += neighbour_stride;
      if (done + 4 < count) next = groups[slot];
      const std::array<vec4f, 4> found{points[group.x], points[group.y], points[group.z], points[group.w]};
      WEFT_UNROLL for (u32 k = 0; k < 4; ++k) {
        if (done + 3 - k < count) visit(group[k], found[k]);
      }
    }
  }

  /// `walls` is the count of the particle that asks. One that has none needs no mirrors.
  Mirrors mirrors(u32 particle, u32 walls) const { return walls == 0 ? Mirrors() : all_mirrors[particle]; }
};

}  // namespace weft::deformable
