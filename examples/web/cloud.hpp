// A cloud of translucent particles along a trefoil knot. weftc turns this header into the module cloud.ts.
#pragma once

#include <cmath>
#include <numbers>
#include <weft/kernel.hpp>

namespace cloud {
using namespace weft;

struct View {
  f32 time;
  f32 aspect;  ///< The picture's width over its height.
};

/// A particle as the camera sees it.
struct Sprite {
  vec2f center;  ///< From -1 to 1 across the picture.
  vec2f radius;
  packed_vec3f color;
  f32 depth;
};

struct ProjectLayout {
  Uniform<View> view;
  MutStorage<Sprite> sprites;
  MutStorage<u32> is_visible;
};

inline vec3f knot(f32 angle) {
  const f32 reach = 2 + std::cos(3 * angle);
  return {reach * std::cos(2 * angle), reach * std::sin(2 * angle), 1.2F * std::sin(3 * angle)};
}

inline void project_kernel(ProjectLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.sprites.size()) return;
  Random random(1, i);
  const f32 time = res.view->time;
  const f32 speed = 0.1F + 0.1F * random.uniform();
  const f32 angle = 2 * std::numbers::pi_v<f32> * random.uniform() + speed * time;
  const vec3f offset = 0.2F * vec3f{random.normal(), random.normal(), random.normal()};
  const vec3f place = knot(angle) + offset;

  const f32 turn = 0.5F + 0.2F * time;
  const f32 across = place.x * std::cos(turn) + place.z * std::sin(turn);
  const f32 depth = 8 + place.x * std::sin(turn) - place.z * std::cos(turn);
  const vec2f scale = vec2f(1 / res.view->aspect, 1) * (1.9F / depth);
  const vec3f hue = 0.55F + 0.45F * vec3f(std::cos(angle), std::cos(angle + 2.1F), std::cos(angle + 4.2F));
  const f32 light = std::clamp(0.7F + 1.2F * offset.y, 0.2F, 1.0F);
  const Sprite sprite{vec2f(across, place.y) * scale, 0.03F * scale, hue * light, depth};
  res.sprites[i] = sprite;
  const vec2f nearest = abs(sprite.center) - sprite.radius;
  res.is_visible[i] = nearest.x < 1 && nearest.y < 1 ? 1 : 0;
}

struct DepthLayout {
  Storage<Sprite> sprites;
  MutStorage<f32> depths;
};

inline void depth_kernel(DepthLayout res, Invocation ctx) {
  if (ctx.global_id.x < res.sprites.size()) res.depths[ctx.global_id.x] = res.sprites[ctx.global_id.x].depth;
}

struct DrawLayout {
  PerInstance<Sprite> sprites;
};

struct Corner {
  vec4f position;
  vec2f within;  ///< From -1 to 1 across the sprite.
  vec3f color;
};

inline Corner place_corner(DrawLayout res, VertexInvocation ctx) {
  const vec2f within = 2.0F * vec2f(ctx.vertex_index % 2, ctx.vertex_index / 2) - 1.0F;
  return {{res.sprites->center + within * res.sprites->radius, 0, 1}, within, res.sprites->color};
}

/// A sprite is a soft disc, whose colour is premultiplied by its opacity.
inline vec4f shade_disc(DrawLayout /*res*/, Corner in) {
  return vec4f(in.color, 1) * 0.7F * saturate(1 - dot(in.within, in.within));
}

inline constexpr Compute<project_kernel, 128> project;
inline constexpr Compute<depth_kernel, 128> take_depths;
inline constexpr Render<place_corner, shade_disc> draw_sprites;

}  // namespace cloud
