#pragma once

#include <weft/rigid/pose.hpp>

namespace weft::rigid {

/// Defaults that suit a weight are made for this gravity, in m/s².
inline constexpr f32 earth_gravity = 9.81F;

/// Returns the direction against gravity, or y if there is none.
inline vec3f up_against(vec3f gravity) { return normalize_or(-gravity, {0, 1, 0}); }

}  // namespace weft::rigid
