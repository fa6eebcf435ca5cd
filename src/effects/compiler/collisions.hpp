// An effect's collisions, which act together. Planes alone are handled within a stage. With bodies, the stage ends by
// writing each particle's flight and obstacles, the kernel of collision_kernels.hpp follows them, and the next stage
// applies the result.
#pragma once

#include "effects/compiler/kernel_writer.hpp"

namespace weft::effects {

u32 count_collisions(const Effect& effect);

/// Whether any of its collisions may give a particle a radius, or a mass.
bool has_radius(const Effect& effect);
bool has_mass(const Effect& effect);

void collide_with_planes(KernelWriter& k);
void write_flight(KernelWriter& k);

/// Applies the flight, at the start of the stage after the bodies' kernel.
void read_flight(KernelWriter& k);

}  // namespace weft::effects
