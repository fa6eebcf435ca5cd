// Plane waves that are tilted from the axis along which they travel.
#pragma once

#include "fdtd/periodic/grid_waves.hpp"
#include "fdtd/sources/wave_box.hpp"

namespace weft::fdtd {

class SourceBuilder;

/// Returns whether a wave has an angle, a polarisation between the axes, or a Bloch phase across its direction.
bool is_oblique(const Scene& scene, const PlaneWave& wave);

void add_oblique_wave(SourceBuilder& builder, const PlaneWave& wave);

/// Returns the whole plane on which a wave enters a periodic cell, and refuses a wave whose box has any other face.
CrossSection periodic_entry(const YeeGrid& grid, const PlaneWave& wave, const Subject& subject);

}  // namespace weft::fdtd
