// The triangles and the particles of deformables, as a tree holds them.
#pragma once

#include <weft/detail/rigid/ray_cast.hpp>

namespace weft::rigid::detail {

/// One cloth, soft body or fluid.
struct alignas(16) DeformablePart {
  DeformableId id;
  u32 groups = 0;
  u32 first_triangle = 0;
  bool32 is_solid = false;  ///< Its triangles enclose it, and are met only from outside.
};

/// It holds all points within `radius` of a triangle. A ball has three equal corners, and a triangle has no radius.
struct alignas(16) DeformableLeaf {
  packed_vec3f a;
  f32 radius = 0;
  packed_vec3f b;
  u32 groups = 0;  ///< It is 0 for a leaf that is left out.
  packed_vec3f c;
  bool32 is_solid = false;
  DeformableId id;
  u32 number = 0;  ///< That of the triangle or the particle within its deformable.

  constexpr Triangle corners() const { return {vec3f(a), vec3f(b), vec3f(c)}; }
  constexpr bool is_ball() const { return radius > 0; }

  /// Returns a normal of any length, which points out of a solid.
  constexpr vec3f outward() const { return cross(vec3f(b) - vec3f(a), vec3f(c) - vec3f(a)); }

  /// Returns where a line enters it. A solid's triangle is met from behind too.
  RayEntry intersect(vec3f origin, vec3f path) const {
    if (is_ball()) return intersect_sphere(origin - vec3f(a), path, radius);
    return intersect_triangle(origin, path, corners());
  }

  Hit hit_at(vec3f point, vec3f normal, f32 fraction) const {
    return {point, normal, BodyId(), 0, fraction, is_ball() ? none : number, id, is_ball() ? number : none};
  }
};

/// The mean velocities of a triangle's corners in the step that has brought them to where they are.
using CornerVelocities = std::array<vec3f, 3>;

/// A sphere that is cast at a moving triangle counts as at least this large, as a share of the triangle's longest
/// edge. A smaller one would take hundreds of iterations to pass close by a triangle that turns.
inline constexpr f32 least_radius_in_edges = 0.01F;

inline f32 longest_edge(Triangle corners) {
  return max(max(distance(corners[0], corners[1]), distance(corners[1], corners[2])), distance(corners[2], corners[0]));
}

}  // namespace weft::rigid::detail
