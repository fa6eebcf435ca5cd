// What expressions need beyond the IR's own operations.
#pragma once

#include <weft/graphics/color.hpp>

#include "effects/library/sampling.hpp"

namespace weft::effects {

/// These have C++'s meaning on every device, where WGSL's is narrower.
inline f32 scalar_asinh(f32 x) { return asinh(x); }
inline f32 scalar_atanh(f32 x) { return atanh(x); }
inline f32 scalar_sinh(f32 x) { return sinh(x); }
inline f32 scalar_tanh(f32 x) { return tanh(x); }
inline f32 scalar_atan2(f32 y, f32 x) { return atan2(y, x); }
inline f32 scalar_pow(f32 x, f32 y) { return pow(x, y); }

/// A value out of range gives the nearest one in it. The bounds are the largest floats below 2³² and 2³¹.
inline u32 to_u32(f32 x) { return static_cast<u32>(x >= 1 ? min(x, 4294967040.0F) : 0); }
inline i32 to_i32(f32 x) { return static_cast<i32>(x > -0x1p31F ? min(x, 2147483520.0F) : -0x1p31F); }

inline vec3f rotated(vec3f v, vec3f axis, f32 angle) { return rigid::rotation_by(angle * normalize_or_zero(axis)) * v; }

inline bool within_sphere(vec3f point, vec3f center, f32 radius) { return distance(point, center) <= radius; }
inline bool within_box(vec3f point, vec3f center, vec3f size) {
  return all(less_or_equal(abs(point - center), 0.5F * size));
}

}  // namespace weft::effects
