// The coordinates of a joint, and the Jacobian row that gives each one's rate. They are those of the glTF extension
// KHR_physics_rigid_bodies.
//
//   d             the offset from the first frame's origin to the second's
//   e_i           the first frame's axes
//   q = (u, w)    the second frame's rotation in the first, and ω its angular velocity there
//
// A translation is e_i · d. Since q̇ = ½ ω q, the rate of 2 u_i is ω · (w e_i + u × e_i), and that of 2 w is −ω · u. A
// locked rotation holds 2 u_i at zero. A twist is the angle 2 atan2(u_i, w), a swing is the angle between the two
// frames' third axes, and the whole angle is 2 atan2(|u|, |w|).
#pragma once

#include "rigid/solver/solver_body.hpp"

namespace weft::rigid {

struct JointCoordinate {
  JacobianRow row;
  f32 value = 0;
};

struct JointFrames {
  vec3f lever_arm_a;  ///< Both lever arms end at the second frame's origin.
  vec3f lever_arm_b;
  vec3f offset;
  Quat rotation;           ///< The first frame's rotation in the world.
  Quat relative_rotation;  ///< The second frame's rotation in the first, which is q.

  JointCoordinate translation_along(vec3f direction) const {
    return {point_jacobian(direction, lever_arm_a, lever_arm_b), dot(direction, offset)};
  }

  /// `axis` is in the first frame.
  JointCoordinate rotation_about(vec3f axis, f32 value) const {
    return {{{}, rotation * axis, rotation * axis}, value};
  }

  /// Returns the coordinate of a locked axis. Indices 0 to 2 are translations, and 3 to 5 are rotations. The rows of
  /// each kind are at right angles to one another.
  JointCoordinate lock(u32 index, bool locks_translation) const {
    const vec3f axis = mat3x3f::identity()[index % 3];
    if (index < 3) return translation_along(locks_translation ? axis : rotation * axis);
    return rotation_about(relative_rotation.w * axis + cross(relative_rotation.xyz(), axis),
                          2 * dot(relative_rotation.xyz(), axis));
  }

  /// Returns the part of a vector in the world that lies along the first frame's axes whose bits are not in `locks`.
  vec3f free_part(vec3f vector, u32 locks) const {
    return rotation * ((1 - vec3f(locks & 1, locks >> 1 & 1, locks >> 2 & 1)) * (inverse(rotation) * vector));
  }

  /// Returns the coordinate for a set of `Axes`. A twist comes out within π of `last_twist`.
  JointCoordinate measure(u32 axes, f32 last_twist) const {
    const u32 bits = (axes | axes >> 3) & 7;
    const vec3f mask(bits & 1, bits >> 1 & 1, bits >> 2);
    const bool is_single = std::has_single_bit(bits);
    if (axes < 8)
      return translation_along(rotation *
                               (is_single ? mask : normalize_or(mask * (inverse(rotation) * offset), vec3f())));

    const vec3f u = relative_rotation.xyz();
    const f32 w = relative_rotation.w;
    const f32 along = dot(u, mask);
    const vec3f third = 1 - mask;
    const vec3f swing = cross(third, relative_rotation * third);
    const vec2f sides = is_single   ? vec2f(along, w)
                        : bits == 7 ? vec2f(length(u), abs(w))
                                    : vec2f(length(swing), dot(third, relative_rotation * third));
    const f32 angle = (is_single || bits == 7 ? 2.0F : 1.0F) * atan2(sides.x, sides.y);
    if (!is_single) return rotation_about(normalize_or(bits != 7 ? swing : w < 0 ? -u : u, vec3f()), angle);
    // A twist has no meaning at a swing of 180°. The floor of 10⁻⁴ keeps its row finite within about 1° of that.
    constexpr f32 full = 2 * std::numbers::pi_v<f32>;
    return rotation_about((w * (w * mask + cross(u, mask)) + along * u) / max(w * w + along * along, 1e-4F),
                          angle - full * round_even((angle - last_twist) / full));
  }
};

/// `a` and `b` are the two frames in the world's axes, each from its body's centre of mass.
inline JointFrames joint_frames(Pose a, Pose b, vec3f center_offset) {
  const vec3f offset = center_offset + (b.position - a.position);
  return {a.position + offset, b.position, offset, a.rotation, inverse(a.rotation) * b.rotation};
}

using LockValues = std::array<f32, 6>;

/// The rows of the locked axes, with their matrix K factored as L D Lᵀ. A free axis has a row of zeros.
struct LockedAxes {
  std::array<JacobianRow, 6> rows;
  std::array<LockValues, 6> lower;
  LockValues inverse_pivots;

  void factor(const BodyPair& bodies) {
    LockValues pivots{};
    WEFT_UNROLL for (u32 i = 0; i < 6; ++i) {
      WEFT_UNROLL for (u32 j = 0; j <= i; ++j) {
        const f32 entry = bodies.inverse_effective_mass(rows[i], rows[j]);
        f32 rest = entry;
        WEFT_UNROLL for (u32 k = 0; k < j; ++k) rest -= lower[i][k] * lower[j][k] * pivots[k];
        if (j < i) {
          lower[i][j] = rest * inverse_pivots[j];
        } else {
          // An axis that the others hold already, as they do for a body that cannot turn, is left out. Its pivot is
          // then within two units of rounding of zero.
          pivots[i] = rest;
          inverse_pivots[i] = rest > 2e-7F * entry ? inverse_or_zero(rest) : 0;
        }
      }
    }
  }

  /// Returns the impulses that change the rows' velocities by `rates`.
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

  /// Returns the impulses which keep the locked axes still under a unit impulse along `row`.
  LockValues reactions_to(const BodyPair& bodies, JacobianRow row) const {
    LockValues rates{};
    WEFT_UNROLL for (u32 i = 0; i < 6; ++i) rates[i] = -bodies.inverse_effective_mass(rows[i], row);
    return solve(rates);
  }

  /// Returns `row` plus the locked rows, each times its weight.
  JacobianRow added_to(JacobianRow row, LockValues weights) const {
    WEFT_UNROLL for (u32 i = 0; i < 6; ++i) {
      row.linear += weights[i] * rows[i].linear;
      row.angular_a += weights[i] * rows[i].angular_a;
      row.angular_b += weights[i] * rows[i].angular_b;
    }
    return row;
  }
};

}  // namespace weft::rigid
