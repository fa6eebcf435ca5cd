#pragma once

#include <weft/kernel.hpp>

namespace weft::deformable {

/// What the fluids did to a body in the last step, which body_kernels.hpp takes as its guess for the next.
struct Wetting {
  vec3f force;
  vec3f torque;
  vec3f added_inertia;
  f32 added_mass = 0;
  u32 serial = 0;  ///< The body's.
};

}  // namespace weft::deformable
