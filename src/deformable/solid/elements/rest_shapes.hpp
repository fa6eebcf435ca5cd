// What the elements keep of their shapes at rest.
#pragma once

#include "deformable/solid/device_data.hpp"

namespace weft::deformable::solid {

/// For the edges e₁ and e₂ from a triangle's first corner, its deformation gradient is F = [a e₁, b e₁ + c e₂].
struct alignas(16) Membrane {
  f32 a = 0;
  f32 b = 0;
  f32 c = 0;
  f32 stiffness = 0;  ///< The stretch stiffness times the area.
};

/// A triangle's bending energy is ½ θᵀ Q θ, where θₖ is the change of the angle at the edge opposite corner k.
struct alignas(16) Plate {
  packed_vec3f rest_angles;
  f32 area = 0;
  packed_vec3f diagonal;  ///< Of Q.
  f32 mass = 0;
  packed_vec3f coupling;  ///< Entry k is Q's for the two edges other than k.
  f32 unused = 0;
  /// For each corner, the neighbour's corner that faces it across the opposite edge, or `none`.
  vec4u facing{none, none, none, none};

  mat3x3f stiffness() const {
    return {vec3f(diagonal.x, coupling.z, coupling.y), vec3f(coupling.z, diagonal.y, coupling.x),
            vec3f(coupling.y, coupling.x, diagonal.z)};
  }
};

/// A vertex of a soft body.
struct alignas(16) Node {
  u32 first_link = 0;
  u32 end_link = 0;
  f32 volume = 0;  ///< A quarter of that of its tetrahedra.
  u32 member = 0;
};

/// An edge of a soft body's tetrahedra, as one of its ends i sees it. The sums are over the tetrahedra that have the
/// edge, with their volumes V and their shape functions N.
struct alignas(16) Link {
  packed_vec3f outward;  ///< Σ ¼ V ∇Nⱼ
  u32 neighbour = 0;     ///< j
  packed_vec3f inward;   ///< Σ ¼ V ∇Nᵢ
  f32 laplacian = 0;     ///< −Σ V ∇Nᵢ · ∇Nⱼ
};

}  // namespace weft::deformable::solid
