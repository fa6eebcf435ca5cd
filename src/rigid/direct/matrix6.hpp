// Vectors and matrices over a body's six degrees of freedom.
#pragma once

#include "rigid/solver/solver_body.hpp"

namespace weft::rigid {

using Vector6 = Velocity;

constexpr f32 entry(Vector6 v, u32 i) { return i < 3 ? v.linear[i % 3] : v.angular[i % 3]; }
inline f32 norm(Vector6 v) { return sqrt(inner(v, v)); }

constexpr Vector6 unit_vector6(u32 i) {
  const vec3f axis = mat3x3f::identity()[i % 3];
  return i < 3 ? Vector6{axis, {}} : Vector6{{}, axis};
}

struct Matrix6 {
  std::array<Vector6, 6> columns;

  static constexpr Matrix6 identity() {
    return {{unit_vector6(0), unit_vector6(1), unit_vector6(2), unit_vector6(3), unit_vector6(4), unit_vector6(5)}};
  }

  /// Adds u vᵀ.
  constexpr void add_outer(Vector6 u, Vector6 v) {
    columns[0] = columns[0] + v.linear.x * u;
    columns[1] = columns[1] + v.linear.y * u;
    columns[2] = columns[2] + v.linear.z * u;
    columns[3] = columns[3] + v.angular.x * u;
    columns[4] = columns[4] + v.angular.y * u;
    columns[5] = columns[5] + v.angular.z * u;
  }

  /// Adds `factor` a bᵀ.
  constexpr void add_product(f32 factor, const Matrix6& a, const Matrix6& b) {
    WEFT_UNROLL for (u32 i = 0; i < 6; ++i) add_outer(a.columns[i], factor * b.columns[i]);
  }

  constexpr Vector6 times(Vector6 v) const {
    return v.linear.x * columns[0] + v.linear.y * columns[1] + v.linear.z * columns[2] + v.angular.x * columns[3] +
           v.angular.y * columns[4] + v.angular.z * columns[5];
  }

  constexpr Vector6 transpose_times(Vector6 v) const {
    return {{inner(columns[0], v), inner(columns[1], v), inner(columns[2], v)},
            {inner(columns[3], v), inner(columns[4], v), inner(columns[5], v)}};
  }
};

/// Returns the inverse of L, where L Lᵀ = `matrix`. In exact arithmetic the matrix is at least the identity, so a pivot
/// below 1 is rounding. So is one below 10⁻⁶ of `original`, the entry that it is left of.
inline Matrix6 inverse_cholesky(Matrix6 matrix, const Matrix6& original) {
  Matrix6 inverse = Matrix6::identity();
  WEFT_UNROLL for (u32 k = 0; k < 6; ++k) {
    const f32 scale = inverse_sqrt(max(entry(matrix.columns[k], k), max(1.0F, 1e-6F * entry(original.columns[k], k))));
    const Vector6 mask{{0, k < 1 ? 1.0F : 0.0F, k < 2 ? 1.0F : 0.0F},
                       {k < 3 ? 1.0F : 0.0F, k < 4 ? 1.0F : 0.0F, k < 5 ? 1.0F : 0.0F}};
    const Vector6 below =
        scale * Vector6{mask.linear * matrix.columns[k].linear, mask.angular * matrix.columns[k].angular};
    WEFT_UNROLL for (u32 j = k + 1; j < 6; ++j) matrix.columns[j] = matrix.columns[j] - entry(below, j) * below;
    WEFT_UNROLL for (u32 j = 0; j <= k; ++j) {
      const f32 before = entry(inverse.columns[j], k);
      inverse.columns[j] = inverse.columns[j] - before * unit_vector6(k) + scale * before * (unit_vector6(k) - below);
    }
  }
  return inverse;
}

}  // namespace weft::rigid
