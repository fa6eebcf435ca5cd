#pragma once

#include "fdtd/structure/effective_medium.hpp"

namespace weft::fdtd {

/// Returns whether an object is the same all over the domain's cross-section across an axis.
bool is_slab(const YeeGrid& grid, const GeometricObject& object, u32 axis);

/// Returns whether an object is a smoothed slab that is thinner than a cell.
bool is_thin_film(const Structure& structure, const GeometricObject& object);

/// Corrects an edge's smoothed medium for the true position of the thin films beside it. `objects` must hold all that
/// lies within a cell of the edge.
void place_thin_films(const Structure& structure, const ObjectList& objects, const Node& edge,
                      EffectiveMedium& effective);

}  // namespace weft::fdtd
