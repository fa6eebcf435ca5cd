// The nearest points of a vertex and a triangle, and of two edges. The weights are those of the four points, with the
// second feature's negative. The normal points toward the first feature.
#pragma once

#include "deformable/solid/contacts/features.hpp"

namespace weft::deformable::solid {

using FourPoints = std::array<vec3f, 4>;

inline vec3f weighted_sum(const FourPoints& points, vec4f weights) {
  return weights.x * points[0] + weights.y * points[1] + weights.z * points[2] + weights.w * points[3];
}

/// For features whose insides are nearest. If `side` clearly says so, they have crossed and the distance is negative.
inline Nearest nearest_across(const FourPoints& points, vec4f weights, vec3f normal, vec3f side) {
  const f32 distance = dot(normal, weighted_sum(points, weights));
  const f32 agreement = dot(normal, side);
  const f32 sign = (abs(agreement) > 0.5F ? agreement : distance) < 0 ? -1.0F : 1.0F;
  return {sign * normal, weights, sign * distance};
}

inline Nearest nearest_beside(const FourPoints& points, vec4f weights, vec3f side) {
  const vec3f apart = weighted_sum(points, weights);
  return {rigid::normalize_or(apart, side), weights, length(apart)};
}

/// Returns the weights of the first point's foot on the plane of the other three, and that plane's normal.
inline Nearest foot_on_triangle(const FourPoints& points) {
  const vec3f u = points[2] - points[1];
  const vec3f v = points[3] - points[1];
  const vec3f apart = points[0] - points[1];
  const vec3f area = cross(u, v);
  const f32 square = max(dot(area, area), 1e-36F);
  const vec2f along = vec2f(dot(cross(apart, v), area), dot(cross(u, apart), area)) / square;
  const vec3f normal = area / sqrt(square);
  return {normal, vec4f(1, along.x + along.y - 1, -along.x, -along.y), dot(normal, apart)};
}

inline Nearest nearest_on_triangle(const FourPoints& points, vec3f side) {
  const Nearest foot = foot_on_triangle(points);
  if (max(foot.weights.y, max(foot.weights.z, foot.weights.w)) < 0)
    return nearest_across(points, foot.weights, foot.normal, side);
  vec4f weights(1, -1, 0, 0);
  f32 least = 1e30F;
  for (u32 k = 1; k < 4; ++k) {
    const u32 next = k % 3 + 1;
    const vec3f edge = points[next] - points[k];
    const f32 along = saturate(dot(points[0] - points[k], edge) / max(dot(edge, edge), 1e-30F));
    const vec3f apart = points[0] - points[k] - along * edge;
    if (dot(apart, apart) >= least) continue;
    least = dot(apart, apart);
    weights = vec4f(1, 0, 0, 0);
    weights[k] = along - 1;
    weights[next] = -along;
  }
  return nearest_beside(points, weights, side);
}

/// Edges that are within 2° of parallel are nearest at an end.
inline Nearest nearest_on_edges(const FourPoints& points, vec3f side) {
  const vec3f u = points[1] - points[0];
  const vec3f v = points[3] - points[2];
  const vec3f apart = points[2] - points[0];
  const vec3f across = cross(u, v);
  const vec2f squares = max(vec2f(dot(u, u), dot(v, v)), 1e-18F);
  const f32 square = dot(across, across);
  f32 s = 0;
  if (square > 1e-3F * squares.x * squares.y) {
    s = dot(cross(apart, v), across) / square;
    const f32 t = dot(cross(apart, u), across) / square;
    if (s > 0 && s < 1 && t > 0 && t < 1)
      return nearest_across(points, {1 - s, s, t - 1, -t}, across / sqrt(square), side);
  }
  const f32 t = saturate(dot(saturate(s) * u - apart, v) / squares.y);
  s = t > 0 && t < 1 ? saturate(s) : saturate(dot(apart + t * v, u) / squares.x);
  return nearest_beside(points, {1 - s, s, t - 1, -t}, side);
}

}  // namespace weft::deformable::solid
