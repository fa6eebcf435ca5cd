// Systems of three equations, by Cramer's rule.
#pragma once

#include "rigid/device_types.hpp"

namespace weft::rigid {

/// Returns the solution x of m x = b, times the determinant of m.
inline vec3f adjugate_times(mat3x3f m, vec3f b) {
  return {dot(b, cross(m[1], m[2])), dot(b, cross(m[2], m[0])), dot(b, cross(m[0], m[1]))};
}

inline vec3f solve_by_cramer(mat3x3f m, vec3f b) { return adjugate_times(m, b) / determinant(m); }

}  // namespace weft::rigid
