// A lit, textured model with a shadow map. A kernel makes the textures, and two draws share one vertex function.
#pragma once
#include <weft/graphics.hpp>

namespace shadows {
using namespace weft;

struct PatternLayout {
  MutTexture2D<vec4f> tiles;
  MutTexture2D<vec4f> glaze;
};

/// A pattern has its colour, and then its gloss.
inline void paint_patterns(PatternLayout res, Invocation ctx) {
  const vec2u texel = ctx.global_id.xy();
  const vec2f uv = (vec2f(texel) + 0.5F) / vec2f(res.tiles.size());
  const vec2f in_tile = abs(fract(2.0F * uv) - 0.5F);
  const f32 grout = smoothstep(0.47F, 0.485F, max(in_tile.x, in_tile.y));
  const vec3f stone = (uv.x < 0.5F) == (uv.y < 0.5F) ? from_hex(0xd8d2c4) : from_hex(0xa9b0b4);
  res.tiles.store(texel, {mix(stone * (1 + 0.06F * simplex_noise(9.0F * uv)), from_hex(0x77736c), grout), 0.1F});

  const f32 stripe = smoothstep(0.33F, 0.37F, abs(fract(uv.x + 2 * uv.y) - 0.5F));
  res.glaze.store(texel, {mix(from_hex(0x1f7f8c), from_hex(0xf2b544), stripe), 1});
}

inline constexpr Compute<paint_patterns, 8, 8> make_patterns;

struct Vertex {
  vec3f position;
  vec3f normal;
  vec2f uv;
};

struct Placement {
  mat4x4f to_world;
  mat4x4f to_clip;  ///< It takes a point of the world to the camera's clip space, or to the sun's.
};

struct MeshLayout {
  Uniform<Placement> placement;
  PerVertex<Vertex> vertices;
};

struct Surface {
  vec4f position;
  vec3f in_world;
  vec3f normal;
  vec2f uv;
};

inline Surface place_vertex(MeshLayout res) {
  const vec3f in_world = transform_point(res.placement->to_world, res.vertices->position);
  return {res.placement->to_clip * vec4f(in_world, 1), in_world,
          transform_direction(res.placement->to_world, res.vertices->normal), res.vertices->uv};
}

struct Lighting {
  mat4x4f to_sun_clip;
  vec3f toward_sun;
  vec3f eye;
  vec3f haze;
};

struct MaterialLayout {
  Uniform<Lighting> light;
  Texture2D<vec4f> pattern;
  Sampler sampler;
  Texture2D<Depth32> sun_depths;
  ComparisonSampler nearer;
};

/// Nine comparisons soften the shadow's edge.
inline f32 sunlit_share(MaterialLayout res, vec3f point) {
  const vec3f seen = transform_point(res.light->to_sun_clip, point);
  const vec2f uv = vec2f(0.5F, -0.5F) * seen.xy() + 0.5F;
  f32 sum = 0;
  for (i32 i = 0; i < 9; ++i)
    sum += res.sun_depths.compare(res.nearer, uv + vec2f(i % 3 - 1, i / 3 - 1) / vec2f(res.sun_depths.size()),
                                  min(seen.z, 1.0F));
  return sum / 9;
}

inline vec4f shade_surface(MaterialLayout res, Surface in) {
  const vec4f pattern = res.pattern.sample(res.sampler, in.uv);
  const vec3f normal = normalize(in.normal);
  const vec3f toward_eye = normalize(res.light->eye - in.in_world);
  const f32 sun = max(dot(normal, res.light->toward_sun), 0.0F) * sunlit_share(res, in.in_world + 0.02F * normal);
  const f32 highlight =
      pattern.w * fast::pow(max(dot(normal, normalize(toward_eye + res.light->toward_sun)), 1e-3F), 70.0F);
  const vec3f sky = mix(vec3f(0.2F, 0.18F, 0.15F), vec3f(0.2F, 0.26F, 0.36F), 0.5F + 0.5F * normal.y);
  const vec3f color = pattern.xyz() * sky + sun * vec3f(1, 0.9F, 0.74F) * (pattern.xyz() + highlight);
  return {mix(color, res.light->haze, smoothstep(5.0F, 22.0F, length(in.in_world))), 1};
}

inline constexpr Render<place_vertex> draw_depths;
inline constexpr Render<place_vertex, shade_surface> draw_surface;

}  // namespace shadows
