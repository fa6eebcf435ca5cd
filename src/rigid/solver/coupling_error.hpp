// The error to which a coupling answers in the batches. Between a light link and a heavy load it is a spring with
// almost no damping, which rings after each jump in its error. The measured C of coupling_row.hpp has two kinds of
// jump. It is rounded to the precision of the bodies' positions. And a load stretches it by an amount that goes as
// 1 / n² for the refinement n, so that stretch is out of balance whenever n falls. So the error is e + s − c instead:
//
//   e = C + (1 − α t) (e₀ + J Δx − C)        where the last factor counts only up to the rounding of C
//   s = (1 − α t) (s₀ + ((n₀ / n)² − 1) (e₀ + s₀))
//   τ ċ = (e + s) / 2 − c
//
// Here t is the fraction of the step that has passed, and e₀, s₀ and n₀ are from the last step. So e follows the
// bodies' displacements Δx in the step, which are precise, and s makes up the stretch that is lacking. Both fade toward
// C. The creep c makes the spring a standard linear solid, which damps what rings at about 1 / τ, and is no stiffer.
#pragma once

#include "rigid/solver/coupling_row.hpp"

namespace weft::rigid {

struct SmoothedRow {
  CouplingRow row;
  vec3f memory;  ///< It holds e, s and n, or zeros outside the batches.

  f32 error() const { return memory.x + memory.y; }
};

/// A slack rope has no stretch.
inline f32 stretch_of(const Joint& joint, f32 error) { return joint.kind == Joint::pulley ? max(error, 0.0F) : error; }

/// Returns (n₀ / n)² if the refinement has fallen since the last step, and else 1.
inline f32 softening_of(const Joint& joint, u32 refinement) {
  const f32 ratio = max(joint.mean_motions[0].z / static_cast<f32>(refinement), 1.0F);
  return ratio * ratio;
}

/// Returns c after a substep of length `h`.
inline f32 crept(const Joint& joint, f32 creep, f32 error, f32 h) {
  // This is τ. It was tuned on hoists of 5 to 40 t.
  constexpr f32 creep_time = 0.01F;
  return mix(creep, 0.5F * stretch_of(joint, error), h / (h + creep_time));
}

/// Returns the row of a coupling whose island has this refinement in the batches, or 0 if it is not solved there.
template <class SolverBodies>
SmoothedRow smoothed_row_at(const Joint& joint, SolverBodies solver_bodies, Storage<SolverPose> poses, f32 fraction,
                            u32 refinement) {
  // This is α. A position is rounded by up to half a unit in its last place in each step, so e lags by at most eight.
  constexpr f32 fading = 0.0625F;
  f32 change = 0;
  f32 rounding = 0;
  const auto add_side = [&](const CouplingSide& side, const JointEnd& first, const JointEnd& second,
                            const JointCoordinate& coordinate) {
    change += side.weight * jacobian_times(coordinate.row, first.solver_body.displacement_at(fraction),
                                           second.solver_body.displacement_at(fraction));
    const f32 size = side.turns() ? 1 : length(vec3f(first.pose.center)) + length(vec3f(second.pose.center));
    rounding += 1e-6F * abs(side.weight) * size;
  };
  const CouplingRow row = coupling_row_at(joint, solver_bodies, poses, fraction, add_side);
  if (refinement == 0) return {row, vec3f()};
  const auto n = static_cast<f32>(refinement);
  const vec3f last = joint.mean_motions[0];
  if (last.z == 0) return {row, vec3f(row.error, 0, n)};

  const f32 kept = 1 - fading * fraction;
  const f32 smooth = row.error + kept * clamp(last.x + change - row.error, -rounding, rounding);
  const f32 stretch = stretch_of(joint, last.x + last.y);
  const f32 lacking = last.y + (softening_of(joint, refinement) - 1) * stretch;
  return {row, vec3f(smooth, kept * (stretch == 0 ? 0 : lacking), n)};
}

}  // namespace weft::rigid
