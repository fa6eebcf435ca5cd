#pragma once

#include <weft/deformable/meshing.hpp>

namespace weft::deformable::meshing {

using Triangle = std::array<u32, 3>;
using Tetrahedron = std::array<u32, 4>;

/// The face opposite each corner of a tetrahedron, facing outward.
inline constexpr std::array<Triangle, 4> outward_faces{{{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}}};

/// Returns the faces that belong to one tetrahedron alone, facing outward.
std::vector<Triangle> boundary_of(const std::vector<Tetrahedron>& tetrahedra);

/// Cuts a box into `cells` along each axis, and each of those into five tetrahedra.
TetrahedralMesh box_lattice(vec3f size, vec3u cells);

}  // namespace weft::deformable::meshing
