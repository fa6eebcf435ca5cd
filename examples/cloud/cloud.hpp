// A cloud in a 3D texture. One kernel shapes it, another lights it, and a fragment function marches rays through it.
#pragma once
#include <weft/graphics.hpp>

namespace cloud {
using namespace weft;

/// The texture fills the box from -`half_box` to `half_box`.
inline constexpr vec3f half_box{1.5F, 0.75F, 1};

inline vec3f texel_middle(vec3u texel, vec3u size) {
  return half_box * (2.0F * (vec3f(texel) + 0.5F) / vec3f(size) - 1.0F);
}
inline vec3f coordinates_of(vec3f point) { return 0.5F + 0.5F * point / half_box; }

struct ShapeLayout {
  MutTexture3D<f32> density;
};

/// Billows of three sizes stand out from a dome with a flat base.
inline void shape_texel(ShapeLayout res, Invocation ctx) {
  const vec3f point = texel_middle(ctx.global_id, res.density.size());
  const vec3f in_dome = (point + vec3f(0, 0.35F, 0)) / vec3f(1.35F, point.y < -0.35F ? 0.3F : 1.0F, 0.85F);
  f32 depth = 1.2F - length(in_dome);
  for (u32 octave = 0; octave < 3; ++octave) {
    const auto scale = static_cast<f32>(1U << octave);
    depth -= 0.42F / scale * cellular_noise(2.2F * scale * point, octave).nearest;
  }
  res.density.store(ctx.global_id, 22 * smoothstep(0.0F, 0.12F, depth));
}

inline constexpr Compute<shape_texel, 4, 4, 4> shape_cloud;

struct LightLayout {
  Uniform<vec3f> toward_sun;
  Texture3D<f32> density;
  Sampler sampler;
  MutTexture3D<vec4f> lit;  ///< A texel has the light that it scatters, and then its density.
};

inline void light_texel(LightLayout res, Invocation ctx) {
  constexpr f32 step = 0.05F;
  const vec3f point = texel_middle(ctx.global_id, res.lit.size());
  f32 optical_depth = 0;
  for (i32 i = 1; i <= 20; ++i)
    optical_depth +=
        step * res.density.sample(res.sampler, coordinates_of(point + static_cast<f32>(i) * step * *res.toward_sun));
  // The second term stands for light that has been scattered many times.
  const f32 sun = 0.7F * exp(-optical_depth) + 0.3F * exp(-0.15F * optical_depth);
  const vec3f sky = vec3f(0.2F, 0.27F, 0.4F) * (0.6F + 0.5F * coordinates_of(point).y);
  res.lit.store(ctx.global_id, {sky + sun * vec3f(0.95F, 0.82F, 0.64F), res.density.load(ctx.global_id)});
}

inline constexpr Compute<light_texel, 4, 4, 4> light_cloud;

struct Eye {
  mat4x4f to_world;
  vec2f picture_size;
};

struct MarchLayout {
  Uniform<Eye> eye;
  Texture3D<vec4f> lit;
  Sampler sampler;
};

/// One triangle covers the window.
inline vec4f cover_window(MarchLayout /*res*/, VertexInvocation ctx) {
  return {ctx.vertex_index == 1 ? 3 : -1, ctx.vertex_index == 2 ? 3 : -1, 0, 1};
}

inline vec4f march(MarchLayout res, vec4f position) {
  constexpr f32 step = 0.02F;
  const CameraRay ray = camera_ray(res.eye->to_world, position.xy(), res.eye->picture_size);
  const vec3f low = (-half_box - ray.origin) / ray.direction;
  const vec3f high = (half_box - ray.origin) / ray.direction;
  const vec3f entries = min(low, high);
  const vec3f exits = max(low, high);
  const f32 start = max(max(entries.x, entries.y), max(entries.z, 0.0F));
  const f32 steps = (min(min(exits.x, exits.y), exits.z) - start) / step;

  vec3f color;
  f32 transmittance = 1;
  for (i32 i = 0; static_cast<f32>(i) < steps && transmittance > 0.004F; ++i) {
    const vec3f point = ray.origin + (start + (static_cast<f32>(i) + 0.5F) * step) * ray.direction;
    const vec4f medium = res.lit.sample_level(res.sampler, coordinates_of(point), 0);
    const f32 opacity = 1 - fast::exp(-medium.w * step);
    color += transmittance * opacity * medium.xyz();
    transmittance *= 1 - opacity;
  }
  const vec3f sky = mix(from_hex(0xa8c8ea), from_hex(0x3a6fc0), smoothstep(-0.35F, 0.35F, ray.direction.y));
  return {color + transmittance * sky, 1};
}

inline constexpr Render<cover_window, march> draw_cloud;

}  // namespace cloud
