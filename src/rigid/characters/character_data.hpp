// A character as the device keeps it. Snapshots store these bytes, so a change makes a new version of their part.
#pragma once

#include <weft/rigid/character.hpp>

#include "rigid/device_types.hpp"

namespace weft::rigid {

struct alignas(16) Character {
  u32 body = none;  ///< It is `none` in a gap.
  f32 radius = 0;
  f32 height = 0;
  f32 step_height = 0;

  packed_vec3f support_point;  ///< Where it stood in the last step, from its feet. Steps are measured from here.
  f32 slope_cosine = 0;        ///< That of the steepest ground.
  packed_vec3f support_normal;
  f32 strength = 0;
  packed_vec3f wanted;  ///< The level velocity over the ground that it wanted in the last step.
  u32 ground = none;    ///< The body that it stood on then.
  packed_vec3f ground_velocity;
  /// The upward speed that its slope and its ground gave it. The rest was only to reach a step, or to keep to the
  /// ground.
  f32 steady_rise = 0;
  packed_vec3f start_velocity;  ///< That with which it began the solver's step.
  f32 extra_rise = 0;           ///< That rest.
  packed_vec3f effort;          ///< The acceleration with which it pushed.
  f32 end_rise = 0;             ///< Its upward speed after the step. If it has more now, it has been thrown.
  packed_vec3f resistance;      ///< The level acceleration that other things gave it.
  bool32 is_sliding;
  packed_vec3f hold;  ///< The level acceleration that kept it from sliding down its slope.
  bool32 has_stepped;

  constexpr bool is_grounded() const { return ground != none; }
  /// Before its first step, it stands on whatever it touches.
  constexpr bool may_be_standing() const { return is_grounded() || !has_stepped; }

  /// Returns whether ground whose normal has this upward part is not too steep. The margin is for rounding.
  constexpr bool can_stand_on(f32 upward) const { return upward >= slope_cosine - 1e-4F; }
};
static_assert(sizeof(Character) == 144 && sizeof(CharacterState) == 80);

/// Returns the part of `v` at a right angle to the unit vector `up`.
constexpr vec3f level_part(vec3f v, vec3f up) { return v - dot(v, up) * up; }

constexpr vec3f up_of(const Body& character) { return character.rotation * vec3f(0, 1, 0); }

}  // namespace weft::rigid
