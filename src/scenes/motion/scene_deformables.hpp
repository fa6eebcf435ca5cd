// A scene's cloths, soft bodies and fluids in a system.
#pragma once

#include "scenes/motion/motion_file.hpp"

namespace weft::formats {

/// The word for each `deformable::Kind` in keys and in summaries.
inline constexpr std::array<std::string_view, 3> deformable_lists{"cloths", "soft_bodies", "fluids"};

/// Does what `add_to` does, and refuses each at its place if there are any.
std::vector<deformable::Id> add_deformables(deformable::System& system, const MotionScene& scene,
                                            std::span<const rigid::BodyId> bodies, std::span<const std::string> places);

/// About how much a scene has, with all that its emitters give. It meshes nothing.
struct DeformableCounts {
  explicit DeformableCounts(const MotionScene& scene);

  double device_bytes() const;
  /// Such as "1 cloth of 1681 vertices".
  std::string text(const MotionScene& scene) const;

  double cloth_vertices = 0;
  double tetrahedra = 0;
  double particles = 0;
};

}  // namespace weft::formats
