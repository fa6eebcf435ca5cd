// Gears, racks and pulleys. Each is one row, which ties a coordinate of each of two sides as Box2D's gear joint does:
//
//   C = q₀ + r q₁ + 2π φ − L        which is 0, or for a pulley at most 0
//
//              q₀                                     q₁
//   gear       the twist of a in its carrier          the twist of b in its carrier
//   rack       the twist of the pinion in the rack    the shift of the pinion's centre along the rack
//   pulley     the length from a to its ground anchor the same for b
//
// Here r is the ratio, and L the length of a pulley's rope. The carriers take the reactions, so a row has up to four
// bodies, and a gearbox that floats keeps its angular momentum. A rack does not turn in its guide, and so needs no
// third body: it is its pinion's carrier, and the pinion is its own.
//
// A twist is kept within ±π. Its whole turns go into the phase φ, where those of the two sides cancel. So no term of C
// grows as the gears turn, and C keeps its precision. The integral of the spin tells how many turns a step has made.
#pragma once

#include "rigid/solver/joint_ends.hpp"

namespace weft::rigid {

/// One side measures how its second frame moves in its first, as a joint does.
struct CouplingSide {
  Pose first_frame;
  Pose second_frame;
  u32 first = none;
  u32 second = none;
  u32 axes = 0;
  f32 weight = 0;

  constexpr bool turns() const { return axes >= 8; }
};

inline CouplingSide side_of(const Joint& joint, u32 index) {
  constexpr u32 shift = 1;
  constexpr u32 distance = 7;
  constexpr u32 twist = 8;
  const CouplingData& coupling = joint.coupling;
  const u32 axes = joint.kind == Joint::pulley ? distance : twist;
  if (index == 0) return {coupling.carrier_frame_a, joint.frame_a, joint.carrier_a, joint.a, axes, 1};
  if (joint.kind == Joint::rack)
    return {joint.frame_b, coupling.carrier_frame_b, joint.b, joint.carrier_b, shift, coupling.ratio};
  return {coupling.carrier_frame_b, joint.frame_b, joint.carrier_b, joint.b, axes, coupling.ratio};
}

struct CouplingRow {
  std::array<Velocity, 4> parts;  ///< J, with a part for each of `Joint::bodies`.
  vec3f force;                    ///< These two are what a unit of impulse does to `b`, about its frame.
  vec3f torque;
  vec2f values;            ///< q₀ and q₁
  vec2f turns;             ///< The whole turns that each side has made in this step.
  f32 phase = 0;           ///< φ with those turns.
  f32 error = 0;           ///< C
  f32 size = large_float;  ///< The least inner radius of the bodies.
};

/// Returns the row of a coupling whose island has come to `fraction` of the step. It also calls `visit(side, first,
/// second, coordinate)` for each side, with that side's two `JointEnd`s.
template <class SolverBodies, class Poses, class Visit>
CouplingRow coupling_row_at(const Joint& joint, SolverBodies solver_bodies, Poses poses, f32 fraction,
                            const Visit& visit) {
  const vec4u bodies = joint.bodies();
  CouplingRow row{};
  WEFT_NO_UNROLL for (u32 index = 0; index < 2; ++index) {
    const CouplingSide side = side_of(joint, index);
    const JointEnd first = end_of(solver_bodies, poses, side.first, side.first_frame);
    const JointEnd second = end_of(solver_bodies, poses, side.second, side.second_frame);
    const JointCoordinate coordinate = frames_at(first, second, fraction).measure(side.axes, 0);
    const JacobianRow own = coordinate.row;
    const f32 expected = joint.twists[index] + jacobian_times(own, first.solver_body.displacement_at(fraction),
                                                              second.solver_body.displacement_at(fraction));
    const vec2f place = index == 0 ? vec2f(1, 0) : vec2f(0, 1);
    row.values += coordinate.value * place;
    if (side.turns()) row.turns += round_even((expected - coordinate.value) / whole_turn) * place;
    row.size = min(row.size, min(first.pose.size, second.pose.size));
    WEFT_UNROLL for (u32 k = 0; k < 4; ++k) {
      if (bodies[k] == side.first) row.parts[k] = row.parts[k] - side.weight * Velocity{own.linear, own.angular_a};
      if (bodies[k] == side.second) row.parts[k] = row.parts[k] + side.weight * Velocity{own.linear, own.angular_b};
    }
    // A rack is the first body of both sides.
    const bool is_rack = joint.kind == Joint::rack;
    const f32 share = is_rack ? -side.weight : index == 1 ? side.weight : 0;
    row.force += share * own.linear;
    if (side.turns()) row.torque += share * own.angular_b;
    visit(side, first, second, coordinate);
  }
  const CouplingData& coupling = joint.coupling;
  row.phase = coupling.phase + (row.turns.x + coupling.ratio * row.turns.y);
  row.error = row.values.x + coupling.ratio * row.values.y + whole_turn * row.phase - coupling.length;
  // A taut rope would go slack by the rounding of its length, which is within about five units in the last place.
  if (joint.kind == Joint::pulley && row.error < 0) row.error = min(row.error + 5e-7F * coupling.length, 0.0F);
  return row;
}

template <class SolverBodies, class Poses>
CouplingRow coupling_row_at(const Joint& joint, SolverBodies solver_bodies, Poses poses, f32 fraction) {
  return coupling_row_at(joint, solver_bodies, poses, fraction,
                         [](const CouplingSide&, const JointEnd&, const JointEnd&, const JointCoordinate&) {});
}

/// Returns the limit that a coupling puts on C, with its last impulse.
constexpr LimitOrDrive limit_of(const Joint& joint) {
  return {.flags = LimitOrDrive::rigid,
          .lower = joint.kind == Joint::pulley ? -large_float : 0,
          .impulse = joint.coupling.impulse};
}

/// Returns the C that an error of one radian in the slower gear makes, or of one metre in a rack or in the slower end
/// of a rope.
inline f32 error_scale(const Joint& joint) {
  return max(abs(joint.coupling.ratio), joint.kind == Joint::rack ? 0.0F : 1.0F);
}

/// Returns whether a coupling breaks under a load along its row.
inline bool is_too_great_for(const Joint& joint, f32 load) {
  const f32 on_b = abs(joint.coupling.ratio) * load;
  if (joint.kind == Joint::gear) return on_b > joint.breaking_torque;
  return on_b > joint.breaking_force || (joint.kind == Joint::rack && load > joint.breaking_torque);
}

inline void record_coupling_load(Joint& joint, const CouplingRow& row, f32 h) {
  record_load(joint, joint.coupling.impulse * row.force, joint.coupling.impulse * row.torque, h);
}

}  // namespace weft::rigid
