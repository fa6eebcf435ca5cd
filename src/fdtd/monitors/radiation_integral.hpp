// The integral of a field F times exp(i w·r) over one face, for any wave vector w that is no longer than k.
//
// Summed over the face's own points, it costs as much as the face has for each direction. But along an axis of length
// 2 a, that factor is a polynomial of a degree little above k a, to within rounding. So with the Lagrange polynomials ℓ
// of that many Chebyshev nodes c,
//
//   Σᵢ Fᵢ exp(i w xᵢ) = Σₘ (Σᵢ ℓₘ(xᵢ) Fᵢ) exp(i w cₘ)
//
// and the inner sums serve all directions. The fast multipole method calls this anterpolation.
#pragma once

#include <complex>

#include "fdtd/monitors/surface.hpp"

namespace weft::fdtd {

class RadiationIntegral {
 public:
  RadiationIntegral() = default;

  /// `samples` are those of one component on the piece, and r is measured from `origin`. It anterpolates only where
  /// that pays for so many `directions`.
  RadiationIntegral(const Surface::Piece& piece, std::span<const std::complex<float>> samples, const Point& origin,
                    double k, size_t directions);

  std::complex<double> operator()(const Point& wave) const;

 private:
  void anterpolate(u32 axis, size_t count);

  std::array<std::vector<double>, 3> nodes_;
  std::vector<std::complex<double>> values_;  ///< They include the areas, and x runs fastest.
};

}  // namespace weft::fdtd
