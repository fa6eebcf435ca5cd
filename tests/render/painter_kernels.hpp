#pragma once

#include <weft/render/particle_vertex.hpp>

namespace weft::test::painting {

struct RingLayout {
  Storage<f32> reds;
};

inline vec4f ring(RingLayout res, render::ParticleVaryings in) {
  if (abs(length(in.local) - 0.75F) > 0.25F) discard();
  return {res.reds[in.index], in.color.y, 0, 1};
}

inline constexpr Render<render::place_particle, ring> rings;

}  // namespace weft::test::painting
