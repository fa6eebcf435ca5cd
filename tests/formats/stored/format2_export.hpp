// The folder of this name holds the descriptions that weftc exports for these.
#pragma once
#include <weft/kernel.hpp>

namespace stored {
using namespace weft;

struct Canvas {
  MutTexture2D<Rgba8> image;
};

inline void stamp_texel(Canvas res, Invocation ctx) { res.image.store(ctx.global_id.xy(), vec4f(1)); }
inline constexpr Compute<stamp_texel, 8, 8> stamp;

struct Layout {
  PerVertex<vec2f> corners;
  Texture2D<vec4f> image;
  Sampler sampler;
  Texture2D<Depth32> depths;
  ComparisonSampler nearer;
};

struct Varyings {
  vec4f position;
  vec2f uv;
};

inline Varyings place(Layout res) { return {{*res.corners, 0, 1}, *res.corners}; }

inline vec4f shade(Layout res, Varyings in) {
  const vec4f seen = res.image.sample(res.sampler, in.uv);
  return vec4f(1) * seen * res.depths.compare(res.nearer, in.uv, 0.5F);
}

inline constexpr Render<place, shade> mirror;

}  // namespace stored
