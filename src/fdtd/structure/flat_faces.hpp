#pragma once

#include "fdtd/structure/effective_medium.hpp"

namespace weft::fdtd {

/// Returns whether an object is smoothed, has only faces across the axes, and has one of them between two planes.
bool has_face_between_planes(const YeeGrid& grid, const GeometricObject& object);

/// Returns the medium of an edge that has only such faces around it. It returns nothing beside any other shape, and
/// where a material with strong loss or poles lies across the edge.
std::optional<EffectiveMedium> medium_among_flat_faces(const Structure& structure, const ObjectList& objects,
                                                       const Node& edge);

}  // namespace weft::fdtd
