// Particles meet the triangles of cloths and soft bodies, which have taken their step already and whose corners move
// along straight lines through it.
#pragma once

#include <weft/rigid/deformable_query.hpp>

#include "deformable/fluid/walls.hpp"

namespace weft::deformable {

struct SolidWalls {
  Constant<bool> are_there;
  rigid::DeformableQuery tree;
  Storage<vec4u> triangles;  ///< Those of the fluid's own system, which are the tree's first leaves.
  Storage<u32> masks;        ///< Of each of that system's cloths and soft bodies.

  /// Calls `visit(leaf)` for what a sphere on the path may meet.
  template <class Visit>
  void for_each(vec3f origin, vec3f path, f32 radius, const FluidMaterial& fluid, const Visit& visit) const {
    if (!are_there) return;
    tree.for_each_leaf(origin, path, radius, fluid.filter.mask, [&](u32 leaf) {
      const u32 solid = leaf < triangles.size() ? triangles[leaf].w : rigid::none;
      if (solid == rigid::none || (masks[solid] & fluid.filter.groups) != 0) visit(leaf);
    });
  }

  /// `left` is the time until the step's end.
  rigid::detail::Triangle corners(u32 leaf, f32 left) const {
    rigid::detail::Triangle at = tree.leaves[leaf].corners();
    for (u32 k = 0; k < 3; ++k) at[k] -= left * tree.velocities[leaf][k];
    return at;
  }

  vec3f velocity(u32 leaf, vec3f weights) const { return rigid::detail::blend_corners(tree.velocities[leaf], weights); }
};

inline vec3f face_normal(const rigid::detail::Triangle& corners) {
  return rigid::normalize_or(cross(corners[1] - corners[0], corners[2] - corners[0]), {});
}

/// Returns the offset of a point from the nearest one of the triangle, and that one's barycentric coordinates.
inline rigid::detail::MinkowskiPoint nearest_on(const rigid::detail::Triangle& corners, vec3f point) {
  return rigid::detail::nearest_of_triangle({point - corners[0], {1, 0, 0}}, {point - corners[1], {0, 1, 0}},
                                            {point - corners[2], {0, 0, 1}});
}

}  // namespace weft::deformable
