#pragma once

#include "fdtd/structure/effective_medium.hpp"

namespace weft::fdtd {

/// These return whether loss or poles can outweigh a tenth of the permittivity or the permeability. Across an
/// interface, a mean of such a material would absorb or resonate where the real one does not.
bool has_strong_loss(const Structure& structure, const MaterialSample& here, Field field);
bool has_strong_poles(const Structure& structure, const MaterialSample& here);

/// Returns the mean over the cell around a node, leaving out exclusive owners. It returns nothing if the cell has one
/// owner, or if strong loss or poles would make a mean wrong.
std::optional<EffectiveMedium> smoothed_medium(const Structure& structure, const ObjectList& objects, const Node& node);

/// Returns the interface's normal times √(<1/ε> - 1/<ε>), for the cell around a vertex of the grid. It returns nothing
/// unless that cell has one slanting interface, and no sheet, wire or exclusive owner.
std::optional<Point> smoothed_off_diagonal(const Structure& structure, const ObjectList& objects, const Index& vertex);

}  // namespace weft::fdtd
