// Sources whose currents are known at some frequencies, such as modes, beams and those of an adjoint run.
#pragma once

#include "fdtd/grid/yee_grid.hpp"
#include "fdtd/math/complex.hpp"

namespace weft::fdtd {

class SourceBuilder;

/// The phasors η₀ J on edges and M on faces, in V/m², that a waveform `cos(2πft)` is to give.
struct SpectralCurrents {
  std::vector<Node> nodes;
  std::vector<double> frequencies;
  std::vector<ComplexVector> columns;  ///< There is one for each frequency, with a value for each node.
};

/// Returns the part of the currents that has the symmetry of the grid's mirrors.
SpectralCurrents symmetric_part(const YeeGrid& grid, SpectralCurrents currents);

/// Makes currents from a few real patterns, each with a filtered copy of the source's waveform as its signal.
class CurrentSynthesis {
 public:
  explicit CurrentSynthesis(const SpectralCurrents& currents);

  /// Fits filters whose taps have delays in this range, and returns their relative error.
  double fit(Interval delays);

  /// Adds the currents as they were last fitted, later by `delay`.
  void add_to(SourceBuilder& builder, double delay = 0) const;

 private:
  struct Pattern {
    std::vector<std::pair<Node, double>> weights;  ///< Their squares add up to 1.
    Field field;
    ComplexVector response;  ///< Its factor at each frequency.
    std::vector<double> taps{};
  };

  void find_patterns(const SpectralCurrents& currents, Field field);

  std::vector<double> frequencies_;
  std::vector<Pattern> patterns_;
  std::vector<double> delays_;
};

/// Adds currents that vary smoothly with the frequency, but for delays from 0 to `longest_delay`.
void add_spectral_currents(SourceBuilder& builder, const SpectralCurrents& currents, double longest_delay = 0);

}  // namespace weft::fdtd
