// When a body may sleep. Its speed is that of its fastest point, |v| + reach |ω|, and it is still while that stays
// below a threshold. An island sleeps when all its bodies have been still for `time_to_sleep`. That much is Box2D's
// rule. Here the threshold also goes with the body's size, and a slow motion counts if it is steady.
#pragma once

#include "rigid/device_types.hpp"

namespace weft::rigid {

/// Half a second is Box2D's value.
inline constexpr f32 time_to_sleep = 0.5F;

/// A body that contacts hold up is still below the first speed, which is above the jitter of a settling heap and near
/// Box2D's 0.05 m/s. One that floats freely has no jitter and would be seen to stop, so its threshold is far lower.
/// Both fall for bodies smaller than 10 cm, with the speed of a fall through the body's own size.
inline f32 resting_speed(f32 reach) { return 0.03F * sqrt(min(10 * reach, 1.0F)); }
inline f32 floating_speed(f32 reach) { return resting_speed(reach) / 30; }

/// Returns whether a body is slowly toppling or rolling, rather than jittering: its speed is more than twice its
/// `change` in the last step. The floor is far above a lone body's rounding, and rises with the size of the island,
/// since a large heap goes on settling for a long time.
inline bool moves_steadily(f32 speed, f32 change, f32 reach, u32 island_bodies) {
  return speed > 2 * change && speed > (1e-6F + 1e-4F * reach) * static_cast<f32>(island_bodies);
}

inline f32 surface_speed(vec3f velocity, vec3f angular_velocity, f32 reach) {
  return length(velocity) + reach * length(angular_velocity);
}

/// Returns whether a body keeps the bodies that it touches awake.
inline bool is_active(const Body& body) {
  const f32 speed = surface_speed(body.velocity, body.angular_velocity, body.reach);
  if (body.motion != Motion::dynamic) return speed > 0 || body.still_time == 0;
  return body.still_time < time_to_sleep || speed > (body.is_asleep ? 0 : resting_speed(body.reach)) ||
         body.force != vec3f() || body.torque != vec3f();
}

}  // namespace weft::rigid
