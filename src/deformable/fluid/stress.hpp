// The stress that a particle has beside its pressure. It changes slowly, so it is found once for each round, for where
// the particles will be in the round's middle.
//
// The forces of a pressure p add up to the stress p M, where M = − Σ V x ⊗ ∇W. A shear makes M anisotropic until the
// particles change places, so they would act as a plastic solid with a shear modulus of about p / 10. Waves would then
// be 5% too fast, and die in a few periods. So the deviator of p M is taken off again. That is the first-order form of
// the gradient's renormalisation (Randles and Libersky, "Smoothed Particle Hydrodynamics: Some recent improvements and
// applications", 1996).
#pragma once

#include <weft/kernel.hpp>

namespace weft::deformable {

/// It counts as a pressure does, and so is positive where it pushes.
struct SymmetricStress {
  vec3f diagonal;
  vec3f shear;  ///< Its yz, zx and xy.

  vec3f times(vec3f v) const { return diagonal * v + shear.zxy() * v.yzx() + shear.yzx() * v.zxy(); }
  f32 trace() const { return diagonal.x + diagonal.y + diagonal.z; }

  /// Adds `scale` times the symmetric part of a ⊗ b.
  void add(f32 scale, vec3f a, vec3f b) {
    diagonal += scale * a * b;
    shear += 0.5F * scale * (a.yzx() * b.zxy() + a.zxy() * b.yzx());
  }
};

/// Returns the deviator of M. Beside a wall with this normal, only that within the wall's plane is known.
inline SymmetricStress deviator_along(SymmetricStress moment, vec3f normal) {
  const vec3f across = moment.times(normal);
  moment.add(-2, across, normal);
  moment.add(dot(across, normal), normal, normal);
  const f32 mean = moment.trace() / (3 - dot(normal, normal));
  moment.diagonal -= mean;
  moment.add(mean, normal, normal);
  return moment;
}

}  // namespace weft::deformable
