// Tone mapping, from radiance to the colours of a screen. The neutral curve has the form of Khronos's PBR Neutral, with
// other constants. The greatest component p of a colour stays as it is up to a knee k, and beyond it becomes
//
//   p′ = 1 − (1 − k)² / (p + 1 − 2 k)
//
// which has the slope 1 at the knee, and approaches 1.
#pragma once

#include <weft/srgb.hpp>

namespace weft::render {

/// Dim colours stay as they are. Bright ones are compressed below 1 with their hue kept, and the brightest turn white.
inline vec3f neutral_curve(vec3f color) {
  constexpr f32 knee = 0.6F;
  const f32 peak = max(max(color.x, color.y), color.z);
  if (peak <= knee) return color;
  const f32 compressed = 1 - (1 - knee) * (1 - knee) / (peak + 1 - 2 * knee);
  return mix(vec3f(compressed), compressed / peak * color, 1 / (1 + 0.25F * (peak - compressed)));
}

/// Narkowicz's fit to the curve of ACES ("ACES Filmic Tone Mapping Curve", 2016), at that curve's own exposure.
inline vec3f filmic_curve(vec3f color) {
  const vec3f x = 0.6F * color;
  return x * (2.51F * x + 0.03F) / (x * (2.43F * x + 0.59F) + 0.14F);
}

/// It has the values of `ToneMapping`.
enum class ToneCurve : u32 { neutral, filmic, reinhard, none };

inline vec3f tone_map(ToneCurve curve, vec3f color) {
  switch (curve) {
    case ToneCurve::neutral: return neutral_curve(color);
    case ToneCurve::filmic: return filmic_curve(color);
    case ToneCurve::reinhard: return color / (1 + color);
    default: return color;
  }
}

struct ToneMapLayout {
  Uniform<f32> exposure;
  Uniform<ToneCurve> curve;
  Uniform<vec4f> background;
  Storage<vec4f> radiance;
  Storage<vec3f> openings;  ///< The part of the background that shows in each pixel. It is empty if there is none.
  MutStorage<u32> pixels;
};

/// A picture's colours are not premultiplied, so a glow over a clear background is as opaque as it is bright.
inline void tone_map_pixel(ToneMapLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.pixels.size()) return;
  vec3f color = saturate(tone_map(*res.curve, *res.exposure * res.radiance[i].xyz()));
  f32 alpha = 1;
  if (i < res.openings.size()) {
    const vec3f open = saturate(res.openings[i]);
    color = saturate(color + open * res.background->w * res.background->xyz());
    alpha = max(1 - (open.x + open.y + open.z) / 3 * (1 - res.background->w), max(max(color.x, color.y), color.z));
  }
  res.pixels[i] = pack4x8unorm({to_srgb(color / max(alpha, 1e-6F)), alpha});
}

inline constexpr Compute<tone_map_pixel, 64> tone_map_pixels;

}  // namespace weft::render
