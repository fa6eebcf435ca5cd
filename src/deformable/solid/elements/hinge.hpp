// The angle between two triangles that share an edge, and its gradient (Bridson, Marino and Fedkiw, "Simulation of
// Clothing with Folds and Wrinkles", 2003).
#pragma once

#include <weft/kernel.hpp>

namespace weft::deformable::solid {

struct Hinge {
  f32 angle = 0;
  /// By the positions of the triangle's apex, the edge's start and end, and the other triangle's apex.
  std::array<vec3f, 4> gradient{};
  vec2f areas;  ///< Of the triangle, and of the other one.

  f32 gradient_sum() const {
    return length(gradient[0]) + length(gradient[1]) + length(gradient[2]) + length(gradient[3]);
  }
};

/// The three points are measured from the edge's start.
inline Hinge hinge_of(vec3f apex, vec3f end, vec3f other_apex) {
  constexpr f32 tiny = 1e-30F;
  const vec3f own = cross(end, apex);
  const vec3f other = cross(other_apex, end);
  const f32 square = max(dot(end, end), tiny);
  const f32 edge = sqrt(square);
  const vec2f squares = max(vec2f(dot(own, own), dot(other, other)), tiny);
  const vec3f at_apex = -edge / squares.x * own;
  const vec3f at_other = -edge / squares.y * other;
  const vec3f at_end = -(dot(apex, end) / square) * at_apex - (dot(other_apex, end) / square) * at_other;
  return {atan2(-edge * dot(own, other_apex), dot(own, other)),
          {at_apex, -at_apex - at_other - at_end, at_end, at_other},
          0.5F * sqrt(squares)};
}

}  // namespace weft::deformable::solid
