// How a sprite or a mesh stands in space. The renderer and the painter share it.
#pragma once

#include <weft/effects/sprite.hpp>

namespace weft::render::detail {

inline vec2f across(vec2f v) { return {-v.y, v.x}; }

/// Half of a sprite's width and of its height, which a texture has to the right and down.
struct Axes {
  vec3f right;
  vec3f down;
};

/// Returns a sprite's axes in the plane of two unit vectors. A streak turns the sprite's top ahead, the angle turns it
/// from there, and the streak then stretches it.
inline Axes sprite_axes(Axes plane, vec2f half, f32 angle, vec3f streak) {
  const vec2f flat_streak(dot(streak, plane.right), dot(streak, plane.down));
  const f32 half_streak = 0.5F * length(flat_streak);
  const vec2f behind = half_streak > 1e-4F * half.y ? -0.5F * flat_streak / half_streak : vec2f(0, 1);
  const vec2f upright = cos(angle) * behind - sin(angle) * across(behind);
  vec2f right = -half.x * across(upright);
  vec2f down = half.y * upright;
  const vec2f reach(dot(right, behind), dot(down, behind));
  const vec2f shares = length(reach) > 0 ? normalize(reach) : vec2f(0, 1);
  right += shares.x * half_streak * behind;
  down += shares.y * half_streak * behind;
  return {right.x * plane.right + right.y * plane.down, down.x * plane.right + down.y * plane.down};
}

/// Returns the direction to the right for one who sees a unit normal from its tip, with y up.
inline vec3f level_side(vec3f normal) {
  return normalize(abs(normal.y) > 0.999F ? vec3f(normal.y, -normal.x, 0) : vec3f(normal.z, 0, -normal.x));
}

/// Returns where a mesh's x, y and z go.
inline mat3x3f mesh_axes(effects::Sprite sprite) {
  const vec3f ahead = sprite.facing != vec3f() ? normalize(sprite.facing) : vec3f(0, 0, 1);
  const vec3f side = cos(sprite.angle) * level_side(ahead) + sin(sprite.angle) * cross(ahead, level_side(ahead));
  return {sprite.size.x * side, sprite.size.y * cross(ahead, side), sprite.size.x * ahead};
}

}  // namespace weft::render::detail
