// Characters: upright capsules that walk where they are told. docs/characters.md is the manual. A kernel header may
// include this file, to work on their controls and states.
#pragma once

#include <optional>
#include <string>
#include <weft/rigid/body.hpp>

namespace weft::rigid {

/// Names a character for as long as it is in its world. The default names none.
struct CharacterId {
  u32 index = none;  ///< In the buffers of `CharacterViews`.
  BodyId body;       ///< The dynamic body that it is. Its origin is at the feet.

  friend constexpr bool operator==(CharacterId, CharacterId) = default;
};

/// A character stands against the gravity that its world has when it is added, or along y if there is none.
struct CharacterDef {
  std::string name;
  f32 radius = 0.3F;
  f32 height = 1.8F;  ///< The whole, which is at least twice the radius.
  vec3f position;     ///< Of its feet.
  vec3f velocity;     ///< The first `CharacterControl::velocity`.
  /// The highest step that it climbs, and the deepest that it follows down. By default it is a sixth of the height.
  std::optional<f32> step_height;
  f32 max_slope = 0.78539816F;  ///< The steepest ground that it stands and walks on, in radians.
  std::optional<f32> mass;      ///< By default it is 80 kg at the default size, and goes with the volume.
  /// The greatest force with which it pushes. By default it is its weight on Earth. Standing still, it resists twice
  /// that.
  std::optional<f32> strength;
  Filter filter;
  std::optional<vec3f> color;
  bool reports_contacts = false;
  u32 tag = 0;
};

/// What a character is asked to do. A value that is not finite counts as 0.
struct alignas(16) CharacterControl {
  /// Its level part is the velocity that it wants over the ground. With an upward part, it jumps at that speed whenever
  /// it stands.
  packed_vec3f velocity;
  f32 jump = 0;  ///< It jumps at this speed in the next step, if it stands then. That step sets this to 0.
};

/// A character after the last step. What it stands on is that which it found when the step began.
struct alignas(16) CharacterState {
  packed_vec3f position;  ///< Of its feet.
  bool32 is_grounded;     ///< It stands on ground that is not too steep, and has not jumped.
  packed_vec3f velocity;
  bool32 is_sliding;             ///< It is not grounded, and touches a slope that is too steep.
  packed_vec3f ground_normal;    ///< It is zero unless it is grounded.
  packed_vec3f ground_velocity;  ///< That of the ground that it stands on, or last stood on.
  BodyId body;                   ///< It names none in a gap of the buffer.
  BodyId ground;
  std::array<u32, 2> unused{};
};

}  // namespace weft::rigid
