// Checks what a user describes, and converts it to what a device holds. Nothing here touches a world, so a refusal
// leaves the world as it was.
#pragma once

#include <weft/rigid/body_def.hpp>
#include <weft/rigid/joints.hpp>

#include "rigid/shapes/prepared_shape.hpp"
#include "rigid/solver/joint.hpp"

namespace weft::rigid {

struct PreparedBody {
  Body body;
  /// They are not yet linked to the body, nor placed in the pool.
  std::vector<ColliderData> colliders;
  /// Each collider's shape, which lives as long as the definition.
  std::vector<const PreparedShape*> shapes;
};

PreparedBody prepare_body(const BodyDef& def);

/// `a` and `b` are the bodies as they are now, or null for the world. The drives follow the limits in the result.
Joint prepare_joint(const JointDef& def, const Body* a, const Body* b);

LimitOrDrive prepare_drive(const Drive& drive, const InputChecker& checker);

/// Returns `Body::inner_radius` for a body with these colliders. One that has nothing solid counts as 1 m.
f32 inner_radius_of(std::span<const ColliderData> colliders);

}  // namespace weft::rigid
