// Rays and their hits, on the host or in buffers.
#pragma once

#include <weft/rigid/body.hpp>

namespace weft::rigid {

/// From `origin` to `origin + path`. It passes through sensors, and out of a solid collider that it starts in.
struct Ray {
  vec3f origin;
  vec3f path;
  u32 mask = ~0U;    ///< Of the groups that stop it.
  BodyId ignored{};  ///< It passes through this body, such as the one that casts it.
};

/// Names a cloth, a soft body or a fluid for as long as it is in its system, and no other ever. The default names none.
struct DeformableId {
  u32 serial = 0;

  friend constexpr bool operator==(DeformableId, DeformableId) = default;
  friend constexpr auto operator<=>(DeformableId, DeformableId) = default;
  constexpr explicit operator bool() const { return serial != 0; }
};

struct Hit {
  vec3f point;
  vec3f normal;      ///< Out of what was hit.
  BodyId body;       ///< None for a miss, and for a cloth, a soft body or a fluid.
  u32 collider = 0;  ///< Its place among the body's.
  f32 fraction = 1;  ///< Of the path.
  /// For a mesh or a height field, the index of the triangle in `Shape::surface`. A sweep names none on a moving mesh.
  /// For a cloth it is the index in its mesh, and for a soft body that in its surface.
  u32 triangle = none;
  DeformableId deformable{};  ///< The cloth, the soft body or the fluid that was hit, if it was one.
  u32 particle = none;        ///< For a fluid, the particle's number.

  constexpr bool is_hit() const { return body.index != none || deformable.serial != 0; }
};

/// What one leaf of a world's bounding volume hierarchy holds: a collider, or one triangle of it.
struct BvhLeaf {
  u32 collider = none;  ///< Its index in the world, as in `World::colliders`.
  u32 triangle = none;  ///< It is set for a static mesh or a height field, and in a `LeafHit` also for a moving mesh.
};

/// Where a ray enters a leaf. The default is a miss.
struct LeafHit {
  vec3f normal;  ///< It points out of what was hit.
  BvhLeaf leaf;
  f32 fraction = 1;  ///< The part of the ray's path that lies before the hit.

  constexpr bool is_hit() const { return leaf.collider != none; }
};

}  // namespace weft::rigid
