// The attraction between neighbours that gives a fluid its surface tension σ.
#pragma once

#include "deformable/fluid/smoothing.hpp"

namespace weft::deformable {

/// Returns the force on a unit of volume for each metre between the two, and each N/m of σ.
inline f32 cohesion_weight(const SmoothedPair& pair) {
  const f32 inverse_cube = pair.inverse_support * pair.inverse_support * pair.inverse_support;
  const f32 fall = 1 - pair.q * pair.q;
  return pair.share * inverse_cube * fall * fall;
}

/// The attraction squeezes a fluid by this times σ/Δ, which is no part of the pressure that is reported.
inline constexpr f32 cohesive_pressure = 0.0385F;

}  // namespace weft::deformable
