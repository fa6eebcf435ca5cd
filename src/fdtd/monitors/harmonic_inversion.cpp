// Filter diagonalisation (Mandelshtam and Taylor, J. Chem. Phys. 107(17), 1997).
//
// If c_n = Σ d_k u_kⁿ, the u_k near some points 1/a_j of the unit circle solve U¹ B = u U⁰ B, where
//
//   Uᵖ(a, b) = Σ_{n,m ≤ M} c_{n+m+p} aⁿ bᵐ = [a f(a) - b f(b) + a^{M+1} g(b) - b^{M+1} g(a)] / (a - b)
//   f(a) = Σ_{s ≤ M} c_{s+p} aˢ      g(a) = Σ_{M < s ≤ 2M} c_{s+p} a^{s-M}      d = (Bᵀ f⁰)² / Bᵀ U⁰ B
//
// Noise gives solutions too, but they move when the record is cut shorter, and true ones do not.
#include "fdtd/monitors/harmonic_inversion.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/SVD>

#include "base/contract.hpp"
#include "fdtd/math/complex.hpp"

namespace weft::fdtd {
namespace {

using Matrix = Eigen::MatrixXcd;

/// The band is solved in windows of this many basis frequencies, with a margin of more on each side whose solutions are
/// discarded. That keeps each eigenproblem, whose cost is cubic, to 44 rows.
constexpr size_t window_points = 24;
constexpr size_t margin_points = 10;

/// As fractions of the signal's peak, these are the rounding of a float, and the weakest sinusoid that is reported,
/// which stands a hundred times above that.
constexpr double rounding_noise = 1e-7;
constexpr double min_amplitude = 1e-5;

struct PointSums {
  Complex a;
  Complex a_past_half;  ///< a^{M+1}
  std::array<Complex, 2> f;
  std::array<Complex, 2> g;
  std::array<Complex, 2> diagonal;
};

PointSums sums_at(std::span<const float> c, size_t half, double angle) {
  WEFT_EXPECTS(c.size() >= 2 * half + 2);
  PointSums sums{std::polar(1.0, angle), std::polar(1.0, angle * real(half + 1))};
  double re = 1;
  double im = 0;
  for (size_t s = 0; s <= 2 * half; ++s) {
    const double count = real(std::min(s, 2 * half - s) + 1);
    for (size_t p = 0; p < 2; ++p) {
      const Complex term(c[s + p] * re, c[s + p] * im);
      (s <= half ? sums.f : sums.g)[p] += term;
      sums.diagonal[p] += count * term;
    }
    im = std::exchange(re, re * sums.a.real() - im * sums.a.imag()) * sums.a.imag() + im * sums.a.real();
  }
  for (Complex& g : sums.g) g *= std::polar(1.0, -angle * real(half));
  return sums;
}

Matrix u_matrix(std::span<const PointSums> points, size_t p) {
  return Matrix::NullaryExpr(std::ssize(points), std::ssize(points), [&](Eigen::Index row, Eigen::Index column) {
    const PointSums& a = points[static_cast<size_t>(row)];
    const PointSums& b = points[static_cast<size_t>(column)];
    if (row == column) return a.diagonal[p];
    return (a.a * a.f[p] - b.a * b.f[p] + a.a_past_half * b.g[p] - b.a_past_half * a.g[p]) / (a.a - b.a);
  });
}

/// Returns frequencies in turns and decay rates, both for each sample. Singular values below `floor` are noise.
std::vector<Sinusoid> solve_window(std::span<const PointSums> points, double floor) {
  const Matrix u0 = u_matrix(points, 0);
  const Eigen::JacobiSVD<Matrix, Eigen::NoQRPreconditioner> svd(u0, Eigen::ComputeFullU | Eigen::ComputeFullV);
  const Eigen::Index rank = (svd.singularValues().array() > floor).count();
  if (rank == 0) return {};
  const Matrix scale = svd.singularValues().head(rank).cwiseSqrt().cwiseInverse().cast<Complex>().asDiagonal();
  const Matrix right = svd.matrixV().leftCols(rank).lazyProduct(scale);
  const Matrix left = svd.matrixU().leftCols(rank).lazyProduct(scale).adjoint();
  const Matrix shifted = u_matrix(points, 1).lazyProduct(right);
  const Eigen::ComplexEigenSolver<Matrix> eigen(Matrix(left.lazyProduct(shifted)));
  const Matrix b = right.lazyProduct(eigen.eigenvectors());
  const Matrix u0_b = u0.lazyProduct(b);

  std::vector<Sinusoid> found;
  for (Eigen::Index k = 0; k < rank; ++k) {
    Complex projection;
    Complex size;
    for (Eigen::Index j = 0; j < b.rows(); ++j) {
      projection += b(j, k) * points[static_cast<size_t>(j)].f[0];
      size += b(j, k) * u0_b(j, k);
    }
    const Complex rate = -std::log(eigen.eigenvalues()[k]);
    found.push_back({rate.imag() / two_pi, rate.real(), 2 * std::abs(projection * projection / size)});
  }
  return found;
}

/// Returns all solutions in and a little around a band, which is in turns for each sample. Windows overlap, so some
/// solutions come twice.
std::vector<Sinusoid> solve(std::span<const float> signal, Band band, double peak) {
  const size_t half = (signal.size() - 2) / 2;
  const double spacing = 1 / real(half + 1);
  const auto band_points = static_cast<size_t>((band.high - band.low) / spacing) + 1;
  std::vector<PointSums> points;
  for (size_t j = 0; j < band_points + 2 * margin_points; ++j)
    points.push_back(sums_at(signal, half, two_pi * (band.low + (real(j) - margin_points) * spacing)));

  std::vector<Sinusoid> found;
  for (size_t first = 0; first < band_points; first += window_points) {
    const size_t count = std::min(window_points, band_points - first);
    const Band kept{band.low + (real(first) - 0.5) * spacing, band.low + (real(first + count) + 0.5) * spacing};
    const double floor = rounding_noise * peak * std::pow(real(half), 1.5);
    for (const Sinusoid& each :
         solve_window(std::span(points).subspan(first, std::min(count + 2 * margin_points, half)), floor)) {
      if (each.frequency >= kept.low && each.frequency <= kept.high) found.push_back(each);
    }
  }
  return found;
}

/// Returns whether two solutions agree within a fraction of their line width, or of what the record can resolve, and in
/// amplitude within a half.
bool agree(const Sinusoid& a, const Sinusoid& b, size_t samples, double share) {
  const double width = std::abs(a.decay) + 1 / real(samples);
  return std::hypot(two_pi * (a.frequency - b.frequency), a.decay - b.decay) < share * width &&
         std::abs(a.amplitude - b.amplitude) < 0.5 * a.amplitude;
}

}  // namespace

Sinusoids find_sinusoids(std::span<const float> signal, double time_step, Band band, double peak) {
  WEFT_EXPECTS(band.low < band.high);
  // The work grows as the square of the length, and more periods than this add nothing to f32 fields.
  constexpr double max_periods = 4000;
  constexpr size_t min_samples = 4 * (window_points + 2 * margin_points);
  band = {band.low * time_step, band.high * time_step};
  const size_t longest =
      std::min(signal.size(), static_cast<size_t>(std::min(max_periods / (band.high - band.low), 1e9)));

  // A window is too narrow for what dies early in the record, so shorter records look for that.
  std::vector<Sinusoid> found;
  bool is_complete = true;
  for (size_t length = longest; length >= 16; length /= 4) {
    const std::vector<Sinusoid> shortened = solve(signal.first(length * 4 / 5), band, peak);
    for (const Sinusoid& each : solve(signal.first(length), band, peak)) {
      const double decays = each.decay * real(length);
      const auto is_near = [&](double share) {
        return [=](const Sinusoid& other) { return agree(each, other, length, share); };
      };
      if (each.frequency < band.low || each.frequency > band.high || each.amplitude < min_amplitude * peak) continue;
      // A true mode moves by under 2% of its width when a fifth of the record is cut. A solution that fails this is
      // reported as unresolved if it still has 1% of the peak half-way through the record. One that grows steeply is
      // only a fit to the rounding at the record's end.
      const bool is_confirmed = std::ranges::any_of(shortened, is_near(0.02));
      if (!is_confirmed && length == longest && decays > -4 && each.amplitude * std::exp(-decays / 2) > 0.01 * peak)
        is_complete = false;
      // A mode may not grow by more than a tenth, and needs a Q above π. A shorter record adds only modes that fall by
      // e⁴ within it, and that the longer ones have not found.
      if (is_confirmed && decays > (length == longest ? -0.1 : 4) && each.decay < each.frequency &&
          std::ranges::none_of(found, is_near(0.2)))
        found.push_back(each);
    }
    if (length < 4 * min_samples || real(length) * band.high < 40) break;
  }
  for (Sinusoid& each : found) each = {each.frequency / time_step, each.decay / time_step, each.amplitude};
  std::ranges::sort(found, {}, &Sinusoid::frequency);
  return {found, is_complete};
}

}  // namespace weft::fdtd
