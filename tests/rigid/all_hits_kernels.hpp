// A user's kernel that asks for a ray's nearest hits, and leaves bodies out.
#pragma once

#include <weft/rigid/collision_query.hpp>

namespace samples {
using namespace weft;

struct NearestHits {
  rigid::Hit first;
  std::array<rigid::Hit, 3> hits;
  u32 count = 0;
};

struct NearestHitsLayout {
  rigid::CollisionQuery world;
  Storage<rigid::Ray> rays;
  MutStorage<NearestHits> results;
};

/// It leaves out the bodies whose indices are multiples of 5.
inline void find_nearest_hits_of_ray(NearestHitsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.rays.size()) return;
  const auto ignores = [](rigid::BodyId body) { return body.index % 5 == 0; };
  NearestHits result;
  result.first = res.world.cast(res.rays[i], ignores);
  result.count = res.world.cast_all(res.rays[i], result.hits, ignores);
  res.results[i] = result;
}

inline constexpr Compute<find_nearest_hits_of_ray, 64> find_nearest_hits;

}  // namespace samples
