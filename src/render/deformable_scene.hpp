// Casts rays against the surfaces of cloths, soft bodies and fluids, and looks up how they are shaded.
#pragma once

#include <weft/rigid/deformable_query.hpp>

namespace weft::render {

using rigid::detail::DeformableLeaf;

/// A fluid's have their mean curvature in w.
using CornerNormals = std::array<vec4f, 3>;

struct alignas(16) DeformableMaterial {
  packed_vec3f color;  ///< In linear light.
  f32 spacing = 0;     ///< A fluid's.
  f32 tint_depth = 1;  ///< The depth of a fluid through which white light takes on its colour.
};

struct DeformableHit {
  f32 fraction = 1;
  u32 leaf = rigid::none;
  vec3f face_normal;  ///< It is on the side that the ray came from.

  bool is_hit() const { return leaf != rigid::none; }
};

/// Returns the first hit from either side before the fraction `reach` of the path, or with `stops_at_any_hit` any such.
inline DeformableHit cast_at_both_sides(rigid::DeformableQuery tree, vec3f origin, vec3f path, f32 reach,
                                        bool stops_at_any_hit) {
  DeformableHit hit{reach};
  rigid::detail::BroadPhase::traverse_nearest_first(
      tree.nodes, tree.root(), origin, path, hit.fraction, [&](u32 index) {
        const DeformableLeaf& leaf = tree.leaves[index];
        if (leaf.groups == 0) return false;
        rigid::detail::RayEntry entry = leaf.intersect(origin, path);
        if (leaf.is_ball() && entry.t < 0) {
          // The ray leaves the ball as far beyond its middle as it has entered it before that.
          entry.t = 2 * dot(vec3f(leaf.a) - origin, path) / dot(path, path) - entry.t;
          entry.normal = -reflect(entry.normal, normalize(path));
        }
        if (entry.t >= 0 && entry.t < hit.fraction) hit = {entry.t, index, entry.normal};
        return stops_at_any_hit && hit.is_hit();
      });
  return hit;
}

/// A point of a triangle, as if the surface curved through its corners. All is on the side of one of its faces.
struct SmoothPoint {
  vec3f normal;
  /// From the triangle to the curved surface. A shadow ray that starts there is not stopped by the next facet (Hanika,
  /// "Hacking the Shadow Terminator", 2021).
  vec3f lift;
  vec3f back_lift;    ///< The same for the other side.
  f32 curvature = 0;  ///< It is positive on a bulge, as seen from either side.
};

inline SmoothPoint smooth_point(const DeformableLeaf& leaf, const CornerNormals& normals, vec3f point,
                                vec3f face_normal) {
  const rigid::detail::Triangle corners = leaf.corners();
  const vec3f outward = leaf.outward();
  const f32 side = dot(outward, face_normal) < 0 ? -1 : 1;
  SmoothPoint smooth;
  for (u32 i = 0; i < 3; ++i) {
    const f32 area = dot(cross(corners[(i + 1) % 3] - point, corners[(i + 2) % 3] - point), outward);
    const f32 weight = saturate(area / dot(outward, outward));
    const vec3f normal = side * normals[i].xyz();
    const f32 depth = dot(corners[i] - point, normal);
    smooth.normal += weight * normal;
    smooth.curvature += weight * normals[i].w;
    smooth.lift += weight * max(depth, 0.0F) * normal;
    smooth.back_lift += weight * min(depth, 0.0F) * normal;
  }
  smooth.normal = rigid::normalize_or(smooth.normal, face_normal);
  return smooth;
}

struct DeformableScene {
  Constant<bool> has_solids;
  Constant<bool> has_fluids;
  rigid::DeformableQuery solids;  ///< Cloths, soft bodies and ropes.
  rigid::DeformableQuery fluids;
  Storage<CornerNormals> normals;         ///< Those of the solids' leaves, and then those of the fluids' triangles.
  Storage<DeformableMaterial> materials;  ///< A leaf has its index here as its handle.

  DeformableHit cast_at_solids(vec3f origin, vec3f path, f32 reach, bool stops_at_any_hit) const {
    return has_solids ? cast_at_both_sides(solids, origin, path, reach, stops_at_any_hit) : DeformableHit();
  }

  DeformableMaterial material_of(const DeformableLeaf& leaf) const { return materials[leaf.id.serial]; }

  SmoothPoint fluid_point(DeformableHit hit, vec3f point) const {
    const DeformableLeaf& leaf = fluids.leaves[hit.leaf];
    if (leaf.is_ball()) return {hit.face_normal};
    return smooth_point(leaf, normals[solids.leaves.size() + hit.leaf], point, hit.face_normal);
  }
};

}  // namespace weft::render
