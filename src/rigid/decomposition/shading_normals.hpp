#pragma once

#include <span>

#include "rigid/decomposition/facet.hpp"

namespace weft::rigid::decomposition {

/// Gives each corner the mean normal of the facets at that point that are within 35° of its own facet, as a static
/// mesh has. A sharper edge stays a crease.
void set_shading_normals(std::span<Facet> facets);

}  // namespace weft::rigid::decomposition
