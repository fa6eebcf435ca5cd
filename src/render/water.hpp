// The way of light through a fluid. At its surface a ray bends by Snell's law, and the part
//
//   F = ½ ((cᵢ − n cₜ)² / (cᵢ + n cₜ)² + (n cᵢ − cₜ)² / (n cᵢ + cₜ)²)
//
// is reflected, by Fresnel's equations. There cᵢ and cₜ are the cosines of the incident and the transmitted ray, and n
// is the ratio of the indices. Within the fluid, a depth d leaves the part colour^(d / tint depth) of each channel, by
// Beer's law. The light that it scatters toward the eye, and its shadow, were chosen for their look.
#pragma once

#include "render/deformable_scene.hpp"
#include "render/reflectance.hpp"
#include "render/sky.hpp"

namespace weft::render {

inline constexpr f32 water_index = 1.333F;

/// `ratio` is the index beyond the surface over that before it.
inline f32 fresnel_reflectance(f32 cosine, f32 ratio) {
  const f32 square = 1 - (1 - cosine * cosine) / (ratio * ratio);
  if (square <= 0) return 1;
  const f32 beyond = sqrt(square);
  const vec2f amplitudes((cosine - ratio * beyond) / (cosine + ratio * beyond),
                         (ratio * cosine - beyond) / (ratio * cosine + beyond));
  return 0.5F * dot(amplitudes, amplitudes);
}

inline vec3f beer_transmittance(DeformableMaterial fluid, f32 depth) {
  return fast::exp2(depth / fluid.tint_depth * fast::log2(max(vec3f(fluid.color), 1e-3F)));
}

/// Returns the light that comes through all fluids along a unit direction, with no bending. Each crossing of a surface
/// adds or takes off its distance, which leaves the depth within. A slanted one also turns some light away. The
/// nearest acts as a thin lens: with the mean curvature κ, at a distance d, it brightens by 2 (1 − 1 / n) κ d, to first
/// order.
inline vec3f fluid_transmittance(DeformableScene scene, vec3f origin, vec3f direction, f32 reach) {
  vec3f exponent;
  f32 passed = 1;
  f32 focus = 0;
  f32 nearest = reach;
  scene.fluids.for_each_leaf(origin, reach * direction, 0, ~0U, [&](u32 index) {
    const DeformableLeaf& leaf = scene.fluids.leaves[index];
    const rigid::detail::RayEntry entry = leaf.intersect(origin, direction);
    if (!(entry.t >= 0 && entry.t < reach)) return;
    const DeformableMaterial fluid = scene.material_of(leaf);
    const SmoothPoint smooth = scene.fluid_point({0, index, entry.normal}, origin + entry.t * direction);
    const f32 cosine = abs(dot(smooth.normal, direction));
    const bool leaves = !leaf.is_ball() && dot(leaf.outward(), direction) > 0;
    const f32 depth = leaf.is_ball() ? 2 * leaf.radius * cosine : leaves ? entry.t : -entry.t;
    exponent += depth / fluid.tint_depth * fast::log2(max(vec3f(fluid.color), 1e-3F));
    if (leaves || leaf.is_ball()) passed *= mix(0.45F, 0.95F, smoothstep(0.0F, 0.7F, cosine));
    if (leaves && entry.t < nearest) focus = 2 * (1 - 1 / water_index) * smooth.curvature * entry.t;
    if (leaves) nearest = min(nearest, entry.t);
  });
  // Scattered light reaches deeper than the beam does.
  return passed * fast::exp2(0.6F * min(exponent, 0.0F) + 1.44F * focus / (1 + 1.5F * abs(focus)));
}

/// A ray from the eye on its way through fluids, up to the first thing that is opaque.
struct WaterPath {
  /// A ray that is trapped by total reflection is let out after so many surfaces.
  static constexpr u32 max_crossings = 8;

  vec3f origin;
  vec3f direction;  ///< It has length 1 once the path has met a surface.
  vec3f throughput{1, 1, 1};
  vec3f scattering;  ///< It multiplies the light that falls on the fluid.
  vec3f reflected;   ///< What later surfaces reflect of the sky.
  u32 crossings = 0;
  /// The number of fluids that it has entered and not left, and the last of them. Two that touch may overlap.
  u32 entered = 0;
  DeformableMaterial medium;
  /// The rest are those of the first surface. The distance is in units of the first direction.
  f32 first_distance = 0;
  f32 first_reflectance = 0;  ///< It is 0 if that is seen from within.
  f32 first_glint = 0;        ///< The part of the sun's light that it sends to the eye.
  vec3f first_normal;
  vec3f first_point;  ///< It is a little off the surface, toward the eye.
  vec3f first_reflection;

