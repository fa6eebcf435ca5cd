// Phasors in double precision.
#pragma once

#include <complex>
#include <span>
#include <vector>

#include "fdtd/math/scalars.hpp"

namespace weft::fdtd {

using Complex = std::complex<double>;
using ComplexVector = std::vector<Complex>;

inline constexpr Complex imaginary_unit{0, 1};

/// Returns Σ weight × sample, with no conjugate.
inline Complex weighted_sum(std::span<const Complex> weights, std::span<const std::complex<float>> samples) {
  Complex sum;
  for (size_t i = 0; i < weights.size(); ++i) sum += weights[i] * Complex(samples[i]);
  return sum;
}

inline void add_scaled(std::span<Complex> sum, Complex factor, std::span<const Complex> values) {
  for (size_t i = 0; i < values.size(); ++i) sum[i] += factor * values[i];
}

inline void scale_by(std::span<Complex> values, Complex factor) {
  for (Complex& value : values) value *= factor;
}

inline double largest_magnitude(std::span<const Complex> values) {
  double most = 0;
  for (const Complex& value : values) most = std::max(most, std::norm(value));
  return std::sqrt(most);
}

}  // namespace weft::fdtd
