// Kuwahara's filter, which flattens a picture into patches as if it were painted, and keeps its edges sharp.
#pragma once
#include <weft/graphics.hpp>

namespace paint {
using namespace weft;

struct FilterLayout {
  Uniform<i32> radius;
  Texture2D<vec4f> photo;
  MutTexture2D<vec4f> painting;
};

/// Each pixel takes the means of the four squares that have it as a corner, and favours the evenest.
inline void flatten_pixel(FilterLayout res, Invocation ctx) {
  const vec2i pixel(ctx.global_id.xy());
  const vec2i size(res.photo.size());
  if (pixel.x >= size.x || pixel.y >= size.y) return;
  const i32 side = *res.radius + 1;
  vec4f color;
  f32 weights = 0;
  for (i32 corner = 0; corner < 4; ++corner) {
    const vec2i toward(corner % 2 * 2 - 1, corner / 2 * 2 - 1);
    vec4f mean;
    vec4f mean_square;
    for (i32 i = 0; i < side * side; ++i) {
      const vec4f texel = res.photo.load(clamp(pixel + toward * vec2i(i % side, i / side), vec2i(0), size - 1));
      mean += texel / static_cast<f32>(side * side);
      mean_square += texel * texel / static_cast<f32>(side * side);
    }
    const f32 variance = 1e-4F + dot(abs(mean_square - mean * mean), vec4f(1));
    const f32 weight = 1 / (variance * variance * variance);
    color += weight * mean;
    weights += weight;
  }
  res.painting.store(pixel, color / weights);
}

inline constexpr Compute<flatten_pixel, 8, 8> flatten;

}  // namespace paint
