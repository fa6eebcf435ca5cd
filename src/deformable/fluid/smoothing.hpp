// The smoothing kernel. With the support R and v = (1 − r² / R²)²,
//
//   W(r) = (c₁ v + c₂ v² + c₃ v³ + c₄ v⁴) / R³
//
// Under a pressure p, SPH's particles repel one another with the potential 2p V² W. With the usual kernels and few
// neighbours they freeze into a solid whose strength is a few percent of p, which holds up what should sink and wears
// waves down. They stay liquid if W's Fourier transform vanishes beyond a wave number a little under 2π / Δ, because
// they can then change places at no cost (Torquato, Zhang and Stillinger, "Ensemble Theory for Stealthy Hyperuniform
// Disordered Ground States", 2015). So the coefficients give ∫ W dV = 1 and the least ∫ (k Ŵ)² dk from k = 12 / R to
// 40 / R. There, Ŵ is about a fiftieth of that of Wendland's C² function.
#pragma once

#include <weft/kernel.hpp>

namespace weft::deformable {

/// R, in spacings.
inline constexpr f32 support_spacings = 2.2F;
/// The mean of x² under W, in R².
inline constexpr f32 kernel_variance = 0.0724F;

/// No particle comes nearer to a wall than this many spacings. Up to there, two walls cannot give a lone particle any
/// pressure, so a body that sinks does not come to rest on stray particles.
inline constexpr f32 clearance_spacings = 0.25F;

/// The kernel of two particles.
struct Smoothing {
  /// `spacing` is the other particle's, whose volume is V.
  Smoothing(f32 own_spacing, f32 spacing) {
    const f32 inverse_support = 2 / (support_spacings * (own_spacing + spacing));
    const f32 edge = spacing * inverse_support;
    inverse_square = inverse_support * inverse_support;
    share = edge * edge * edge;
  }

  /// Returns V W and −V W′ / r where r² is `square`.
  vec2f at(f32 square) const {
    constexpr vec4f c(0.11473F, 1.03821F, 1.05578F, 0.53809F);
    const f32 u = max(1 - square * inverse_square, 0.0F);
    const f32 v = u * u;
    return {share * v * (c.x + v * (c.y + v * (c.z + v * c.w))),
            4 * share * inverse_square * u * (c.x + v * (2 * c.y + v * (3 * c.z + v * (4 * c.w))))};
  }

  /// The force on a unit of volume is the sum of this times μ (−V W′ / r) (vⱼ − vᵢ) · x x, which tends to μ ∇²v. It
  /// acts along the line between two particles, and so keeps angular momentum. The 3% was tuned on Poiseuille flow.
  f32 viscous_scale() const { return 1.03F * 2 / kernel_variance * inverse_square; }

  f32 inverse_square = 0;  ///< 1 / R².
  f32 share = 0;           ///< V / R³.
};

}  // namespace weft::deformable
