// Under a Bloch vector k the fields are complex, and F(r + L) = exp(i k·L) F(r) for each period L. A model then has two
// slabs for each subdomain, for the real and the imaginary part. Each steps as if it were plainly periodic, and
// seam_terms.cpp corrects what crosses the faces.
#pragma once

#include "fdtd/grid/grid_axis.hpp"
#include "fdtd/math/complex.hpp"

namespace weft::fdtd {

inline bool has_bloch_phase(const Scene& scene) { return scene.bloch != Point{}; }

/// It is in radians per metre.
inline Point bloch_wave_vector(const Scene& scene) {
  Point k{};
  for (size_t a = 0; a < scene.dimensions(); ++a) k[a] = two_pi * scene.bloch[a] / scene.size[a];
  return k;
}

/// Refuses a Bloch vector that the faces do not allow, and the parts of the scene that cannot work under one.
void check_bloch(const Scene& scene, const Point& turns, std::string_view place);

/// An `Interpolation` whose weights have the phases of the periods in which its nodes lie.
struct BlochStencil {
  BlochStencil(const GridAxis& axis, double coordinate, bool half, double turns);

  Interpolation plain;
  std::array<Complex, 2> phase{1, 1};
};

}  // namespace weft::fdtd
