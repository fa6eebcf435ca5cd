#pragma once

#include "rigid/decomposition/topology.hpp"

namespace weft::rigid::decomposition {

/// Returns a facet for each triangle that has an area, and marks those of large flat faces. The narrow strips of which
/// a curved wall is made do not count as flat faces.
std::vector<Facet> facets_of(std::span<const Point> vertices, std::span<const IndexedTriangle> triangles,
                             const Edges& edges);

}  // namespace weft::rigid::decomposition
