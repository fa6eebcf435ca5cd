// What only the device can know of an instance: where its body has gone, and so how far it has come.
#pragma once

#include "effects/library/numbers.hpp"
#include "effects/step_data.hpp"

namespace weft::effects {

struct Following {
  f32 seconds = 0;  ///< The bodies are taken as they were so long ago.
  bool32 are_moving;
  bool32 keeps_anchors;
};

struct FollowLayout {
  Uniform<Following> following;
  Storage<rigid::Body> rewound;     ///< Their velocities lead back in time.
  MutStorage<rigid::Pose> anchors;  ///< For each slot, the last pose of its body.
  MutStorage<InstanceState> instances;
};

/// Takes an instance's poses and velocity from its body's frame to the world.
inline void follow_body(FollowLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.instances.size() || res.instances[i].carrier.slot == rigid::none) return;
  InstanceState& state = res.instances[i];
  Carrier& carrier = state.carrier;
  rigid::Pose pose = res.anchors[carrier.slot];
  if (carrier.body.index < res.rewound.size() && res.rewound[carrier.body.index].serial == carrier.body.serial) {
    const rigid::Body& body = res.rewound[carrier.body.index];
    const f32 ago = res.following->seconds;
    pose = body.pose();
    if (ago > 0) {
      pose.rotation = rigid::rotation_by(ago * body.angular_velocity) * body.rotation;
      pose.position = body.center_of_mass() + ago * body.velocity - pose.rotation * body.local_center;
    }
    carrier.center = pose * body.local_center;
    if (res.following->are_moving) {
      carrier.velocity = -body.velocity / carrier.speed;
      carrier.spin = -body.angular_velocity / carrier.speed;
    }
    if (res.following->keeps_anchors) res.anchors[carrier.slot] = pose;
  }
  state.from = pose * state.from;
  state.to = pose * state.to;
  state.velocity = pose.rotation * vec3f(state.velocity);
}

struct SpacingLayout {
  Storage<InstanceState> instances;
  Storage<Spacing> spacings;
  MutStorage<Odometer> odometers;
  MutStorage<Batch> batches;  ///< There is one for each spacing, and it gets its numbers and its times here.
  MutStorage<u32> counts;
};

inline void space_batch(SpacingLayout res, Invocation ctx) {
  // Eight chords are within 0.2% of a quarter turn's arc.
  constexpr u32 chords = 8;
  // A birth within a thousandth of a spacing of the step's end belongs to the next step, so rounding does not decide.
  constexpr f32 rounding = 1e-3F;
  const u32 i = ctx.global_id.x;
  if (i >= res.spacings.size()) return;
  const Spacing spacing = res.spacings[i];
  Batch& batch = res.batches[i];
  const InstanceState state = res.instances[batch.instance];
  const vec3f offset = state.scale * vec3f(batch.position);
  f32 meters = distance(state.from * offset, state.to * offset);
  if (vec3f(state.carrier.spin) != vec3f() || vec3f(state.carrier.velocity) != vec3f() ||
      state.from.rotation != state.to.rotation) {
    meters = 0;
    vec3f last = pose_at(state, 0) * offset;
    for (u32 chord = 1; chord <= chords; ++chord) {
      const vec3f next = pose_at(state, state.seconds * static_cast<f32>(chord) / chords) * offset;
      meters += distance(last, next);
      last = next;
    }
  }
  const Odometer before = spacing.is_first != 0 ? Odometer() : res.odometers[spacing.odometer];
  const f32 spacings = meters * spacing.per_meter;
  const f32 due = spacings - before.wait;
  const u32 count = min(to_u32(ceil(due - rounding)), max_births);
  batch.first_number = batch.first_index = before.births;
  batch.interval = state.seconds / max(spacings, 1e-20F);
  batch.first_delay = max(before.wait, 0.0F) * batch.interval;
  res.counts[i] = count;
  res.odometers[spacing.odometer] = {clamp(static_cast<f32>(count) - due, -rounding, 1.0F), before.births + count};
}

inline constexpr Compute<follow_body, 64> follow_bodies;
inline constexpr Compute<space_batch, 64> space_batches;

}  // namespace weft::effects
