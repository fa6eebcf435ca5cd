// The factor that a disc or a texture gives to a particle's colour.
#pragma once

#include "render/splat.hpp"

namespace weft::render {

struct SpritePoint {
  vec2f local;     ///< It is within ±1.
  f32 radius = 1;  ///< The sprite's, in pixels.
  f32 frame = 0;
};

/// The buffers of an `Atlas`.
struct SpriteShapes {
  Storage<MipLevel> levels;
  Storage<vec2u> texels;  ///< Each holds four `f16` values.

  /// Samples bilinearly, from the level whose texels are nearest to a pixel in size. A ribbon's `frame` runs down its
  /// texture.
  vec4f texture_at(const Style& style, SpritePoint point) const {
    const vec2u full = levels[style.first_level].size;
    const f32 level_of_detail = fast::log2(static_cast<f32>(min(full.x, full.y)) / (2 * point.radius));
    const MipLevel level =
        levels[style.first_level + min(static_cast<u32>(clamp(level_of_detail + 0.5F, 0.0F, 16.0F)), style.levels - 1)];
    const u32 frame = style.is_ribbon ? 0 : static_cast<u32>(clamp(point.frame, 0.0F, 1e9F)) % style.frames;
    const vec2f fraction(0.5F + 0.5F * point.local.x,
                         style.is_ribbon ? fract(point.frame) : 0.5F + 0.5F * point.local.y);
    const vec2f at = max(fraction * vec2f(level.size) - 0.5F, 0.0F);
    const auto texel = [&](u32 x, u32 y) {
      const vec2u place = min(vec2u(at) + vec2u(x, y), level.size - 1U);
      const vec2u halves = texels[level.first_texel + (frame * level.size.y + place.y) * level.size.x + place.x];
      return vec4f(unpack2x16float(halves.x), unpack2x16float(halves.y));
    };
    const vec2f blend = fract(at);
    return mix(mix(texel(0, 0), texel(1, 0), blend.x), mix(texel(0, 1), texel(1, 1), blend.x), blend.y);
  }

  /// `alpha` is the particle's own.
  vec4f shape_at(const Style& style, SpritePoint point, f32 alpha) const {
    const f32 softness = style.blend == SplatBlend::opaque ? 0 : style.softness;
    const vec4f texel = style.levels != 0
                            ? texture_at(style, point)
                            : vec4f(smoothstep(0.0F, max(softness, 1 / point.radius), 1 - length(point.local)));
    if (style.blend != SplatBlend::masked) return texel;
    return texel.w > 0 && texel.w * alpha >= style.cutoff ? texel / texel.w : vec4f();
  }
};

}  // namespace weft::render
