#pragma once

#include "rigid/collision/convex_pair.hpp"

namespace weft::rigid {

/// Where two shapes first touch, in the world's frame.
struct ShapeTouch {
  vec3f point;
  vec3f normal;      ///< Out of the shape that was given second.
  f32 fraction = 2;  ///< It is above 1 for a miss.
};

/// Advancement only approaches a surface, so a sweep stops within a thousandth of its shape's radius.
constexpr f32 sweep_tolerance(Geometry shape) { return 1e-3F * shape.inner_radius; }

/// Moves a pair along its path until the two are within `tolerance` of each other.
inline ShapeTouch first_touch(ConvexPair pair, const ShapePair& shapes, f32 tolerance) {
  const f32 fraction = conservative_advancement([&](f32 at) { return pair.measure(at); }, shapes.path, tolerance);
  const Separation found = pair.found();
  if (found.distance > tolerance) return {};
  return {shapes.frame * (shapes.is_swapped ? found.witness - fraction * shapes.path : found.witness),
          shapes.frame.rotation * (shapes.is_swapped ? -found.normal : found.normal), fraction};
}

}  // namespace weft::rigid
