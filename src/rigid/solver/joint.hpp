// A joint as a device holds it.
#pragma once

#include "rigid/step_data.hpp"

namespace weft::rigid {

/// What a servo has met. Other drives keep it too, since they may become servos. Only `track_joint` renews it.
struct ServoMemory {
  f32 value = 0;  ///< These three are the coordinate, its rate and the drive's force as the step began.
  f32 rate = 0;
  f32 force = 0;
  f32 load = 0;           ///< The force that it last needed to stand or to cruise.
  f32 acceleration = 0;   ///< What its greatest force has given it in this move, or 0.
  f32 reaction_time = 0;  ///< It is 0 before the first step.
};

/// A limit or a drive on one coordinate of a joint. `large_float` stands for infinity.
struct alignas(16) LimitOrDrive {
  enum Flag : u32 {
    drives = 1,
    per_mass = 2,
    rigid = 4,
    servo = 8,   ///< It is a rigid drive, whose velocity comes from `servo_velocity`.
    wakes = 16,  ///< The drive has just been changed, or is a servo on its way, so its bodies are awake in this step.
  };

  u32 axes = 0;
  u32 flags = 0;
  f32 lower = 0;  ///< A drive's target position is in both `lower` and `upper`.
  f32 upper = 0;
  f32 stiffness = 0;
  f32 damping = 0;
  f32 velocity = 0;
  f32 max_force = large_float;
  f32 impulse = 0;
  f32 spring_error = 0;  ///< The extension of its spring at the start of the substep.
  f32 twist = 0;         ///< The coordinate as it was last measured, so that whole turns count.
  f32 force = 0;         ///< Its impulse in the last substep, over that substep's length.
  f32 max_speed = large_float;
  ServoMemory memory;

  constexpr bool has(Flag flag) const { return (flags & flag) != 0; }
  constexpr bool keeps_awake() const { return (velocity != 0 && max_force != 0) || has(wakes); }
};

inline constexpr u32 max_constraints = 12;

constexpr vec4u distinct_bodies(vec4u all) {
  return {all.x, all.y, all.z == all.x || all.z == all.y ? none : all.z,
          all.w == all.x || all.w == all.y || all.w == all.z ? none : all.w};
}

/// What only a gear, a rack or a pulley has. coupling_row.hpp has the symbols.
struct CouplingData {
  Pose carrier_frame_a;
  Pose carrier_frame_b;
  f32 ratio = 0;
  f32 length = 0;
  f32 phase = 0;
  f32 impulse = 0;
};

struct Joint {
  enum Condition : u32 { absent, intact, breaking, broken };
  enum Kind : u32 { plain, gear, rack, pulley };

  /// A frame is relative to its body's centre of mass and axes, or to the world if it has no body.
  Pose frame_a;
  Pose frame_b;
  vec3f linear_impulse;  ///< These two are the impulses of the locked axes.
  vec3f angular_impulse;
  packed_vec3f force;
  f32 breaking_force = large_float;
  packed_vec3f torque;
  f32 breaking_torque = large_float;
  packed_vec3f sliding_impulse;  ///< This and `turning_impulse` are those of dry friction.
  f32 friction_force = 0;
  packed_vec3f turning_impulse;
  f32 friction_torque = 0;
  /// The direct solver steadies the joint by the recent means of its bodies' spins and of their relative velocity, and
  /// by its recent greatest force. A coupling is not steadied, and keeps the state of coupling_error.hpp in the means.
  std::array<vec3f, 3> mean_motions{};
  f32 peak_force = 0;
  packed_vec3f error;  ///< The distance and the angle by which it was out after the last step, and their severity.
  u32 a = none;
  u32 b = none;
  u32 locks = 0;  ///< The `Axes` that are held at 0.
  u32 constraint_count = 0;
  Condition condition = absent;
  Kind kind = plain;
  u32 carrier_a = none;  ///< A coupling measures each of its bodies against that one's carrier.
  u32 carrier_b = none;
  /// The twist about each axis at the end of the last step, less its whole `turns`. A coupling has one for each side.
  vec3f twists;
  vec3f turns;

  std::array<LimitOrDrive, max_constraints> constraints;
  CouplingData coupling;

  constexpr bool is_coupling() const { return kind != plain; }

  /// Returns `a`, `b` and their carriers, with `none` in place of a body that has come before.
  constexpr vec4u bodies() const { return distinct_bodies({a, b, carrier_a, carrier_b}); }
};

/// A joint in a batch of the solver, with the number of parts that each body's mass is split into.
struct alignas(16) BatchedJoint {
  u32 joint = 0;
  f32 split_a = 1;
  f32 split_b = 1;
};

/// The same for a coupling, whose splits are in the order of `Joint::bodies`.
struct BatchedCoupling {
  vec4f splits{1, 1, 1, 1};
  u32 joint = 0;
};

/// Two bodies that do not collide while a joint is intact. The list of these is sorted by `low`, and then by `high`.
struct Exclusion {
  u32 low;
  u32 high;
  u32 joint;
};

struct Exclusions {
  Storage<Exclusion> list;
  Storage<Joint> joints;

  bool has(u32 a, u32 b) const {
    const u32 low = min(a, b);
    const u32 high = max(a, b);
    u32 first = 0;
    for (u32 end = list.size(); first < end;) {
      const u32 middle = (first + end) / 2;
      const bool is_before = list[middle].low < low || (list[middle].low == low && list[middle].high < high);
      first = is_before ? middle + 1 : first;
      end = is_before ? end : middle;
    }
    bool found = false;
    for (; first < list.size() && list[first].low == low && list[first].high == high; ++first)
      found = found || joints[list[first].joint].condition == Joint::intact;
    return found;
  }
};

}  // namespace weft::rigid
