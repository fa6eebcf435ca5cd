#pragma once

#include "fdtd/compound_runs.hpp"

namespace weft::fdtd {

/// Returns whether a plane wave has an angle between periodic faces. Each frequency then has its own Bloch vector.
bool needs_angle_sweep(const Scene& scene);

/// Returns a run for each frequency of the monitors.
std::unique_ptr<RunSequence> make_angle_sweep(Discretization& discretization);

/// Returns a pulse for some frequencies. Under a Bloch vector it is narrow enough to keep clear of those at which a
/// diffraction order grazes the cell, as such a wave never leaves.
Waveform pulse_for(const Scene& scene, const Structure& structure, Band band);

}  // namespace weft::fdtd
