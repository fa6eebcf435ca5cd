// Fits of materials to a loss at one frequency. A constant loss tangent belongs to a continuum of relaxations, spread
// evenly over the logarithm of the frequency (Djordjevic, Biljić, Likar-Smiljanić and Sarkar, IEEE Trans. Electromagn.
// Compat. 43(4), 2001). A conductivity and a few Debye poles stand for it here:
//
//   ε(x) = ε∞ + i s₀ / x + Σ sₙ / (1 - i x / xₙ)
//
// where x is the frequency over the given one. The conductivity serves as the slowest pole, as it costs the solver
// nothing. The xₙ are evenly spaced in the logarithm, and a search finds their two ends. The strengths s come from
// least squares, and none is negative, so the material is passive. Last they are scaled, and ε∞ is chosen, so that ε(1)
// is exact.
#include <numeric>
#include <weft/fdtd/materials.hpp>

#include "base/fail.hpp"
#include "base/overloaded.hpp"
#include "fdtd/math/complex.hpp"

namespace weft::fdtd {
namespace {

/// Data sheets give a loss tangent to two digits, so a closer fit would only cost poles.
constexpr double max_tangent_error = 0.03;

/// So many poles hold that error over eight decades.
constexpr size_t max_fitted_poles = 12;

/// A further pole must cut the error by this factor, or it is not worth its memory.
constexpr double min_gain_of_pole = 0.9;

void require_in_range(bool holds, std::string_view name, double value, std::string_view range) {
  if (!holds || !std::isfinite(value))
    refuse_input(std::string(name), "the {} is {:g}, and must be {}", name, value, range);
}

/// The terms of the formula above. The first has x₀ = 0, and is the conductivity.
struct Relaxations {
  std::vector<double> corners{0};
  std::vector<double> strengths{0};
  double at_infinity = 0;
  double error = infinity;  ///< The worst relative error of the loss tangent.

  std::complex<double> term(size_t n, double x) const {
    if (n == 0) return {0, 1 / x};
    const double ratio = x / corners[n];
    return std::complex(1.0, ratio) / (1 + squared(ratio));
  }

  std::complex<double> permittivity(double x) const {
    std::complex<double> sum = at_infinity;
    for (size_t n = 0; n < corners.size(); ++n) sum += strengths[n] * term(n, x);
    return sum;
  }
};

class LossTangentFit {
 public:
  /// The band is in units of the given frequency, and holds 1.
  LossTangentFit(double permittivity, double tangent, Band band)
      : permittivity_(permittivity), tangent_(tangent), ends_{std::log(band.low), std::log(band.high)} {
    for (size_t i = 0; i < samples; ++i)
      places_.push_back(std::exp(std::lerp(ends_[0], ends_[1], real(i) / (samples - 1))));
  }

  Relaxations best() const {
    Relaxations kept = fitted({0});
    for (size_t poles = 1; poles <= max_fitted_poles && kept.error > max_tangent_error; ++poles) {
      if (Relaxations next = best_with(poles); next.error < std::max(min_gain_of_pole * kept.error, max_tangent_error))
        kept = std::move(next);
    }
    return kept;
  }

 private:
  static constexpr size_t samples = 49;

  /// Tries the slowest pole from the band's low end up, and the fastest around its high end.
  Relaxations best_with(size_t poles) const {
    Relaxations kept;
    for (int low = 0; low < (poles == 1 ? 1 : 10); ++low) {
      for (int high = -6; high < 10; ++high) {
        const double last = ends_[1] + 0.15 * high;
        const double first = poles == 1 ? last : ends_[0] + 0.25 * low;
        std::vector<double> corners{0};
        for (size_t n = 0; n < poles; ++n)
          corners.push_back(std::exp(std::lerp(first, last, real(n) / std::max(real(poles - 1), 1.0))));
        if (Relaxations next = fitted(std::move(corners)); next.error < kept.error) kept = std::move(next);
      }
    }
    return kept;
  }

  /// Its error is infinite if ε∞ would shorten the time step.
  Relaxations fitted(std::vector<double> corners) const {
    Relaxations fit{.corners = std::move(corners)};
    fit.strengths = least_squares(fit);
    const double scale = permittivity_ * tangent_ / fit.permittivity(1).imag();
    for (double& strength : fit.strengths) strength *= scale;
    fit.at_infinity = permittivity_ - fit.permittivity(1).real();
    if (!(fit.at_infinity >= std::min(permittivity_, 1.0))) return fit;
    fit.error = 0;
    for (const double x : places_) {
      const std::complex<double> value = fit.permittivity(x);
      fit.error = std::max(fit.error, std::abs(value.imag() / (value.real() * tangent_) - 1));
    }
    return fit;
  }

