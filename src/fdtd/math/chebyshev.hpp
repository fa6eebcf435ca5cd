// Interpolation through Chebyshev points of the second kind, by the barycentric formula (Berrut and Trefethen, SIAM
// Review 46(3), 2004).
#pragma once

#include <numeric>

#include "fdtd/math/boxes.hpp"

namespace weft::fdtd {

/// They rise, and include both ends.
inline std::vector<double> chebyshev_points(Interval span, size_t count) {
  std::vector<double> points;
  for (size_t m = 0; m < count; ++m)
    points.push_back(
        std::lerp(span.from, span.to, squared(std::sin(std::numbers::pi / 2 * real(m) / real(count - 1)))));
  return points;
}

inline double barycentric_weight(size_t point, size_t count) {
  return (point % 2 == 0 ? 1 : -1) * (point == 0 || point + 1 == count ? 0.5 : 1);
}

/// Returns the value at `x` of each point's Lagrange polynomial.
inline std::vector<double> lagrange_weights(const std::vector<double>& points, double x) {
  std::vector<double> weights(points.size());
  if (const auto same = std::ranges::find(points, x); same != points.end()) {
    weights[static_cast<size_t>(same - points.begin())] = 1;
    return weights;
  }
  for (size_t m = 0; m < points.size(); ++m) weights[m] = barycentric_weight(m, points.size()) / (x - points[m]);
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= sum;
  return weights;
}

}  // namespace weft::fdtd
