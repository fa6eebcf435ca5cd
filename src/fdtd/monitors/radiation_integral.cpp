#include "fdtd/monitors/radiation_integral.hpp"

#include "base/contract.hpp"
#include "fdtd/math/chebyshev.hpp"

namespace weft::fdtd {
namespace {

/// Returns how many Chebyshev nodes interpolate exp(i x) on [-phase, phase] to within 1e-10. The error falls as the
/// Bessel function of that order does.
size_t chebyshev_nodes_for(double phase) { return static_cast<size_t>(phase + 8 * std::cbrt(phase)) + 5; }

}  // namespace

RadiationIntegral::RadiationIntegral(const Surface::Piece& piece, std::span<const std::complex<float>> samples,
                                     const Point& origin, double k, size_t directions)
    : nodes_(piece.e.coordinates) {
  WEFT_EXPECTS(samples.size() == piece.e.count() && !samples.empty());
  values_.reserve(samples.size());
  for_each_index({}, piece.e.size(), [&](const Index& i) {
    values_.push_back(piece.area_at(i) * std::complex<double>(samples[values_.size()]));
  });
  for (u32 a = 3; a-- > 0;) {
    for (double& node : nodes_[a]) node -= origin[a];
    const size_t count = chebyshev_nodes_for(k * (nodes_[a].back() - nodes_[a].front()) / 2);
    if (count < std::min(nodes_[a].size(), directions)) anterpolate(a, count);
  }
}

void RadiationIntegral::anterpolate(u32 axis, size_t count) {
  const std::vector<double> points = std::exchange(nodes_[axis], {});
  nodes_[axis] = chebyshev_points({points.front(), points.back()}, count);
  const size_t stride = (axis > 0 ? nodes_[0].size() : 1) * (axis > 1 ? nodes_[1].size() : 1);
  const size_t runs = values_.size() / points.size() / stride;
  std::vector<std::complex<double>> sums(runs * count * stride);
  for (size_t i = 0; i < points.size(); ++i) {
    const std::vector<double> weights = lagrange_weights(nodes_[axis], points[i]);
    for (size_t run = 0; run < runs; ++run) {
      const std::complex<double>* const from = &values_[(run * points.size() + i) * stride];
      for (size_t m = 0; m < count; ++m) {
        for (size_t j = 0; j < stride; ++j) sums[(run * count + m) * stride + j] += weights[m] * from[j];
      }
    }
  }
  values_ = std::move(sums);
}

std::complex<double> RadiationIntegral::operator()(const Point& wave) const {
  std::array<std::vector<std::complex<double>>, 3> factors;
  for (u32 a = 0; a < 3; ++a) {
    for (const double node : nodes_[a]) factors[a].push_back(std::polar(1.0, wave[a] * node));
  }
  std::complex<double> sum;
  size_t sample = 0;
  for (const std::complex<double>& z : factors[2]) {
    std::complex<double> layer;
    for (const std::complex<double>& y : factors[1]) {
      std::complex<double> row;
      for (const std::complex<double>& x : factors[0]) row += x * values_[sample++];
      layer += y * row;
    }
    sum += z * layer;
  }
  return sum;
}

}  // namespace weft::fdtd
