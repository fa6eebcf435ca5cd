#pragma once

#include <weft/kernel.hpp>

namespace herding {
using namespace weft;

struct HerdLayout {
  Storage<f32> seconds;
  Storage<u32> ids;
  MutStorage<packed_vec3f> positions;
  MutStorage<f32> lifetimes;
};

/// Lifts each particle at 1 m/s, and kills every third.
inline void herd_particle(HerdLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.positions.size()) return;
  res.positions[i].y += res.seconds[i];
  if (res.ids[i] % 3 == 2) res.lifetimes[i] = 0;
}

inline constexpr Compute<herd_particle, 64> herd;

}  // namespace herding
