// The points at which two moving colliders meet.
//
// Contacts are speculative: their separation may be positive, and the solver lets it close and no more (Catto,
// "Continuous Collision", GDC 2013). Conservative advancement first finds the fraction f of their motion at which the
// pair meets. The points and the normal are taken there, and the caller carries each separation back along its Jacobian
// row, s₀ = s − J Δx(f). So a fast body is stopped by what is in its way, and by nothing that it only passes.
#pragma once

#include "rigid/collision/box_pair.hpp"
#include "rigid/collision/collider_sweep.hpp"
#include "rigid/collision/convex_pair.hpp"
#include "rigid/step_data.hpp"

namespace weft::rigid {

/// A contact's points and normal are found again in each substep if its surfaces would move by more than this many
/// inner radii of the smaller body in a step. Below it, a flat contact misplaces a round surface by under 1% of that
/// radius.
inline constexpr f32 tracking_travel = 0.125F;

struct PairTolerances {
  f32 margin = 0;  ///< Points that stay farther apart than this are of no interest.
  f32 slop = 0;    ///< Shapes this near count as touching, and one may sink this deep into another that it passes.
  bool only_senses = false;
};

/// Shapes count as touching within a tenth of the smaller skin, which is above a resting body's overlap.
inline f32 slop_of(const Proxy& a, const Proxy& b) { return 0.1F * min(a.skin, b.skin); }

struct Meeting {
  f32 fraction = 0;
  f32 distance = 0;      ///< The separation at that fraction.
  bool is_near = false;  ///< They come within the margin, though they may have no points.
};

/// Sets the manifold's normal and points. With `Turns` it follows the rotations, and its margin counts from the nearest
/// point, so that it leaves out no pair for its distance. With no points it still sets the first lever arm.
template <bool Boxes, bool Turns>
Meeting find_points(ShapePool pool, const ColliderSweep& start_a, const ColliderSweep& start_b,
                    PairTolerances tolerances, Manifold& manifold) {
  ColliderSweep a = start_a;
  ColliderSweep b = start_b;
  ShapePair shapes = make_shape_pair(a, b);
  auto pair = [&] {
    if constexpr (Boxes) {
      return BoxPair(shapes, Turns ? large_float : tolerances.margin, tolerances.slop);
    } else {
      return ConvexPair(pool, shapes, manifold.key.triangle);
    }
  }();
  const auto separate = [&](f32 fraction) {
    if (Turns && fraction > 0) {
      a = start_a.turned(fraction);
      b = start_b.turned(fraction);
      shapes = make_shape_pair(a, b);
      pair.place(shapes);
    }
    return pair.separate(fraction);
  };
  const auto closing = [&](vec3f normal) {
    return Turns ? closing_bound(a, b, shapes, normal) : -dot(normal, shapes.path);
  };
  const f32 fraction = advance_until_touching(separate, closing, tolerances.slop);

  const f32 max_separation = tolerances.margin + max(closing(pair.found().normal), 0.0F) * (1 - fraction) +
                             (Turns ? max(pair.found().distance, 0.0F) : 0.0F);
  const bool is_near = pair.found().distance <= max_separation;
  manifold.point_count = 0;
  if (!is_near) return {fraction, pair.found().distance, false};
  LocalManifold<4> local;
  local.points[0] = vec4f(shapes.position, out_of_reach);
  if (tolerances.only_senses || !pair.only_grazes(shapes.look_ahead(fraction), tolerances.slop)) {
    const LocalManifold<4> found = pair.manifold(max_separation);
    if (found.count != 0) local = found;
  }

  // Each body's lever arms end on its own surface, at the place that will touch the other's.
  const Separation found = pair.found();
  const Quat rotation = shapes.frame.rotation;
  const vec3f to_small = -fraction * shapes.path;
  const vec3f to_large = -max(found.distance, 0.0F) * found.normal;
  const auto to_arm = [&](const ColliderSweep& sweep, bool is_large) {
    return rotation * (is_large ? to_large : to_small) + (shapes.frame.position - sweep.pose.position) +
           sweep.lever_arm;
  };
  const vec3f from_a = to_arm(a, shapes.is_swapped);
  manifold.normal = rotation * (shapes.is_swapped ? found.normal : -found.normal);
  manifold.arm_offset = to_arm(b, !shapes.is_swapped) - from_a;
  manifold.center_a = start_a.center() + fraction * a.path;
  manifold.point_count = local.count;
  for (u32 k = 0; k < 4; ++k)
    manifold.points[k].arm_and_separation = {rotation * local.points[k].xyz() + from_a, local.points[k].w};
  return {fraction, found.distance, true};
}

/// Returns whether `sheet` is one-sided and would push in the direction `push` from its back. It allows 0.01 for the
/// error of a normal along the sheet's rim.
inline bool pushes_backward(const Proxy& sheet, vec3f push) {
  return sheet.has(Proxy::one_sided) && dot(push, sheet.front()) < -0.01F;
}

}  // namespace weft::rigid
