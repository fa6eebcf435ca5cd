#pragma once

#include <weft/graphics.hpp>

namespace weft::test::drawing {

struct Corner {
  vec4f position;
  vec4f color;
};

struct Plain {
  PerVertex<Corner> corners;
};

inline Corner pass_on(Plain res) { return *res.corners; }
inline vec4f own_color(Plain /*res*/, Corner in) { return in.color; }
inline constexpr Render<pass_on, own_color> colored;
inline constexpr Render<pass_on> depth_only;

inline vec4f green_if_front(Plain /*res*/, const Corner& /*in*/, FragmentInvocation ctx) {
  return ctx.is_front_facing ? vec4f(0, 1, 0, 1) : vec4f(1, 0, 0, 1);
}
inline constexpr Render<pass_on, green_if_front> sides;

struct Tagged {
  f32 smooth;
  Flat<vec2f> flat;
  vec4f position;
  i32 number;
  std::array<vec3f, 2> more;
};

inline Tagged tag(Plain res, VertexInvocation ctx) {
  const vec4f color = res.corners->color;
  return {color.x,
          color.xy(),
          res.corners->position,
          -static_cast<i32>(ctx.vertex_index + 10 * ctx.instance_index),
          {color.xyz(), 2.0F * color.xyz()}};
}

struct Surface {
  vec4f color;
  i32 number;
  FragmentDepth depth;
  vec2f flat;
};

inline Surface describe(Plain /*res*/, Tagged in) {
  return {{in.more[1], in.smooth}, in.number, in.position.x / 8, in.flat};
}
inline constexpr Render<tag, describe> several;

struct Nothing {
  Uniform<f32> depth;
};

struct Screen {
  vec4f position;
  vec2f uv;
};

inline Screen cover_screen(Nothing res, VertexInvocation ctx) {
  const vec2f uv(ctx.vertex_index == 1 ? 2 : 0, ctx.vertex_index == 2 ? 2 : 0);
  return {{2 * uv.x - 1, 1 - 2 * uv.y, *res.depth, 1}, uv};
}

struct Holes {
  Storage<u32> keeps;
};

inline vec4f slopes(Holes res, Screen in) {
  const auto column = static_cast<u32>(in.position.x);
  if (column >= res.keeps.size()) discard();
  const f32 square = in.position.x * in.position.x + 3 * in.position.y;
  return {dpdx(square), dpdy(square), fwidth(in.uv)};
}
inline constexpr Render<cover_screen, slopes> derivatives;

/// A discarded pixel would index far outside its buffer, and divide by zero.
inline vec4f guarded(Holes res, Screen in) {
  const u32 keep = res.keeps[static_cast<u32>(in.position.x)];
  if (keep == 0) discard();
  const u32 value = res.keeps[(keep - 1) / 2] + 12 / keep;
  return {static_cast<f32>(value), dpdx(3 * in.position.x), dpdy(in.position.y), 0};
}
inline constexpr Render<cover_screen, guarded> guarded_by_discard;

/// The pixels beyond the picture's edge would do the same.
inline vec4f from_beyond(Holes res, Screen in) {
  const u32 left = 3 - static_cast<u32>(in.position.x);
  WEFT_ASSERT(in.position.y < 1);
  const u32 value = res.keeps[left - 1] + 12 / left;
  return {static_cast<f32>(value), dpdx(3 * in.position.x), dpdy(in.position.y), 0};
}
inline constexpr Render<cover_screen, from_beyond> guarded_by_edge;

inline u32 kept(Holes res, Screen in) {
  const auto column = static_cast<u32>(in.position.x);
  if (column >= res.keeps.size()) discard();
  WEFT_ASSERT(res.keeps[column] != 13);
  if (res.keeps[column] == 7) print("seven at {}", column);
  return res.keeps[column];
}
inline constexpr Render<cover_screen, kept> holes;

struct Sprites {
  Uniform<vec4f> color;
  PerInstance<vec2f> places;
};

/// Each covers one pixel of a row of eight.
inline vec4f place_sprite(Sprites res, VertexInvocation ctx) {
  return {*res.places + vec2f(ctx.vertex_index % 2, ctx.vertex_index / 2) * vec2f(0.25F, 2), 0, 1};
}
inline vec4f color_sprite(Sprites res, vec4f /*position*/) { return *res.color; }
inline constexpr Render<place_sprite, color_sprite> sprites;

struct Scene {
  Uniform<mat4x4f> camera;
  PerVertex<Corner> corners;
  Texture2D<vec4f> floor;
  Sampler sampler;
};

inline Corner project(Scene res) { return {*res.camera * res.corners->position, res.corners->color}; }
inline vec4f textured(Scene res, Corner in) {
  const vec4f color = res.floor.sample(res.sampler, in.color.xy());
  return {color.xyz() * (0.75F + 0.25F * sin(in.color.z)), color.w};
}
inline constexpr Render<project, textured> scene;

}  // namespace weft::test::drawing