  /// Fits the imaginary part to x^(-2δ/π), which is that of the material with the constant loss angle δ. It solves the
  /// normal equations by projected Gauss-Seidel sweeps. The given frequency counts as much as all other samples.
  std::vector<double> least_squares(const Relaxations& fit) const {
    const size_t count = fit.corners.size();
    std::vector<std::vector<double>> matrix(count, std::vector<double>(count));
    std::vector<double> right(count);
    std::vector<double> row(count);
    const auto add_sample = [&](double x, double weight) {
      const double wanted = std::pow(x, -2 * std::atan(tangent_) / std::numbers::pi);
      for (size_t n = 0; n < count; ++n) row[n] = fit.term(n, x).imag() / wanted;
      for (size_t n = 0; n < count; ++n) {
        right[n] += weight * row[n];
        for (size_t m = 0; m < count; ++m) matrix[n][m] += weight * row[n] * row[m];
      }
    };
    for (const double x : places_) add_sample(x, 1);
    add_sample(1, samples);
    std::vector<double> strengths(count);
    for (int sweep = 0; sweep < 200; ++sweep) {
      for (size_t n = 0; n < count; ++n) {
        const double residual =
            right[n] - std::inner_product(matrix[n].begin(), matrix[n].end(), strengths.begin(), 0.0);
        strengths[n] = std::max(strengths[n] + residual / matrix[n][n], 0.0);
      }
    }
    return strengths;
  }

  double permittivity_;
  double tangent_;
  std::array<double, 2> ends_;  ///< The logarithms of the band's ends.
  std::vector<double> places_;
};

}  // namespace

Material material_with_loss_tangent(double permittivity, double loss_tangent, double frequency, Band band) {
  require_in_range(permittivity > 0, "permittivity", permittivity, "above 0");
  require_in_range(loss_tangent >= 0, "loss tangent", loss_tangent, "0 or more");
  require_in_range(frequency > 0, "frequency", frequency, "above 0");
  if (band.low == 0 && band.high == 0) band = {frequency / std::sqrt(10.0), frequency * std::sqrt(10.0)};
  require_in_range(band.low > 0, "band's low end", band.low, "above 0");
  require_in_range(band.high >= band.low, "band's high end", band.high, "its low end or more");
  if (loss_tangent == 0) return {.permittivity = permittivity};

  const Band relative{std::min(band.low / frequency, 1.0), std::max(band.high / frequency, 1.0)};
  const Relaxations fit = LossTangentFit(permittivity, loss_tangent, relative).best();
  Material material{.permittivity = fit.at_infinity,
                    .conductivity = fit.strengths[0] * two_pi * frequency * vacuum_permittivity};
  for (size_t n = 1; n < fit.corners.size(); ++n) {
    if (fit.strengths[n] > 0)
      material.poles.emplace_back(Debye{fit.strengths[n], 1 / (two_pi * frequency * fit.corners[n])});
  }
  return material;
}

Material material_with_index(std::complex<double> index, double frequency, Band band) {
  require_in_range(index.real() >= 0 && index != 0.0, "index", index.real(), "above 0");
  require_in_range(index.imag() >= 0, "index's imaginary part", index.imag(), "0 or more, which means loss");
  require_in_range(frequency > 0, "frequency", frequency, "above 0");
  const std::complex<double> permittivity = index * index;
  const double deficit = 1 - permittivity.real();
  // A deficit that is only rounding would make a Drude pole of enormous damping, which is a conductivity.
  if (deficit <= 1e-9 * std::abs(permittivity)) {
    const double real_part = std::max(permittivity.real(), 1.0);
    return material_with_loss_tangent(real_part, permittivity.imag() / real_part, frequency, band);
  }
  const double damping = frequency * permittivity.imag() / deficit;
  return {.poles = {Drude{std::sqrt(deficit) * std::hypot(frequency, damping), damping}}};
}

Material metal_foil(double conductivity, double thickness, double frequency) {
  require_in_range(conductivity > 0, "conductivity", conductivity, "finite and above 0");
  require_in_range(thickness > 0, "thickness", thickness, "above 0");
  require_in_range(frequency > 0, "frequency", frequency, "above 0");
  // The surface impedance is (γ / σ) coth(γ t), with γ = (1 - i) / δ.
  const std::complex<double> gamma =
      std::complex(1.0, -1.0) * std::sqrt(std::numbers::pi * frequency * vacuum_permeability * conductivity);
  return {.surface_resistance = (gamma / (conductivity * std::tanh(gamma * thickness))).real()};
}

std::complex<double> permittivity_at(const Material& material, double frequency) {
  if (material.permittivity_tensor) refuse_input("material", "a crystal has no single permittivity");
  const double f = frequency;
  const auto debye = [&](const Debye& pole) { return pole.strength / Complex(1, -two_pi * f * pole.time); };
  const auto drude = [&](const Drude& pole) { return -squared(pole.frequency) / Complex(f * f, f * pole.damping); };
  const auto lorentz = [&](const Lorentz& pole) {
    return pole.strength * squared(pole.frequency) / Complex(squared(pole.frequency) - f * f, -f * pole.damping);
  };
  Complex sum(material.permittivity, material.conductivity / (two_pi * f * vacuum_permittivity));
  for (const Pole& pole : material.poles) sum += std::visit(Overloaded{debye, drude, lorentz}, pole);
  return sum;
}

}  // namespace weft::fdtd
