// The smoothing kernel, which is Wendland's C² function ("Piecewise polynomial, positive definite and compactly
// supported radial functions of minimal degree", 1995). With the support R and q = r / R,
//
//   W(r) = 21 / (2π R³) (1 − q)⁴ (1 + 4q)
//
// A wall acts as a mirror. A particle at the distance d from it has a layer of images at 2d, whose share of the sum of
// V W is ψ(d) = Δ ∫ W dA over their plane, where Δ is the spacing. So the first layer of particles rests at Δ/2, and
// bears the same force from the wall as from the next layer.
#pragma once

#include <numbers>
#include <weft/kernel.hpp>

namespace weft::deformable {

/// R, in spacings. With this one, the cubic lattice that a fluid starts as and the denser packings that it turns into
/// have the same sum of V W to 0.5%, so it keeps its volume.
inline constexpr f32 support_spacings = 2.1F;
/// That sum, by which W is divided.
inline constexpr f32 lattice_sum = 1.0281F;
inline constexpr f32 wendland_scale = 21 / (2 * std::numbers::pi_v<f32> * lattice_sum);

/// Neighbours are listed up to this many spacings away. One that comes from beyond within a round is so far out in the
/// kernel's tail that it counts for under 0.1%.
inline constexpr f32 listed_spacings = 2.3F;

/// No particle comes nearer to a wall than this many spacings. Up to there, two walls cannot give a lone particle any
/// pressure, so a body that sinks does not come to rest on stray particles.
inline constexpr f32 clearance_spacings = 0.32F;

/// A pair of particles whose mean spacing is Δ.
struct SmoothedPair {
  /// `volume` is that of the other particle.
  SmoothedPair(vec3f offset, f32 spacing, f32 volume)
      : inverse_support(1 / (support_spacings * spacing)),
        q(min(fast::sqrt(dot(offset, offset)) * inverse_support, 1.0F)),
        share(volume * inverse_support * inverse_support * inverse_support) {}

  f32 cube() const { return (1 - q) * (1 - q) * (1 - q); }
  /// V W.
  f32 weight() const { return wendland_scale * share * cube() * (1 - q) * (1 + 4 * q); }
  /// −V W′ / r.
  f32 slope() const { return 20 * wendland_scale * share * inverse_support * inverse_support * cube(); }

  f32 inverse_support;
  f32 q;
  f32 share;  ///< V / R³.
};

/// Returns ψ and −ψ′ Δ at a distance in spacings.
constexpr vec2f wall_weight(f32 spacings) {
  // Particles pack a little closer along a wall, which gives them this much room. It was tuned on narrow tanks' levels.
  constexpr f32 packing = 0.01F;
  const f32 q = min(2 / support_spacings * max(spacings - packing, clearance_spacings), 1.0F);
  const f32 fourth = (1 - q) * (1 - q) * (1 - q) * (1 - q);
  return {1.5F / (support_spacings * lattice_sum) * fourth * (1 - q) * (1 + q * (5 + 8 * q)),
          42 / (support_spacings * support_spacings * lattice_sum) * fourth * q * (1 + 4 * q)};
}

}  // namespace weft::deformable
