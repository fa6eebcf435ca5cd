#pragma once

#include <span>
#include <weft/rigid/body_def.hpp>

namespace weft::rigid {

/// Tells whether a chassis's own shape keeps the ground from a wheel. It has only the colliders that meet all which
/// the wheels roll on.
class WheelClearance {
 public:
  WheelClearance(std::span<const Collider> colliders, vec3f up);

  /// Returns how far a collider reaches below a point of the chassis's frame, if the point lies within it.
  std::optional<f32> depth_below(vec3f point) const;

 private:
  std::vector<std::pair<Pose, Mesh>> solids_;
  vec3f up_;
};

}  // namespace weft::rigid
