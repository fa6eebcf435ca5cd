// A mesh on a body that moves. The narrow phase takes triangles only from static bodies, so it becomes convex pieces.
#pragma once

#include "rigid/shapes/prepared_shape.hpp"

namespace weft::rigid {

/// Returns the mass of the mesh's solids and sheets at a density of 1. It refuses what `corners_of` does, and a mesh
/// with no area.
MassProperties mass_of_mesh(const Mesh& mesh, const InputChecker& checker);

/// Returns hulls that together have the mesh's shape, or none if it would take too many. It refuses the same meshes.
std::vector<PreparedShape> pieces_of_mesh(const Mesh& mesh, const InputChecker& checker);

[[noreturn]] void refuse_too_many_pieces(const InputChecker& checker);

}  // namespace weft::rigid
