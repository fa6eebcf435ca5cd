// What the kernels of a step share.
#pragma once

#include <weft/rigid/pose.hpp>

namespace weft::effects {

/// The particles whose fates share a word of flags.
inline constexpr u32 flags_in_a_word = 32;

/// A step's births are counted up to here.
inline constexpr u32 most_births = 0x7fffffff;

struct Tally {
  u32 alive = 0;
  u32 old = 0;  ///< These four are for the last step: those alive at its start,
  u32 born = 0;
  u32 present = 0;  ///< both together,
  u32 words = 0;    ///< and the words of flags for them.
  u32 wanted = 0;   ///< The births that a parent or the contacts ask for.
  vec2u spawned;    ///< The low word and the high one.
  vec2u dropped;
  u32 pass = 0;  ///< The number of the last one that has run.
};

struct InstanceState {
  rigid::Pose from;  ///< At the step's start and at its end.
  rigid::Pose to;
  f32 time = 0;  ///< At its start.
  f32 seconds = 0;
  u32 epoch = 0;
  u32 is_cleared = 0;
};

/// Births in one step at even intervals.
struct Batch {
  rigid::Pose pose;
  vec2u key;
  u32 instance = 0;
  u32 first_number = 0;  ///< Among the instance's births,
  u32 first_index = 0;   ///< and among the burst's or the cycle's.
  f32 first_delay = 0;
  f32 interval = 0;
};

inline rigid::Pose pose_within(InstanceState state, f32 seconds) {
  const f32 share = state.seconds > 0 ? saturate(seconds / state.seconds) : 1;
  const vec4f from = state.from.rotation.xyzw();
  const vec4f to = state.to.rotation.xyzw();
  return {state.from.position + share * (state.to.position - state.from.position),
          rigid::unit_quat(mix(dot(from, to) < 0 ? -from : from, to, share))};
}

inline vec3f velocity_of(InstanceState state) {
  return (state.to.position - state.from.position) / max(state.seconds, 1e-9F);
}

inline rigid::Pose joined_poses(rigid::Pose outer, rigid::Pose inner) { return outer * inner; }
inline vec3f placed_by(rigid::Pose pose, vec3f point) { return pose * point; }
inline vec3f turned_by(rigid::Pose pose, vec3f v) { return pose.rotation * v; }
inline vec3f turned_back(rigid::Pose pose, vec3f v) { return inverse(pose.rotation) * v; }

}  // namespace weft::effects
