// Keeps a heavy load from pressing solids into each other.
//
// A contact is a spring that is as stiff as its vertices' mass m allows in a substep h, which is about m / h². That
// would let a heavy ball sink through a light cloth. So a contact whose overlap passes its limit becomes stiffer by a
// factor T, and its vertices gain inertia by that factor, as they would in one Jacobi iteration of an implicit method.
// They gain no weight. What they gain is about g h² / limit of the mass that they bear.
//
// No energy may come of that. The force stays the same as T grows, and the overlap that this frees is excused. The
// overlap stays the same as T falls. T changes only between rounds, and the limit grows with the vertices' speed, so
// that the momentum which they gain with their inertia is small beside the round's impulse.
#pragma once

#include <weft/kernel.hpp>

namespace weft::deformable::solid {

/// A stiffer contact could hold so much energy that a vertex which slips out of it would whip the cloth.
inline constexpr f32 most_stiffening = 32;

/// `give` is the limit at rest. It shrinks with what is excused, or a load that slides from one triangle to the next
/// would sink in anew at each. `travel` is how far the fastest vertex moves in a substep.
inline f32 overlap_limit(f32 give, f32 excused, f32 travel) { return max(give - excused / 3, give / 4) + travel; }

/// Returns T for the next round.
inline f32 next_stiffening(f32 stiffening, f32 overlap, f32 limit, f32 most) {
  const f32 share = overlap / limit;
  return clamp(stiffening * (share > 1 ? min(share, 3.0F) : clamp(2 * share, 0.7F, 1.0F)), 1.0F, max(most, 1.0F));
}

}  // namespace weft::deformable::solid
