// A sum of poles that is fitted to samples of a permittivity. Frequencies are in units of the band's high end.
#pragma once

#include <array>
#include <complex>
#include <vector>
#include <weft/fdtd/space.hpp>

namespace weft::fdtd {

struct FitSample {
  double frequency;
  std::complex<double> permittivity;
  double allowed_error;
};

struct FitProblem {
  std::vector<FitSample> samples;
  bool is_lossless = false;
};

/// A pole of unit strength, whose two parameters are the logarithms of its frequency and of its damping.
struct PoleShape {
  enum class Kind { debye, drude, lorentz };
  using Parameters = std::array<double, 2>;

  Kind kind;
  Parameters parameters;
  Parameters least;  ///< A parameter is fixed if its bounds are equal. A damping of zero has the logarithm -∞.
  Parameters most;

  /// A Debye pole has no damping, and a Drude pole no frequency.
  double frequency() const { return kind == Kind::drude ? 0 : std::exp(parameters[0]); }
  /// A Lorentz pole's parameter is relative to its frequency.
  double damping() const { return std::exp(parameters[1]) * (kind == Kind::lorentz ? frequency() : 1); }
};

struct PoleModel {
  std::vector<PoleShape> poles;
  /// None is negative. They are ε∞ - 1, the conductivity, and then one for each pole.
  std::vector<double> strengths{};
  double rms_error = infinity;  ///< Both are in units of each sample's allowed error.
  double max_error = infinity;
  double relative_error = infinity;  ///< The root of the mean square of |Δε| / |ε|.
};

/// Finds the best strengths for poles that stay as they are.
PoleModel fit_strengths(const FitProblem& problem, std::vector<PoleShape> poles);

/// Moves the poles downhill too, and drops those that end with no strength.
PoleModel refine_poles(const FitProblem& problem, std::vector<PoleShape> poles, int iterations);

}  // namespace weft::fdtd
