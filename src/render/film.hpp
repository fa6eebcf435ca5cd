#pragma once

#include <weft/kernel.hpp>

namespace weft::render {

/// Sums over a pixel's samples. Its colour is `direct` + `albedo` × its sky light + `sunlit` × the sun's visibility.
/// Those two factors are noisy, and so are kept apart to be smoothed.
struct alignas(16) FilmPixel {
  packed_vec3f direct;
  f32 depth = 0;  ///< The least depth of any sample.
  packed_vec3f albedo;
  f32 hits = 0;
  packed_vec3f normal;
  f32 sun_seen = 0;  ///< The visibility, summed over the samples that face the sun.
  packed_vec3f sky_light;
  f32 sun_faced = 0;
  packed_vec3f sunlit;
  f32 opaque_depth = 0;  ///< The least depth of anything but a fluid.
};

}  // namespace weft::render
