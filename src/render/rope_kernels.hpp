// Makes a tube of triangles around each span of a rope, which is then drawn as a cloth is.
#pragma once

#include <weft/rigid/rope_span.hpp>

#include "render/deformable_scene.hpp"

namespace weft::render {

/// A tube has two vertices and two triangles for each side.
inline constexpr u32 rope_sides = 8;

struct RopeTubeLayout {
  Storage<rigid::RopeSpan> spans;
  MutStorage<vec4f> positions;
  MutStorage<vec4u> triangles;
  MutStorage<CornerNormals> normals;
};

inline void make_rope_side(RopeTubeLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i / rope_sides >= res.spans.size()) return;
  const rigid::RopeSpan span = res.spans[i / rope_sides];
  const vec3f along = rigid::normalize_or(vec3f(span.to) - vec3f(span.from), {0, 1, 0});
  const vec3f across = normalize(cross(along, abs(along.x) < 0.7F ? vec3f(1, 0, 0) : vec3f(0, 1, 0)));
  const auto normal_of = [&](u32 side) {
    const f32 angle = 2 * std::numbers::pi_v<f32> * static_cast<f32>(side % rope_sides) / rope_sides;
    return vec4f(cos(angle) * across + sin(angle) * cross(along, across), 0);
  };
  const u32 next = i - i % rope_sides + (i + 1) % rope_sides;
  const vec4f normal = normal_of(i);
  const vec4f next_normal = normal_of(next);
  // It reaches past its ends by its radius, which closes the corners.
  res.positions[2 * i] = vec4f(vec3f(span.from) - span.radius * along, 0) + span.radius * normal;
  res.positions[2 * i + 1] = vec4f(vec3f(span.to) + span.radius * along, 0) + span.radius * normal;
  const u32 part = span.radius > 0 ? 0 : rigid::none;
  res.triangles[2 * i] = {2 * i, 2 * next, 2 * i + 1, part};
  res.triangles[2 * i + 1] = {2 * next, 2 * next + 1, 2 * i + 1, part};
  res.normals[2 * i] = {normal, next_normal, normal};
  res.normals[2 * i + 1] = {next_normal, next_normal, normal};
}

inline constexpr Compute<make_rope_side, 64> make_rope_tubes;

}  // namespace weft::render
