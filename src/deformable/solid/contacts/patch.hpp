// The bounds with which solids find each other. A box around a slanting triangle takes in many layers of cloth, so the
// tree of boxes ends at patches of a few triangles. Each patch has a slab, and each of its triangles a prism.
#pragma once

#include "deformable/solid/contacts/features.hpp"

namespace weft::deformable::solid {

/// A patch through a round. Its frame has the world's axes, and moves with its centre.
struct alignas(16) Patch {
  packed_vec3f center;     ///< At the round's start.
  f32 half_thickness = 0;  ///< Of the slab, along the normal. This and the radius take in the range.
  packed_vec3f normal;
  f32 radius = 0;  ///< Of the slab, across the normal.
  packed_vec3f path;
  f32 range = 0;   ///< That of its material.
  f32 wobble = 0;  ///< How far a vertex strays in the frame from where it is in the middle of the round.
  u32 member = 0;
  bool32 is_smooth;  ///< Whether it is of a cloth, and has no border and no fold of over 45°.
  u32 unused = 0;
};

/// What may be nearest to a triangle, in its patch's frame. A plane's w is its value at the origin.
struct Prism {
  vec4f face;
  std::array<vec4f, 3> sides;  ///< Their normals point outward. For no triangle, nothing is within them.
};

}  // namespace weft::deformable::solid
