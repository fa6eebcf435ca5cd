#pragma once

#include "fdtd/compound_runs.hpp"

namespace weft::fdtd {

/// Returns whether a plane wave has an angle between periodic faces. Each frequency then has its own Bloch vector.
bool needs_angle_sweep(const Scene& scene);

/// Returns a run for each frequency of the monitors.
std::unique_ptr<RunSequence> make_angle_sweep(Discretization& discretization);

}  // namespace weft::fdtd
