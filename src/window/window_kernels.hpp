// What the window itself draws: pictures that fill the frame, and Dear ImGui's triangles.
#pragma once

#include <weft/srgb.hpp>

namespace weft::detail {

struct StretchSizes {
  vec2u from;
  vec2u to;
};

struct StretchLayout {
  Uniform<StretchSizes> sizes;
  Storage<u32> from;
  MutStorage<u32> to;
};

inline void take_nearest_pixel(StretchLayout res, Invocation ctx) {
  const vec2u at = ctx.global_id.xy();
  const StretchSizes sizes = *res.sizes;
  if (at.x >= sizes.to.x || at.y >= sizes.to.y) return;
  const vec2u source = (2U * at + 1U) * sizes.from / (2U * sizes.to);
  res.to[at.y * sizes.to.x + at.x] = res.from[source.y * sizes.from.x + source.x];
}

inline constexpr Compute<take_nearest_pixel, 32, 4> stretch_pixels;

struct FrameLayout {
  Texture2D<vec4f> frame;
};

/// One triangle covers the target.
inline vec4f cover_target(FrameLayout /*res*/, VertexInvocation ctx) {
  return {ctx.vertex_index == 1 ? 3 : -1, ctx.vertex_index == 2 ? 3 : -1, 0, 1};
}

inline vec4f opaque_texel(FrameLayout res, vec4f position) { return {res.frame.load(vec2u(position.xy())).xyz(), 1}; }

inline constexpr Render<cover_target, opaque_texel> copy_frame;

/// It is laid out as Dear ImGui's `ImDrawVert`.
struct ControlVertex {
  f32 x, y, u, v;
  u32 color;
};

struct ControlLayout {
  Uniform<vec2f> display_size;
  PerVertex<ControlVertex> vertices;
  Texture2D<f32> font;
  Sampler sampler;
};

struct ControlVaryings {
  vec4f position;
  vec2f uv;
  vec4f color;
};

inline ControlVaryings place_control(ControlLayout res) {
  const ControlVertex vertex = *res.vertices;
  const vec2f place = 2.0F * vec2f(vertex.x, vertex.y) / *res.display_size - 1.0F;
  const vec4f color = unpack4x8unorm(vertex.color);
  return {{place.x, -place.y, 0, 1}, {vertex.u, vertex.v}, {from_srgb(color.xyz()), color.w}};
}

inline vec4f shade_control(ControlLayout res, ControlVaryings in) {
  return {in.color.xyz(), in.color.w * res.font.sample_level(res.sampler, in.uv, 0)};
}

inline constexpr Render<place_control, shade_control> draw_controls;

}  // namespace weft::detail
