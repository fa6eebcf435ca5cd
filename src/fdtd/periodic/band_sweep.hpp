#pragma once

#include "fdtd/compound_runs.hpp"

namespace weft::fdtd {

void check_bands(const Scene& scene, const Bands& bands);

/// Returns a run for each wave vector of the scene's band diagram.
std::unique_ptr<RunSequence> make_band_sweep(Discretization& discretization);

}  // namespace weft::fdtd
