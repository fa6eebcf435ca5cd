// What the kernels of a step share.
#pragma once

#include <weft/rigid/body.hpp>

namespace weft::effects {

/// One word holds the survival flags of this many particles.
inline constexpr u32 flags_per_word = 32;

/// A step's count of births saturates here, so that the sum of two counts fits in a word.
inline constexpr u32 max_births = 0x7fffffff;

/// A particle with an attribute that is not finite ends its step with this age, and with a fault's code for a lifetime.
inline constexpr f32 faulty_age = 0x1.fp127F;

/// The codes of faults are for attributes, then for the keys of collisions, and then for the members of a `Sprite`
/// that follow its position.
inline constexpr u32 first_key_fault = 1 << 20;
inline constexpr u32 first_look_fault = 1 << 21;
inline constexpr u32 look_faults = 6;

/// The counts that size the dispatches of a step.
struct StepCounts {
  vec2u asked;       ///< The births that are due. A count of 64 bits has its low word first.
  u32 old = 0;       ///< The particles that were alive at the step's start.
  u32 born = 0;      ///< The births that are simulated. The last of them may yet be dropped.
  u32 present = 0;   ///< The old and the newborn together.
  u32 words = 0;     ///< The words of flags for those that are present.
  u32 first_id = 0;  ///< The id of the first birth.
  u32 wanted = 0;    ///< The births that a parent or the contacts ask for.
};

/// The counts that last from step to step.
struct Counters {
  vec2u spawned;
  vec2u dropped;
  u32 alive = 0;
  u32 kept = 0;       ///< Those that were present in the last step, less the births that it dropped.
  u32 pass = 0;       ///< The number of the last pass that has run.
  u32 fault = 0;      ///< The code of an attribute that was not finite, or 0.
  u32 set_aside = 0;  ///< After an update in place, all that have yet to move lie before this place.
};

/// The steady motion of the body that an instance rides on, in the instance's own seconds.
struct Carrier {
  packed_vec3f center;  ///< Its centre of mass at the step's end.
  f32 speed = 1;        ///< The instance's seconds for each of the world's.
  packed_vec3f velocity;
  u32 slot = rigid::none;  ///< The instance's slot, or none if it rides on nothing.
  packed_vec3f spin;
  rigid::BodyId body;
};

struct InstanceState {
  /// `from` and `to` are its poses at the step's start and end, had its carrier stood still where it ends.
  rigid::Pose from;
  rigid::Pose to;
  packed_vec3f velocity;
  f32 seconds = 0;
  vec2f time;  ///< Its clock at the step's start, as whole seconds and the rest.
  u32 epoch = 0;
  u32 is_cleared = 0;
  Carrier carrier{};
  f32 scale = 1;
};

/// The first camera, and the one that saw the picture of depths.
struct ViewState {
  vec3f position;
  vec3f forward;
  vec3f right;
  vec3f up;
  mat4x4f to_clip;
  mat4x4f from_clip;
  vec2u depth_size;  ///< It is zero if there is no picture.
};

/// What an `OverDistance` of one instance carries from step to step.
struct Odometer {
  f32 wait = 0;  ///< The part of the spacing that is left until the next birth.
  u32 births = 0;
};

/// The host's request for the births of an `OverDistance` in one step.
struct Spacing {
  f32 per_meter = 0;
  u32 odometer = 0;
  u32 is_first = 0;
};

/// Births in one step at even intervals.
struct Batch {
  rigid::Quat rotation;  ///< This and the position are the spawner's, in the instance.
  packed_vec3f position;
  u32 instance = 0;
  vec2u key;
  /// The row of the tables of states and of properties that the births see. It is the instance's, or one that keeps
  /// the instance as it was when a burst was asked for.
  u32 row = 0;
  u32 teleports = 0;     ///< How many teleports the instance has had.
  u32 first_number = 0;  ///< The first birth's number within the instance.
  u32 first_index = 0;   ///< Its number within the burst or the cycle.
  f32 first_delay = 0;
  f32 interval = 0;
};

inline rigid::Pose interpolate_poses(rigid::Pose first, rigid::Pose last, f32 fraction) {
  const vec4f from = first.rotation.xyzw();
  const vec4f to = last.rotation.xyzw();
  return {first.position + fraction * (last.position - first.position),
          rigid::unit_quat(mix(dot(from, to) < 0 ? -from : from, to, fraction))};
}

inline rigid::Pose pose_at(InstanceState state, f32 seconds) {
  const f32 fraction = state.seconds > 0 ? saturate(seconds / state.seconds) : 1;
  const rigid::Pose pose = interpolate_poses(state.from, state.to, fraction);
  if (state.carrier.slot == rigid::none) return pose;
  const f32 back = (fraction - 1) * state.seconds;
  const rigid::Quat turn = rigid::rotation_by(back * vec3f(state.carrier.spin));
  const vec3f arm = pose.position - vec3f(state.carrier.center);
  return {pose.position + back * vec3f(state.carrier.velocity) + (turn * arm - arm), turn * pose.rotation};
}

inline vec3f velocity_at(InstanceState state, f32 seconds) {
  if (state.carrier.slot == rigid::none) return state.velocity;
  const vec3f velocity = state.carrier.velocity;
  const vec3f center = vec3f(state.carrier.center) - max(state.seconds - seconds, 0.0F) * velocity;
  return vec3f(state.velocity) + velocity + cross(vec3f(state.carrier.spin), pose_at(state, seconds).position - center);
}

/// Returns what its carrier's turning adds to the velocity of a point so far from the instance's origin.
inline vec3f swing_at(InstanceState state, vec3f offset) { return cross(vec3f(state.carrier.spin), offset); }

inline rigid::Pose pose_of_batch(Batch batch) { return {batch.position, batch.rotation}; }

inline rigid::Pose compose_poses(rigid::Pose outer, f32 scale, rigid::Pose inner) {
  return outer * rigid::Pose{scale * inner.position, inner.rotation};
}
inline vec3f transform_point(rigid::Pose pose, vec3f point) { return pose * point; }
inline vec3f transform_vector(rigid::Pose pose, vec3f v) { return pose.rotation * v; }
inline vec3f inverse_transform_vector(rigid::Pose pose, vec3f v) { return inverse(pose.rotation) * v; }

}  // namespace weft::effects
