// How a point of a collider, a model, a cloth or a soft body answers the light. The constants were chosen for their
// look.
#pragma once

#include "render/model_query.hpp"
#include "render/reflectance.hpp"
#include "render/sky.hpp"
#include "render/surface.hpp"

namespace weft::render {

/// The sun's radius in radians is about eight times the real one, for softer shadows.
inline constexpr f32 sun_radius = 0.035F;

/// Maps a point of the unit square evenly to the unit disc across `axis`.
inline vec3f sample_disk(vec3f axis, vec2f square) {
  const vec3f side = rigid::perpendicular(axis);
  const f32 angle = std::numbers::pi_v<f32> * (2 * square.y - 1);
  return fast::sqrt(square.x) * (fast::cos(angle) * side + fast::sin(angle) * cross(axis, side));
}

struct Response {
  vec3f face_normal;
  vec3f normal;
  vec3f to_sun;  ///< These two multiply the sun's light and the sky's.
  vec3f to_sky;
  vec3f emission;
  vec3f mirrored;  ///< It multiplies the light from `reflection`.
  vec3f reflection;
  vec3f lift;        ///< Rays start this far from the point.
  vec3f sun_lift;    ///< The same for the one toward the sun.
  f32 sun_side = 1;  ///< It is −1 where the sun shines through from behind.
};

/// The gloss is a clear coat, with Blinn's highlight, and a reflection of the sky by Schlick's Fresnel term.
inline Response collider_response(Surface surface, vec3f face_normal, vec3f view, const Sky& sky) {
  const f32 highlight = fast::pow(max(dot(surface.normal, normalize(sky.toward_sun - view)), 1e-3F), 60.0F);
  const f32 grazing = fast::pow(clamp(1 + dot(view, surface.normal), 1e-3F, 1.0F), 5.0F);
  return {face_normal, surface.normal, surface.albedo + 0.5F * surface.gloss * highlight,
          surface.albedo + surface.gloss * (0.02F + 0.35F * grazing)};
}

/// A few mirrored rays would leave a rough surface noisy, so its lobe takes the smoothed sky light instead.
inline Response material_response(ModelPoint at, vec3f view, const Sky& sky, vec2f random) {
  const Reflectance reflectance = Reflectance::of(at.color, at.metallic, at.roughness);
  const vec3f lobe = reflectance.of_surroundings(-dot(view, at.normal));
  const f32 blurred = smoothstep(0.15F, 0.55F, at.roughness);
  vec3f reflection =
      reflect(view, normalize(at.normal + 0.7F * at.roughness * at.roughness * sample_disk(at.normal, random)));
  reflection += max(0.02F - dot(reflection, at.face_normal), 0.0F) * at.face_normal;
  return {at.face_normal,
          at.normal,
          reflectance.toward(at.normal, sky.toward_sun, -view, sun_radius),
          (1 - lobe) * reflectance.diffuse + blurred * lobe,
          at.emission,
          (1 - blurred) * lobe,
          normalize(reflection)};
}

/// A cloth is matt, with a sheen where it is seen edge-on, and lets some of the sun through.
inline Response cloth_response(vec3f color, vec3f normal, vec3f view, const Sky& sky) {
  const f32 edge_on = 1 - abs(dot(view, normal));
  const vec3f albedo = mix(color, sqrt(color), 0.4F * edge_on * edge_on * edge_on);
  const bool is_backlit = dot(normal, sky.toward_sun) < 0;
  return {.face_normal = normal,
          .normal = normal,
          .to_sun = is_backlit ? 0.45F * color * sqrt(color) : albedo,
          .to_sky = albedo,
          .sun_side = is_backlit ? -1.0F : 1.0F};
}

/// A soft body is glossy, and glows a little with the light that scatters within it.
inline Response jelly_response(vec3f color, vec3f normal, vec3f view, const Sky& sky, vec2f random) {
  const vec3f glow = 0.2F * color * sqrt(color) * (sky.scattered_sun(normal) + sky.ambient(normal));
  return material_response({0.8F * color, glow, normal, normal, 0, 0.24F}, view, sky, random);
}

}  // namespace weft::render
