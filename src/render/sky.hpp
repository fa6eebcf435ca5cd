// The sky as kernels see it. Its constants were chosen for their look, and model no real atmosphere.
#pragma once

#include <weft/kernel.hpp>

namespace weft::render {

struct Sky {
  vec3f toward_sun;
  vec3f sun;
  vec3f zenith;
  vec3f horizon;

  /// The sun's own disc is left out, as surfaces take its light by a ray of their own.
  vec3f color(vec3f direction) const {
    const f32 haze = fast::exp(-4 * abs(direction.y));
    const f32 glow = fast::exp(8 * (dot(direction, toward_sun) - 1));
    return mix(direction.y > 0 ? zenith : 0.45F * horizon, horizon, haze) + 0.25F * glow * sun;
  }

  /// Returns the sun's light on a ball through which it scatters, so that it wraps around to the far side.
  vec3f scattered_sun(vec3f normal) const {
    const f32 facing = 0.5F + 0.5F * dot(normal, toward_sun);
    return facing * facing * sun;
  }

  /// Returns about how much of the sky's light falls on a particle's surface.
  vec3f ambient(vec3f normal) const { return (0.7F + 0.3F * normal.y) * mix(horizon, zenith, 0.4F); }
};

}  // namespace weft::render
