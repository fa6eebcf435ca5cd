// A body that is put to sleep, or starts asleep, has not come to rest by itself. Its contacts are unknown or out of
// date, and what it lies on may be as new as it is. So for one step its contacts are found as if it were awake, and
// only what moves can wake it. From then on it is like any sleeping body.
#pragma once

#include "rigid/sleep.hpp"

namespace weft::rigid {

/// This `still_time` marks such a body. A step caps that time at less, and waking clears it, so either ends the mark.
inline constexpr f32 forced_still_time = 2e3F;

constexpr bool was_put_to_sleep(const Body& body) { return body.still_time == forced_still_time; }

constexpr void put_to_sleep(Body& body) {
  body.velocity = {};
  body.angular_velocity = {};
  body.force = {};
  body.torque = {};
  body.still_time = forced_still_time;
  body.is_asleep = true;
}

/// Returns whether `source`, which is static or kinematic, wakes a body that it touches or is joined to.
inline bool disturbs(const Body& source, const Body& body) {
  if (was_put_to_sleep(body)) return source.velocity != vec3f() || source.angular_velocity != vec3f();
  return is_active(source);
}

/// Returns whether a body must wake because it no longer touches `other`. One that was moved and then put to sleep need
/// not, if `other` has been left alone. A body that was removed or changed counts as active.
inline bool wakes_on_parting(const Body& body, const Body& other) {
  return body.motion == Motion::dynamic && (!was_put_to_sleep(body) || is_active(other));
}

}  // namespace weft::rigid