  /// Goes on to the next surface of a fluid and returns true, unless something opaque comes first. That is at
  /// `opaque_distance`, which like `reach` is in units of the direction.
  bool advance(DeformableScene scene, const Sky& sky, f32 opaque_distance, f32 reach) {
    if (crossings == max_crossings) return false;
    const DeformableHit hit = cast_at_both_sides(scene.fluids, origin, direction, reach, false);
    if (!hit.is_hit()) return false;
    const DeformableLeaf& leaf = scene.fluids.leaves[hit.leaf];
    const DeformableMaterial fluid = scene.material_of(leaf);
    const f32 scale = length(direction);
    const vec3f view = direction / scale;
    const vec3f point = origin + hit.fraction * direction;
    const bool is_within = dot(leaf.is_ball() ? point - vec3f(leaf.a) : leaf.outward(), view) > 0;
    // The surface may stop short of a wall that the fluid wets, and a film of air there would act as a mirror.
    const f32 film =
        is_within && !leaf.is_ball() ? 1.2F * fluid.spacing / max(-dot(view, hit.face_normal), 0.2F) / scale : 0;
    const bool ends = opaque_distance < hit.fraction + film;
    if (is_within || entered > 0) absorb(is_within ? fluid : medium, scale * (ends ? opaque_distance : hit.fraction));
    // What is wet is darker, which shows the waterline.
    if (ends && is_within) throughput *= 0.8F;
    if (ends) return false;

    const vec3f offset = 2e-5F * (length(point) + scale * hit.fraction) * hit.face_normal;
    const bool is_between_fluids = entered > (is_within ? 1 : 0);
    entered = is_within ? max(entered, 1U) - 1 : entered + 1;
    if (!is_within) medium = fluid;
    if (is_between_fluids) {
      ++crossings;
      origin = point - offset;
      return true;
    }

    // A smoothed normal may face away from the ray, and is then turned just far enough.
    const vec3f normal = kept_toward(scene.fluid_point(hit, point).normal, -view);
    const f32 ratio = is_within ? 1 / water_index : water_index;
    const f32 reflectance = fresnel_reflectance(-dot(normal, view), ratio);
    const vec3f reflection = kept_toward(reflect(view, normal), hit.face_normal);
    if (crossings == 0) {
      first_distance = hit.fraction;
      first_reflectance = is_within ? 0 : reflectance;
      first_glint = is_within ? 0 : glint(normal, view, sky);
      first_normal = normal;
      first_point = point + offset;
      first_reflection = reflection;
    }
    ++crossings;
    if (is_within && reflectance == 1) {
      entered = 1;
      medium = fluid;
      origin = point + offset;
      direction = reflection;
      return true;
    }
    if (is_within) scattering += 0.5F * reflectance * throughput * vec3f(fluid.color);
    if (!is_within && crossings > 1) reflected += reflectance * throughput * sky.color(reflection);
    throughput *= 1 - reflectance;
    origin = point - offset;
    direction = kept_toward(refract(view, normal, 1 / ratio), -hit.face_normal);
    return true;
  }

  void absorb(DeformableMaterial fluid, f32 depth) {
    const f32 clear = fast::exp(-0.35F * depth / fluid.tint_depth);
    scattering += 0.45F * (1 - clear) * throughput * beer_transmittance(fluid, fluid.tint_depth + 0.25F * depth);
    throughput *= clear * beer_transmittance(fluid, depth);
  }

  /// A sharp lobe gives sparkles. A wide one stands for ripples too small to simulate, and shows the shape of waves.
  static f32 glint(vec3f normal, vec3f view, const Sky& sky) {
    const auto lobe = [&](f32 roughness) {
      return Reflectance{vec3f(), vec3f(0.02F), roughness}.toward(normal, sky.toward_sun, -view, 0).x;
    };
    return max(dot(normal, sky.toward_sun), 0.0F) * (1.5F * lobe(0.2F) + 1.5F * lobe(0.45F));
  }

  static vec3f kept_toward(vec3f direction, vec3f side) {
    return rigid::normalize_or(direction + max(0.02F - dot(direction, side), 0.0F) * side, side);
  }
};

}  // namespace weft::render
