#pragma once

#include "fdtd/grid/cpml.hpp"
#include "fdtd/structure/media.hpp"

namespace weft::fdtd {

/// Returns whether `add_pml_loss` changes a field's media.
bool has_pml_loss(const PmlSettings& pml, Field field);

/// Adds the loss that keeps the PML from amplifying trapped and backward waves.
void add_pml_loss(Media& media, const YeeGrid& local_grid, Field field, const PmlSettings& pml, double time_step);

/// Returns whether an edge lies in a PML that damps resonant materials.
bool is_in_damping_pml(const YeeGrid& grid, const PmlSettings& pml, const Node& edge);

}  // namespace weft::fdtd
