// An emitter gives off flat layers of particles at even times. A layer has the points of a square lattice that are
// nearest to the nozzle's axis, and each stands for an equal part of the disc. The time between layers then makes the
// flow exactly π r² v, and the jet as dense as the fluid at rest.
#pragma once

#include "deformable/fluid/fluid_member.hpp"

namespace weft::deformable {

/// The particles that leave the nozzles in a step.
struct Births {
  std::vector<Birth> particles;
  std::vector<f32> times;  ///< They rise, and are from the step's start.
};

/// Returns whether the emitter runs at any time of a step, which starts `age` after its fluid was added.
bool is_running(const Emitter& emitter, double age, f32 seconds);

/// Returns how many particles a fluid's emitters have given off by the solver's time.
double emitted_by(const FluidMember& fluid, double time);

/// Lists the particles of a step from the solver's time `start`.
Births list_births(std::span<const FluidMember> all, double start, f32 seconds);

}  // namespace weft::deformable
