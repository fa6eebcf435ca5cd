// Resolves the film into each pixel's radiance. The sky light is noisy, so it is first smoothed within each surface by
// a cross-bilateral filter (Eisemann and Durand, "Flash Photography Enhancement via Intrinsic Relighting", 2004). A
// neighbour's weight is
//
//   exp(−0.12 r² − 0.3 s² − 12 |Δn|²)
//
// where r is its distance in pixels, s is its height above this pixel's tangent plane, also in pixels, and Δn is the
// difference of their normals. These are Gaussians with deviations of 2 pixels, 1.3 pixels and 12°. The sun's
// visibility is smoothed too, over 1 pixel.
#pragma once

#include <weft/render/pinhole_camera.hpp>

#include "render/film.hpp"

namespace weft::render {

struct ResolveLayout {
  Uniform<PinholeCamera> camera;
  Uniform<f32> samples;
  Storage<FilmPixel> film;
  MutStorage<vec4f> radiance;  ///< Each has the colour in xyz, and the depth in w.
  MutStorage<vec3f> openings;  ///< It is empty if the sky is shown.
};

/// Returns the sky light, and in w the sun's visibility. Neighbours count as far as they face the same way and lie in
/// the same plane.
inline vec4f smoothed_light(ResolveLayout res, vec2u pixel, const FilmPixel& here) {
  constexpr i32 radius = 3;
  const PinholeCamera& camera = *res.camera;
  const vec3f normal = vec3f(here.normal) / here.hits;
  PinholeCamera centered = camera;
  centered.eye = vec3f();
  const vec3f point = centered.point_at(vec2f(pixel), here.depth);
  // The pixel itself gets a little extra weight, so that the sum of the weights is never zero.
  vec4f sum = 0.02F * vec4f(vec3f(here.sky_light), here.hits);
  vec2f sun = 0.02F * vec2f(here.sun_seen, here.sun_faced);
  for (i32 y = -radius; y <= radius; ++y) {
    for (i32 x = -radius; x <= radius; ++x) {
      const vec2u near(vec2i(pixel) + vec2i(x, y));
      if (!camera.contains(near)) continue;
      const FilmPixel& other = res.film[camera.index_of(near)];
      if (other.hits == 0) continue;
      const f32 step = dot(normal, centered.point_at(vec2f(near), other.depth) - point) * camera.focal_length /
                       camera.divisor(here.depth);
      const vec3f bend = vec3f(other.normal) / other.hits - normal;
      const auto square = static_cast<f32>(x * x + y * y);
      const f32 weight = fast::exp(-0.12F * square - 0.3F * step * step - 12 * dot(bend, bend));
      sum += weight * vec4f(vec3f(other.sky_light), other.hits);
      sun += weight * fast::exp(-0.38F * square) * vec2f(other.sun_seen, other.sun_faced);
    }
  }
  return {sum.xyz() / sum.w, sun.x / max(sun.y, 1e-9F)};
}

inline void resolve_pixel(ResolveLayout res, Invocation ctx) {
  const vec2u pixel = ctx.global_id.xy();
  if (!res.camera->contains(pixel)) return;
  const FilmPixel& here = res.film[res.camera->index_of(pixel)];
  vec3f sum = here.direct;
  if (here.hits > 0) {
    const vec4f light = smoothed_light(res, pixel, here);
    sum += vec3f(here.albedo) * light.xyz() + light.w * vec3f(here.sunlit);
  }
  res.radiance[res.camera->index_of(pixel)] = {sum / *res.samples, here.opaque_depth};
  if (!res.openings.empty()) res.openings[res.camera->index_of(pixel)] = vec3f(1 - here.hits / *res.samples);
}

inline constexpr Compute<resolve_pixel, 8, 8> resolve_pixels;

}  // namespace weft::render
