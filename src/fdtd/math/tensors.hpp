// The algebra of symmetric 3 by 3 matrices, in double precision.
#pragma once

#include <weft/fdtd/shapes.hpp>

#include "fdtd/math/scalars.hpp"
#include "fdtd/math/vectors.hpp"

namespace weft::fdtd {

inline Tensor isotropic(double value) { return {{{value, 0, 0}, {0, value, 0}, {0, 0, value}}}; }
inline Point operator*(const Tensor& t, const Point& v) { return {dot(t[0], v), dot(t[1], v), dot(t[2], v)}; }

/// Returns the elements (yz, zx, xy), so that each has the number of the axis that it leaves out.
inline Point off_diagonal_of(const Tensor& t) { return {t[1][2], t[2][0], t[0][1]}; }

/// Returns whether the elements (yz, zx, xy) join an axis to another.
inline bool couples_axis(const Point& off_diagonal, u32 axis) {
  return off_diagonal[(axis + 1) % 3] != 0 || off_diagonal[(axis + 2) % 3] != 0;
}

inline double determinant(const Tensor& t) { return dot(t[0], cross(t[1], t[2])); }

inline Tensor inverse_of(const Tensor& t) {
  const double factor = 1 / determinant(t);
  return {factor * cross(t[1], t[2]), factor * cross(t[2], t[0]), factor * cross(t[0], t[1])};
}

/// Returns the least and the greatest eigenvalue, by the trigonometric solution of the characteristic cubic.
inline std::pair<double, double> eigenvalue_range(Tensor t) {
  const Point off = off_diagonal_of(t);
  if (off == Point{}) return std::minmax({t[0][0], t[1][1], t[2][2]});
  const double mean = (t[0][0] + t[1][1] + t[2][2]) / 3;
  for (u32 a = 0; a < 3; ++a) t[a][a] -= mean;
  const double spread = std::sqrt((dot(t[0], t[0]) + dot(t[1], t[1]) + dot(t[2], t[2])) / 6);
  if (spread == 0) return {mean, mean};
  for (Point& row : t) row = (1 / spread) * row;
  const double angle = std::acos(std::clamp(determinant(t) / 2, -1.0, 1.0)) / 3;
  return {mean + 2 * spread * std::cos(angle + two_pi / 3), mean + 2 * spread * std::cos(angle)};
}

}  // namespace weft::fdtd
