#pragma once

#include "fdtd/structure/effective_medium.hpp"

namespace weft::fdtd {

/// A film and the layers beside it can affect an edge from this many cells away.
inline constexpr std::ptrdiff_t film_reach = 4;

/// Returns whether flat faces of dielectrics lie less than a cell apart on an axis.
bool may_have_film(const YeeGrid& grid, const ObjectList& objects, u32 axis);

/// Corrects the permittivity of an edge for the films beside it. `objects` must hold all in the edge's region.
void correct_for_films(const Structure& structure, const ObjectList& objects, const Node& edge,
                       EffectiveMedium& effective);

}  // namespace weft::fdtd
