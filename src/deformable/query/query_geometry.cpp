#include <weft/detail/deformable/query_geometry.hpp>

namespace weft::deformable::detail {

rigid::detail::DeformableMesh mesh_of(const Surfaces& surfaces) {
  rigid::detail::DeformableMesh mesh{surfaces.positions, surfaces.triangles, {}};
  for (const SurfaceRange& range : surfaces.ranges)
    mesh.parts.push_back({range.id, range.filter.groups, range.first_triangle, range.kind == Kind::soft_body});
  return mesh;
}

rigid::detail::DeformableBalls balls_of(const Particles& fluid) {
  // This is just over half of a square's diagonal, so no ray slips between the rows of a lattice.
  constexpr f32 radius_in_spacings = 0.72F;
  return {{fluid.id, fluid.filter.groups}, fluid.positions, radius_in_spacings * fluid.spacing};
}

}  // namespace weft::deformable::detail
