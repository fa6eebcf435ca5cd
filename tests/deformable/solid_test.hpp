// What the tests of cloths and soft bodies share.
#pragma once

#include "deformable/deformable_test.hpp"

namespace weft::deformable::solid_test {

using rigid::BodyDef;
using rigid::BodyId;
using rigid::Collider;
using rigid::Motion;
using rigid::World;

inline constexpr f32 g = 9.81F;
inline constexpr f32 far = infinity;

/// Notes a value in the test's report, from which the manual takes its figures.
inline f32 measured(const std::string& name, f32 value) {
  testing::Test::RecordProperty(name, testing::PrintToString(value));
  return value;
}

inline BodyId add_fixed(World& world, const rigid::Shape& shape, vec3f position = {}, rigid::Quat rotation = {}) {
  return world.add(
      BodyDef{.motion = Motion::fixed, .colliders = {Collider{shape}}, .position = position, .rotation = rotation});
}

inline BodyId add_ground(World& world) { return add_fixed(world, rigid::Plane()); }

inline BodyId add_body(World& world, const rigid::Shape& shape, f32 mass, vec3f position, vec3f velocity = {}) {
  return world.add(BodyDef{.colliders = {Collider{shape}}, .position = position, .velocity = velocity, .mass = mass});
}

/// These hold all that lies up to a value of x, and from one on.
inline Pin pin_up_to(f32 x, BodyId body = {}) { return {vec3f(-far), {x, far, far}, body}; }
inline Pin pin_from(f32 x) { return {{x, -far, -far}, vec3f(far)}; }

inline vec3f lowest(const std::vector<vec3f>& points) {
  vec3f least(far);
  for (const vec3f point : points) least = min(least, point);
  return least;
}

inline vec3f highest(const std::vector<vec3f>& points) {
  vec3f most(-far);
  for (const vec3f point : points) most = max(most, point);
  return most;
}

inline f32 top_speed(const Vertices& vertices) {
  f32 most = 0;
  for (const vec3f velocity : vertices.velocities) most = max(most, length(velocity));
  return most;
}

/// Returns the mean of the `values` whose `starts` have the greatest x.
inline vec3f mean_at_tip(const std::vector<vec3f>& starts, const std::vector<vec3f>& values) {
  const f32 tip = highest(starts).x - 1e-5F;
  vec4f sum;
  for (std::size_t i = 0; i < starts.size(); ++i)
    if (starts[i].x > tip) sum += vec4f(values[i], 1);
  return sum.xyz() / sum.w;
}

/// Returns the mean of `values` by the volume of a soft body as it is in `shape`, and that volume in w.
inline vec4f volume_mean(const Vertices& shape, const std::vector<vec3f>& values) {
  vec4f sum;
  for (const auto& [a, b, c, d] : shape.tetrahedra) {
    const std::vector<vec3f>& x = shape.positions;
    const f32 volume = dot(cross(x[b] - x[a], x[c] - x[a]), x[d] - x[a]) / 6;
    sum += volume * vec4f((values[a] + values[b] + values[c] + values[d]) / 4, 1);
  }
  return {sum.xyz() / sum.w, sum.w};
}

/// Counts the edges of one surface that pass through a triangle of another, or of the same one.
inline u32 crossings(const Vertices& edges, const Vertices& faces) {
  const auto side = [](vec3f a, vec3f b, vec3f c, vec3f d) { return dot(cross(b - a, c - a), d - a); };
  u32 count = 0;
  for (const auto& own : edges.triangles) {
    for (u32 k = 0; k < 3; ++k) {
      const vec3f p = edges.positions[own[k]];
      const vec3f q = edges.positions[own[(k + 1) % 3]];
      for (const auto& [i, j, l] : faces.triangles) {
        const vec3f a = faces.positions[i];
        const vec3f b = faces.positions[j];
        const vec3f c = faces.positions[l];
        if (any(less_than(max(p, q), min(a, min(b, c))) | less_than(max(a, max(b, c)), min(p, q)))) continue;
        if (p == a || p == b || p == c || q == a || q == b || q == c) continue;
        const vec3f turns(side(p, q, a, b), side(p, q, b, c), side(p, q, c, a));
        const bool is_within = all(greater_than(turns, vec3f(1e-12F))) || all(less_than(turns, vec3f(-1e-12F)));
        if (is_within && side(a, b, c, p) * side(a, b, c, q) < 0) ++count;
      }
    }
  }
  return count;
}

}  // namespace weft::deformable::solid_test
