// When a contact or a joint counts as having given way. A severity is an error divided by its tolerance. An error that
// has shrunk in the step has none, so bodies that start overlapping and are being parted are no overload.
#pragma once

#include "rigid/step_data.hpp"

namespace weft::rigid {

/// These two are in inner radii of the smaller body, and the third is in radians.
inline constexpr f32 overlap_tolerance = 0.25F;
inline constexpr f32 joint_distance_tolerance = 0.25F;
inline constexpr f32 joint_angle_tolerance = 0.1F;

constexpr f32 severity_unless_shrinking(f32 before, f32 after) { return after >= 0.99F * before ? after : 0; }

constexpr f32 overlap_severity(f32 separation, f32 size) { return -separation / (overlap_tolerance * size); }

/// An impact may pass the tolerance for a single step, up to three times over.
constexpr f32 contact_severity(f32 separation_before, f32 separation, f32 size) {
  const f32 before = overlap_severity(separation_before, size);
  const f32 after = overlap_severity(separation, size);
  return before > 0.5F || after > 3 ? severity_unless_shrinking(before, after) : 0;
}

inline constexpr u32 overload_index_bits = 26;

/// Returns a key that is greater for a worse overload, to within a quarter of an octave, and that holds its index. The
/// severity must be above 1, and the key is then never 0.
inline u32 overload_key(f32 severity, u32 index) {
  const u32 grade = min(((std::bit_cast<u32>(severity) - std::bit_cast<u32>(1.0F)) >> 21) + 1, 63U);
  return grade << overload_index_bits | index;
}

constexpr u32 overload_index(u32 key) { return key & ((1U << overload_index_bits) - 1); }

/// Keeps a joint's error, which is a distance and an angle, and counts the joint if it has given way. One that starts
/// far out, or that has just been pulled out by `set_pose`, is already coming back by the next step.
inline void note_joint_error(packed_vec3f& kept, u32 index, vec2f error, f32 size, Counters& counters) {
  const f32 severity = max(error.x / (joint_distance_tolerance * size), error.y / joint_angle_tolerance);
  if (min(severity_unless_shrinking(kept.z, severity), kept.z) > 1)
    counters.worst_joint.fetch_max(overload_key(severity, index));
  kept = vec3f(error, severity);
}

}  // namespace weft::rigid
