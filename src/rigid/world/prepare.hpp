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
  /// They are not yet linked to the body, nor placed in the pool. A mesh that moves gives one for each of its convex
  /// pieces, which stand side by side and have the same `index_in_body`.
  std::vector<ColliderData> colliders;
  /// Each collider's shape, which lives as long as the definition and this record.
  std::vector<const PreparedShape*> shapes;
  /// The shapes that were made for this body alone, because their triangles have materials.
  std::vector<std::shared_ptr<const PreparedShape>> own_shapes;
};

PreparedBody prepare_body(const BodyDef& def);

/// `a` and `b` are the bodies as they are now, or null for the world. The drives follow the limits in the result.
Joint prepare_joint(const JointDef& def, const Body* a, const Body* b);

/// Returns a frame in the world as a `Joint` holds it. `body` is null for the world.
Pose frame_on(const Body* body, const Pose& frame);

LimitOrDrive prepare_drive(const Drive& drive, const InputChecker& checker);

/// Returns `Body::inner_radius` for a body with these colliders. One that has nothing solid counts as 1 m.
f32 inner_radius_of(std::span<const ColliderData> colliders);

}  // namespace weft::rigid
