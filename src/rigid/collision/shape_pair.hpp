// Two shapes in the frame of the larger one, where a wide floor costs a small body no precision.
#pragma once

#include <weft/detail/rigid/gjk.hpp>

#include "rigid/device_types.hpp"

namespace weft::rigid {

struct ShapePair {
  Geometry small;
  Geometry large;
  mat3x3f axes;  ///< `axes` and `position` place the small shape.
  vec3f position;
  vec3f path;               ///< The small shape's displacement in the step.
  Pose frame;               ///< The large shape's pose in the world.
  bool is_swapped = false;  ///< The small shape was given second.

  /// Returns the distance within which two points count as one. GJK's normal is good to about a thousandth, and so are
  /// its points, in units of the small shape's size.
  constexpr f32 tolerance() const { return 1e-3F * small.inner_radius; }

  /// Returns the move by which a seam is told from an obstacle: the rest of the path and a quarter more, as a seam just
  /// beyond it would stop a body that arrives early. A slow move is lengthened to half of the small shape's radius.
  vec3f look_ahead(f32 fraction) const {
    return max((1.25F - fraction) * length(path), 0.5F * small.inner_radius) * normalize_or(path, vec3f());
  }
};

/// Only `second` may be a plane or a mesh. `path` is the displacement of the first relative to the second, in the
/// world's axes.
inline ShapePair make_shape_pair(Geometry first, Pose first_pose, Geometry second, Pose second_pose, vec3f path) {
  const bool swaps = second.is_convex_solid() && first.outer_radius() > second.outer_radius();
  const Pose frame = swaps ? first_pose : second_pose;
  const Pose small = relative_to(frame, swaps ? second_pose : first_pose);
  return {swaps ? second : first,
          swaps ? first : second,
          to_matrix(small.rotation),
          small.position,
          inverse(frame.rotation) * (swaps ? -path : path),
          frame,
          swaps};
}

/// Conservative advancement (Mirtich, "Impulse-based Dynamic Simulation of Rigid Body Systems", 1996). With a
/// separation s along the normal n, the shapes can make the fraction s / `closing(n)` of their motion without touching.
/// This repeats until they are within `tolerance` of each other, or the rest of the motion is seen to be free. Returns
/// the fraction that it took. `separate(fraction)` measures, and keeps its last result.
template <class Separate, class Closing>
f32 advance_until_touching(const Separate& separate, const Closing& closing, f32 tolerance) {
  // A flat face takes one iteration, and only a grazing or a turning path takes many. Stopping early errs on the safe
  // side.
  constexpr u32 max_iterations = 24;
  f32 fraction = 0;
  for (u32 iteration = 1;; ++iteration) {
    const Separation separation = separate(fraction);
    const f32 bound = closing(separation.normal);
    if (separation.distance <= tolerance || separation.distance >= bound * (1 - fraction) ||
        iteration == max_iterations)
      break;
    fraction += separation.distance / bound;
  }
  return fraction;
}

/// This is `advance_until_touching` for a small shape that moves along `path` without turning.
template <class Separate>
f32 conservative_advancement(const Separate& separate, vec3f path, f32 tolerance) {
  return advance_until_touching(separate, [&](vec3f normal) { return -dot(normal, path); }, tolerance);
}

}  // namespace weft::rigid
