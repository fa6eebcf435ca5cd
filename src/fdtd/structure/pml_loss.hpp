#pragma once

#include "fdtd/grid/cpml.hpp"
#include "fdtd/structure/media.hpp"
#include "fdtd/structure/poles.hpp"

namespace weft::fdtd {

/// Returns whether free charges make a permittivity negative in all the sources' band, which ends at `highest`. That is
/// in the unit of their plasma frequency, and `inverse_permittivity` is that of the rest of the material.
inline bool is_opaque(double plasma_squared, double inverse_permittivity, double highest) {
  return plasma_squared * inverse_permittivity > highest * highest;
}

/// Returns whether `add_pml_loss` changes a field's media.
bool has_pml_loss(const PmlSettings& pml, Field field);

/// Adds the loss that keeps the PML from amplifying trapped and backward waves.
void add_pml_loss(Media& media, const YeeGrid& local_grid, Field field, const PmlSettings& pml, double time_step);

/// Returns the rate at which the PML damps poles, times half the time step. On each axis, the place is a node's plane
/// or half a cell past it.
f32 pole_damping_at(const YeeGrid& grid, const PmlSettings& pml, const Index& node, std::array<bool, 3> is_half,
                    double time_step);

/// Returns a pole of second order with that damping added. `turn` is the phase of the highest frequency in a step.
DiscretePole damp_pole(const PoleTerm& pole, double damping, double turn);

}  // namespace weft::fdtd
