// The functions with which `ParticlePainter` draws.
#pragma once

#include <weft/render/particle_vertex.hpp>

#include "render/sprite_shape.hpp"

namespace weft::render {

struct PaintLayout {
  Uniform<Style> style;
  Uniform<Sky> sky;
  SpriteShapes shapes;
};

/// A user's program has its own compiled `place_particle`, so the library's goes by another name.
inline ParticleVaryings place_painted(ParticleLayout res, VertexInvocation ctx) { return place_particle(res, ctx); }

inline vec4f paint_fragment(PaintLayout res, ParticleVaryings in) {
  const Style& style = *res.style;
  const vec2f across(dpdx(in.local.x), dpdy(in.local.x));
  const vec2f down(dpdx(in.local.y), dpdy(in.local.y));
  const f32 radius = 1 / max(max(length(across), length(down)), 1e-6F);
  vec4f color = style.premultiplied(in.color);
  if (!style.is_mesh) color *= res.shapes.shape_at(style, {in.local, radius, in.frame}, in.color.w);
  const vec3f normal = in.outward + sqrt(saturate(1 - dot(in.local, in.local))) * in.normal;
  const vec3f sun =
      style.is_mesh ? max(dot(normal, res.sky->toward_sun), 0.0F) * res.sky->sun : res.sky->scattered_sun(normal);
  const vec3f lit = mix(vec3f(1), sun + res.sky->ambient(normal), style.shading) * color.xyz();
  if (style.is_solid() && color.w < 0.5F) discard();
  if (style.is_solid()) return {lit / max(color.w, 0.5F), 1};
  return {style.blend == SplatBlend::multiply ? 1 - color.w + lit : lit, color.w};
}

inline constexpr Render<place_painted, paint_fragment> paint_particles;

}  // namespace weft::render
