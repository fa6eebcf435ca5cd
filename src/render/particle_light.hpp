// What particles do to the light: the lamps that stand for their glow, and the shadow that they cast from the sun.
#pragma once

#include <weft/rigid/pose.hpp>

#include "render/sky.hpp"

namespace weft::render {

/// The glow of all particles is resampled into this many lamps of equal power.
inline constexpr u32 lamp_count = 1024;

struct Lamp {
  packed_vec3f position;
  f32 area = 0;  ///< Its particle's, which keeps its light finite nearby.
  vec3f intensity;

  /// Returns the light on a surface that faces it, in the units of `Sky::sun`.
  vec3f light_at(vec3f point) const {
    const vec3f offset = vec3f(position) - point;
    return intensity / (std::numbers::pi_v<f32> * dot(offset, offset) + area + 1e-12F);
  }
};

/// The grid of a deep shadow map (Lokovic and Veach, "Deep Shadow Maps", 2000). Its third axis leads away from the sun.
inline constexpr u32 shadow_columns = 128;
inline constexpr u32 shadow_slices = 32;

/// A particle's radius is at most this many cells, which bounds the work for each.
inline constexpr f32 most_shadow_radius = 5;

inline vec3f in_sun_frame(vec3f toward_sun, vec3f point) {
  const vec3f side = rigid::perpendicular(toward_sun);
  return {dot(point, side), dot(point, cross(toward_sun, side)), -dot(point, toward_sun)};
}

struct ShadowGrid {
  vec3f low;   ///< Its corner, in the sun's frame.
  vec3f cell;  ///< It is zero if nothing casts a shadow.

  vec3f cell_at(vec3f toward_sun, vec3f point) const { return (in_sun_frame(toward_sun, point) - low) / cell; }
};

constexpr u32 shadow_index(vec2u column, u32 slice) {
  return (slice * shadow_columns + column.y) * shadow_columns + column.x;
}

/// All are empty in a picture with no particles.
struct ParticleLighting {
  Storage<Lamp> lamps;
  Storage<ShadowGrid> grid;
  Storage<f32> optical_depths;  ///< From the sun to the far side of each cell.

  bool has_lamps() const { return !lamps.empty() && lamps[0].intensity != vec3f(); }

  /// Returns the part of the sun's light that comes through the particles.
  f32 transmittance(vec3f toward_sun, vec3f point) const {
    if (grid.empty() || grid[0].cell.x == 0) return 1;
    const vec3f at = grid[0].cell_at(toward_sun, point) - vec3f(0.5F, 0.5F, 0);
    if (!(min(min(at.x, at.y), at.z) > 0 && max(at.x, at.y) < shadow_columns - 1)) return 1;
    const f32 z = min(at.z, static_cast<f32>(shadow_slices));
    const u32 slice = min(static_cast<u32>(z), shadow_slices - 1);
    const auto in_column = [&](u32 x, u32 y) {
      const vec2u column = vec2u(at.xy()) + vec2u(x, y);
      const f32 before = slice == 0 ? 0 : optical_depths[shadow_index(column, slice - 1)];
      return fast::exp(-mix(before, optical_depths[shadow_index(column, slice)], z - static_cast<f32>(slice)));
    };
    const vec2f blend = fract(at.xy());
    return mix(mix(in_column(0, 0), in_column(1, 0), blend.x), mix(in_column(0, 1), in_column(1, 1), blend.x), blend.y);
  }
};

/// The light at a shaded particle: that of the lamps in xyz, and in w the part of the sun's that reaches it.
using ParticleLight = vec4f;

}  // namespace weft::render
