// The stages that fill a solid with tetrahedra.
#pragma once

#include "deformable/meshing/solid_shape.hpp"
#include "deformable/meshing/tetrahedra.hpp"

namespace weft::deformable::meshing {

struct VolumeMesh {
  std::vector<Point> vertices;
  std::vector<Tetrahedron> tetrahedra;

  double volume_of(const Tetrahedron& corners) const;
  double volume() const;

  /// Returns the sum of 1 / altitude² over a tetrahedron's corners, which is infinite if it is inside out. The square
  /// of the highest frequency at which an elastic one rings goes as this.
  double stiffness_of(const Tetrahedron& corners) const;

  /// Returns the indices of the tetrahedra at each vertex.
  std::vector<std::vector<u32>> tetrahedra_at_vertices() const;
};

/// The most `stiffness_of` × cell² that a tetrahedron may be given for the sake of the surface. Those of the lattice
/// have 8. It was tuned on cones and on turned boxes, as the least that lets their edges stay sharp.
inline constexpr double most_stiffness = 100;

/// Cuts a lattice of tetrahedra at the solid's surface.
VolumeMesh stuff_isosurface(const SolidShape& solid, double cell);

/// Removes tetrahedra until the surface is a manifold, then crumbs that have come loose, and then the vertices that are
/// left over. It returns the number of pieces.
std::size_t make_manifold(VolumeMesh& mesh);

/// Moves vertices onto the solid's corners and creases, and to where the tetrahedra have better shapes.
void fit_to_surface(VolumeMesh& mesh, const SolidShape& solid, double cell);

}  // namespace weft::deformable::meshing
