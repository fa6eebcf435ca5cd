// From a table of the refractive index to a material. This file chooses the samples and the error that each may have,
//
//   allowed = t |ε| + 50 t (Im ε + m |ε|) + doubt
//
// where t is the tolerance, and m is the mean of Im ε / |ε| over the band. The doubt is zero at a row. Between rows
// that are far apart, it keeps the fit from spending poles on the errors of interpolation. pole_search.cpp finds the
// poles.
#include <weft/fdtd/material_fit.hpp>
#include <weft/fdtd/materials.hpp>

#include "base/fail.hpp"
#include "fdtd/fitting/pole_search.hpp"
#include "fdtd/math/scalars.hpp"

namespace weft::fdtd {
namespace {

constexpr size_t most_poles_of_fit = 12;
constexpr double loss_tolerance_factor = 50;

/// A table has no loss if Im ε / |ε| stays below this share of the tolerance.
constexpr double negligible_loss = 0.01;

/// The numbers of gaps between samples, over the logarithm of the frequency. Rows are left out or filled in to suit.
constexpr double fewest_gaps = 40;
constexpr double most_gaps = 120;

/// An error across a narrow band is an error of the slope, so below this relative width the tolerance shrinks.
constexpr double narrow_band = 0.05;

/// Frequencies that are relatively closer than this differ only by the rounding of their digits.
constexpr double frequency_rounding = 1e-6;

/// A resonance further above the band than this factor acts no differently within it.
constexpr double highest_useful_resonance = 10;

std::string micrometres_text(Band band) {
  const double shortest = 1e6 * speed_of_light / band.high;
  if (band.low == band.high) return fmt::format("{:g} µm", shortest);
  return fmt::format("{:g} to {:g} µm", shortest, 1e6 * speed_of_light / band.low);
}

void check_fit_input(const IndexTable& table, Band band, const FitOptions& options) {
  for (size_t i = 0; i < table.size(); ++i) {
    const auto& [wavelength, index] = table[i];
    if (!(wavelength >= 1e-15 && wavelength <= 1e15))
      refuse_input("table", "the wavelength {:g} m is not between 1e-15 and 1e15 m", wavelength);
    if (i > 0 && wavelength <= table[i - 1].wavelength)
      refuse_input("table", "the wavelength {:g} m is not above the one before it", wavelength);
    if (!(std::abs(index) <= 1e9))
      refuse_input("table", "at {:g} µm, n is {:g} and k is {:g}, and the most is 1e9", 1e6 * wavelength, index.real(),
                   index.imag());
  }
  if (!(band.low > 0 && band.low <= band.high))
    refuse_input("band", "the band is from {:g} to {:g} Hz, and must rise from above 0", band.low, band.high);
  const Band range = band_of(table);
  if (band.low < range.low * (1 - frequency_rounding) || band.high > range.high * (1 + frequency_rounding))
    refuse_input("band", "the table covers {}, and the fit needs {}", micrometres_text(range), micrometres_text(band));
  if (!(options.tolerance >= 1e-8 && options.tolerance <= 1))
    refuse_input("tolerance", "the tolerance is {:g}, and must be from 1e-8 to 1", options.tolerance);
  if (options.max_poles > most_poles_of_fit)
    refuse_input("max_poles", "a fit can have at most {} poles, and not {}", most_poles_of_fit, options.max_poles);
  if (options.time_step && !(*options.time_step > 0 && *options.time_step < infinity))
    refuse_input("time_step", "the time step is {:g} s, and must be above 0", *options.time_step);
}

/// The band's ends, and the rows between them.
IndexTable rows_within(const IndexTable& table, Band band) {
  const double shortest = speed_of_light / band.high;
  const double longest = speed_of_light / band.low;
  IndexTable rows{{shortest, index_at(table, shortest)}};
  for (const IndexSample& row : table) {
    if (row.wavelength > shortest * (1 + frequency_rounding) && row.wavelength < longest * (1 - frequency_rounding))
      rows.push_back(row);
  }
  if (longest > shortest * (1 + frequency_rounding)) rows.push_back({longest, index_at(table, longest)});
  for (auto& [wavelength, index] : rows) {
    // Catalogues of glasses work k out from a transmittance, and its rounding can leave k a little below 0.
    if (std::min(index.real(), index.imag()) < -1e-6 || std::max(index.real(), index.imag()) < 1e-9)
      refuse_input("table",
                   "at {:g} µm, n is {:g} and k is {:g}. Neither may be below 0, nor both 0; k above 0 is loss",
                   1e6 * wavelength, index.real(), index.imag());
    index = {std::max(index.real(), 0.0), std::max(index.imag(), 0.0)};
  }
  return rows;
}

/// Twice the error that a straight line between the rows would have, by the greater curvature at either of them.
double interpolation_doubt(const IndexTable& table, double wavelength) {
  const auto above = std::ranges::upper_bound(table, wavelength, {}, &IndexSample::wavelength);
  if (above == table.begin() || above == table.end()) return 0;
  const auto chord = [&](size_t i) {
    return (table[i + 1].index - table[i].index) / (table[i + 1].wavelength - table[i].wavelength);
  };
  const auto row = static_cast<size_t>(above - table.begin()) - 1;
  double curvature = 0;
  for (const size_t i : {row, row + 1}) {
    if (i == 0 || i + 1 == table.size()) continue;
    curvature = std::max(curvature,
                         2 * std::abs(chord(i) - chord(i - 1)) / (table[i + 1].wavelength - table[i - 1].wavelength));
  }
  return curvature * (wavelength - table[row].wavelength) * (above->wavelength - wavelength);
}

/// Returns the wavelengths to fit at, the longest first.
std::vector<double> sample_wavelengths(const IndexTable& rows) {
  const double span = std::log(rows.back().wavelength / rows.front().wavelength);
  std::vector<double> wavelengths{rows.back().wavelength};
  for (size_t i = rows.size() - 1; i-- > 0;) {
    const double gap = std::log(wavelengths.back() / rows[i].wavelength);
    if (i > 0 && gap < span / most_gaps) continue;
    const double parts = std::ceil(gap / span * fewest_gaps);
    for (auto part = static_cast<int>(parts); part-- > 0;)
      wavelengths.push_back(rows[i].wavelength * std::exp(gap * part / parts));
  }
  return wavelengths;
}

FitProblem fit_problem(const IndexTable& table, const IndexTable& rows, double tolerance, bool is_lossless) {
  const double span = std::log(rows.back().wavelength / rows.front().wavelength);
  double share = tolerance * std::min(span / narrow_band, 1.0);
  const std::vector<double> wavelengths = sample_wavelengths(rows);
  double mean_loss = 0;
  for (const double wavelength : wavelengths)
    mean_loss += std::sin(2 * std::arg(index_at(table, wavelength))) / real(wavelengths.size());
  share += loss_tolerance_factor * tolerance * std::abs(mean_loss);
  FitProblem problem{.is_lossless = is_lossless};
  for (const double wavelength : wavelengths) {
    const std::complex<double> index = index_at(table, wavelength);
    const std::complex<double> permittivity = index * index;
    const double doubt = 2 * std::abs(index) * interpolation_doubt(table, wavelength);
    // A permittivity that passes through zero must not draw all the weight.
    const double size = std::max(std::abs(permittivity), 0.1);
    problem.samples.push_back(
        {rows.front().wavelength / wavelength, permittivity,
         share * size + loss_tolerance_factor * tolerance * std::abs(permittivity.imag()) + doubt});
  }
  return problem;
}

/// `unit` is the frequency that the model calls 1.
Material material_of(const PoleModel& model, double unit) {
  Material material{.permittivity = 1 + model.strengths[0],
                    .conductivity = model.strengths[1] * two_pi * unit * vacuum_permittivity};
  for (size_t n = 0; n < model.poles.size(); ++n) {
    const PoleShape& pole = model.poles[n];
    const double strength = model.strengths[n + 2];
    if (pole.kind == PoleShape::Kind::debye) {
      material.poles.emplace_back(Debye{strength, 1 / (two_pi * unit * pole.frequency())});
    } else if (pole.kind == PoleShape::Kind::drude) {
      material.poles.emplace_back(Drude{unit * std::sqrt(strength), unit * pole.damping()});
    } else {
      material.poles.emplace_back(
          Lorentz{strength / squared(pole.frequency()), unit * pole.frequency(), unit * pole.damping()});
    }
  }
  return material;
}

/// In units of the band's high end. The solver takes ω₀ dt up to 2, and a 2D grid with 10 cells in a wavelength has
/// the step 1 / (10 √2 f).
double highest_resonance(Band band, const FitOptions& options) {
  const double step = options.time_step.value_or(1 / (10 * std::numbers::sqrt2 * band.high));
  return std::min(0.999 * 2 / (two_pi * step * band.high), highest_useful_resonance);
}

void compare_with_rows(MaterialFit& fit, const IndexTable& rows) {
  fit.comparison.columns = {{"wavelength_m"}, {"frequency_hz"}, {"n"}, {"k"}, {"n_fit"}, {"k_fit"}};
  double sum = 0;
  for (const auto& [wavelength, index] : rows) {
    const double frequency = speed_of_light / wavelength;
    const std::complex<double> wanted = index * index;
    const std::complex<double> found = permittivity_at(fit.material, frequency);
    const std::complex<double> found_index = std::sqrt(found);
    // The sign of a zero would choose the other root of a negative permittivity.
    fit.comparison.add_row(
        {wavelength, frequency, index.real(), index.imag(), found_index.real(), std::abs(found_index.imag())});
    const double error = std::abs(found - wanted) / std::abs(wanted);
    sum += squared(error);
    fit.max_error = std::max(fit.max_error, error);
    fit.loss_error =
        std::max(fit.loss_error, std::abs((found - wanted).imag()) / (wanted.imag() + std::abs(wanted) / 1000));
  }
  fit.rms_error = std::sqrt(sum / real(rows.size()));
}

}  // namespace

MaterialFit fit_material(const IndexTable& table, Band band, const FitOptions& options) {
  if (band.low == 0 && band.high == 0) band = band_of(table);
  check_fit_input(table, band, options);
  const IndexTable rows = rows_within(table, band);
  const bool is_lossless = std::ranges::all_of(rows, [&](const IndexSample& row) {
    return (row.index * row.index).imag() <= negligible_loss * options.tolerance * std::norm(row.index);
  });
  MaterialFit fit{.band = band};
  if (rows.size() == 1) {
    std::complex<double> permittivity = rows[0].index * rows[0].index;
    if (is_lossless) permittivity.imag(0);
    fit.material = material_with_index(std::sqrt(permittivity), band.high, {band.high, band.high});
  } else {
    const FitProblem problem = fit_problem(table, rows, options.tolerance, is_lossless);
    fit.material = material_of(search_poles(problem, options.max_poles, highest_resonance(band, options)), band.high);
  }
  compare_with_rows(fit, rows);
  return fit;
}

}  // namespace weft::fdtd
