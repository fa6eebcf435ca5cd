// What the tests of fluids share. Most scenes are slabs of water that are a few particles thick.
#pragma once

#include "deformable/solid_test.hpp"

namespace weft::deformable::fluid_test {

using namespace solid_test;

/// Adds the floor and the four walls of a tank that has one corner at the origin.
inline void add_plane_tank(World& world, f32 length, f32 width) {
  for (const vec3f normal : {vec3f(0, 1, 0), vec3f(1, 0, 0), vec3f(0, 0, 1), vec3f(-1, 0, 0), vec3f(0, 0, -1)})
    add_fixed(world, rigid::Plane{normal}, -min(normal, 0.0F) * vec3f(length, 0, width));
}

/// Returns five boxes that overlap at their edges, around a room with one corner at the origin.
inline std::vector<Collider> tank_boxes(vec3f room, f32 wall) {
  std::vector<Collider> boxes;
  for (const vec3f out : {vec3f(0, -1, 0), vec3f(1, 0, 0), vec3f(0, 0, 1), vec3f(-1, 0, 0), vec3f(0, 0, -1)})
    boxes.push_back({rigid::Box{room + 2 * wall - abs(out) * (room + wall)}, {0.5F * (room + out * (room + wall))}});
  return boxes;
}

/// Returns water that fills a box with one corner at `low`.
inline FluidDef water_block(vec3f size, f32 spacing, vec3f low = {}) {
  return {.name = "water", .shape = rigid::Box{size}, .position = low + 0.5F * size, .spacing = spacing};
}

inline vec3f mean_of(const std::vector<vec3f>& values) {
  std::array<double, 3> sum{};
  for (const vec3f value : values) {
    for (std::size_t axis = 0; axis < 3; ++axis) sum[axis] += value[axis] / static_cast<double>(values.size());
  }
  return {sum[0], sum[1], sum[2]};
}

/// Returns how many points lie under or beside the room of a tank that stands at `pose`.
inline int outside_tank(const std::vector<vec3f>& points, f32 length, f32 width, rigid::Pose pose = {}) {
  return static_cast<int>(std::ranges::count_if(points, [&](vec3f point) {
    const vec3f p = inverse(pose.rotation) * (point - pose.position);
    return p.x < 0 || p.y < 0 || p.z < 0 || p.x > length || p.z > width;
  }));
}

inline BodyId add_crate(World& world, vec3f size, f32 density, vec3f position) {
  return add_body(world, rigid::Box{size}, density * size.x * size.y * size.z, position);
}

}  // namespace weft::deformable::fluid_test
