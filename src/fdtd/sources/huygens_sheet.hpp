#pragma once

#include "fdtd/modes/cross_section.hpp"
#include "fdtd/sources/excitation.hpp"
#include "fdtd/sources/spectral_currents.hpp"

namespace weft::fdtd {

/// The currents J = n × H and M = -n × E on one plane, which launch a wave in the direction n alone. The plane has the
/// total field, and the faces half a cell behind it have only what comes back.
class HuygensSheet {
 public:
  /// `direction` is 1 up the section's normal, and -1 down it. It refers to the builder and to the section.
  HuygensSheet(SourceBuilder& builder, const CrossSection& section, double direction);

  /// The width of the cell behind the plane.
  double cell;

  /// Returns the frequencies at which the wave must be given: those of the monitors, or else the waveform's band.
  /// `longest_delay` is the time by which its last part is later than its first.
  std::vector<double> frequencies(double longest_delay = 0) const;

  /// `e` is the wave's transverse field on the plane, and `g` is η₀ H × n half a cell behind it.
  void add_wave(double frequency, const ComplexVector& e, const ComplexVector& g);

  bool is_empty() const { return currents_.frequencies.empty(); }
  void launch(double longest_delay = 0) const { add_spectral_currents(builder_, currents_, longest_delay); }

 private:
  SourceBuilder& builder_;
  const CrossSection& section_;
  double direction_;
  SpectralCurrents currents_;
};

}  // namespace weft::fdtd
