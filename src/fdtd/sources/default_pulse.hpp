#pragma once

#include "fdtd/structure/structure.hpp"

namespace weft::fdtd {

/// Returns a pulse for some frequencies. Under a Bloch vector it is narrow enough to keep clear of those at which a
/// diffraction order grazes the cell, as such a wave never leaves.
Waveform pulse_for(const Scene& scene, const Structure& structure, Band band);

/// Returns the pulse for sources that have no waveform. It covers the frequencies of the monitors and the ports, or
/// else wavelengths of 15 to 60 cells in the densest material, which lie around the 20 cells that the manual advises.
Waveform default_waveform(const Scene& scene, const Structure& structure);

}  // namespace weft::fdtd
