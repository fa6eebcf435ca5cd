// What a joint measures, and the row that gives each measure's rate.
//
// d runs from the first frame's origin to the second's, e_i are the first frame's axes, and q = (u, w) is the second
// frame's rotation in the first. As q̇ = ½ ω q, the rate of 2 u_i is ω · (w e_i + u × e_i), and that of 2 w is −ω · u.
// The measures are those of KHR_physics_rigid_bodies.
#pragma once

#include "rigid/solver/mover.hpp"

namespace weft::rigid {

struct Measure {
  Row row;
  f32 value = 0;
};

struct JointFrames {
  vec3f arm_a;  ///< Both arms end at the second frame's origin.
  vec3f arm_b;
  vec3f apart;
  Quat rotation;  ///< The first frame's.
  Quat turn;      ///< q.

  Measure shift_along(vec3f direction) const { return {row_along(direction, arm_a, arm_b), dot(direction, apart)}; }

  /// `axis` is in the first frame.
  Measure turn_about(vec3f axis, f32 value) const { return {{{}, rotation * axis, rotation * axis}, value}; }

  /// For a locked axis: 0 to 2 are shifts, and 3 to 5 turns. The rows of each kind are at right angles.
  Measure lock(u32 index, bool locks_all_shifts) const {
    const vec3f axis = mat3x3f::identity()[index % 3];
    if (index < 3) return shift_along(locks_all_shifts ? axis : rotation * axis);
    return turn_about(turn.w * axis + cross(turn.xyz(), axis), 2 * dot(turn.xyz(), axis));
  }

  /// A twist comes out within π of `near`.
  Measure measure(u32 axes, f32 near) const {
    const u32 bits = (axes | axes >> 3) & 7;
    const vec3f mask(bits & 1, bits >> 1 & 1, bits >> 2);
    const bool is_single = std::has_single_bit(bits);
    if (axes < 8)
      return shift_along(rotation * (is_single ? mask : unit_or(mask * (inverse(rotation) * apart), vec3f())));

    const vec3f u = turn.xyz();
    if (is_single) {
      constexpr f32 full = 2 * std::numbers::pi_v<f32>;
      const f32 along = dot(u, mask);
      const f32 angle = 2 * atan2(along, turn.w);
      return turn_about(
          (turn.w * (turn.w * mask + cross(u, mask)) + along * u) / max(turn.w * turn.w + along * along, 1e-4F),
          angle - full * round_even((angle - near) / full));
    }
    if (bits == 7) return turn_about(unit_or(turn.w < 0 ? -u : u, vec3f()), 2 * atan2(length(u), abs(turn.w)));
    const vec3f third = 1 - mask;
    const vec3f swing = cross(third, turn * third);
    return turn_about(unit_or(swing, vec3f()), atan2(length(swing), dot(third, turn * third)));
  }
};

using LockValues = std::array<f32, 6>;

/// The rows of the locked axes, with their mobility matrix as L D Lᵀ. A free axis has a row of zeros.
struct Locks {
  std::array<Row, 6> rows;
  std::array<LockValues, 6> lower;
  LockValues inverse_pivots;

  void factor(const TwoBodies& bodies) {
    LockValues pivots{};
    WEFT_UNROLL for (u32 i = 0; i < 6; ++i) {
      WEFT_UNROLL for (u32 j = 0; j <= i; ++j) {
        const f32 entry = bodies.mobility(rows[i], rows[j]);
        f32 rest = entry;
        WEFT_UNROLL for (u32 k = 0; k < j; ++k) rest -= lower[i][k] * lower[j][k] * pivots[k];
        if (j < i) {
          lower[i][j] = rest * inverse_pivots[j];
        } else {
          // An axis that the others hold already, as they do for a body that cannot turn, is left out.
          pivots[i] = rest;
          inverse_pivots[i] = rest > 2e-7F * entry ? inverse_or_zero(rest) : 0;
        }
      }
    }
  }

  /// The impulses that change the rows' rates by `rates`.
  LockValues solve(LockValues rates) const {
    WEFT_UNROLL for (u32 i = 0; i < 6; ++i) {
      WEFT_UNROLL for (u32 k = 0; k < i; ++k) rates[i] -= lower[i][k] * rates[k];
    }
    WEFT_UNROLL for (u32 back = 0; back < 6; ++back) {
      rates[5 - back] *= inverse_pivots[5 - back];
      WEFT_UNROLL for (u32 k = 6 - back; k < 6; ++k) rates[5 - back] -= lower[k][5 - back] * rates[k];
    }
    return rates;
  }

  /// `row` plus the locks' rows, each times its weight.
  Row added_to(Row row, LockValues weights) const {
    WEFT_UNROLL for (u32 i = 0; i < 6; ++i) {
      row.linear += weights[i] * rows[i].linear;
      row.on_a += weights[i] * rows[i].on_a;
      row.on_b += weights[i] * rows[i].on_b;
    }
    return row;
  }
};

}  // namespace weft::rigid
