// What the search for contacts needs to know of the surfaces' form in a round.
#pragma once

#include "deformable/solid/contacts/features.hpp"

namespace weft::deformable::solid {

struct NormalsLayout {
  Uniform<u32> first;  ///< The first soft body's first vertex.
  VertexCorners vertices;
  Storage<vec4f> positions;
  Storage<vec4u> triangles;
  Storage<f32> volume_ratios;
  MutStorage<vec4f> normals;
};

/// Each triangle counts by its angle at the vertex, so a box's edge has the same normal however its faces are cut.
inline void find_normal(NormalsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.volume_ratios.size()) return;
  const u32 vertex = *res.first + i;
  vec3f sum;
  for (u32 k = res.vertices.offsets[vertex]; k < res.vertices.offsets[vertex + 1]; ++k) {
    const u32 corner = res.vertices.corners[k];
    const vec4u triangle = res.triangles[corner / 3];
    const vec3f u = res.positions[triangle[(corner + 1) % 3]].xyz() - res.positions[vertex].xyz();
    const vec3f v = res.positions[triangle[(corner + 2) % 3]].xyz() - res.positions[vertex].xyz();
    sum += atan2(length(cross(u, v)), dot(u, v)) * rigid::normalize_or(cross(u, v), {});
  }
  res.normals[vertex] = vec4f(rigid::normalize_or(sum, {}), res.volume_ratios[i]);
}

struct CreasesLayout {
  Features features;
  MutStorage<Crease> creases;
  MutStorage<Atomic<u32>> query_count;
  MutStorage<u32> queries;  ///< The features that search for contacts. The sharp edges come after the vertices.
};

inline Crease crease_between(const Features& features, Feature edge, vec2u wings) {
  const u32 start = edge.vertices.x;
  Crease crease;
  f32 size = 0;
  for (u32 fraction = 0; fraction < 2; ++fraction) {
    const auto to = [&](u32 vertex) { return features.between(start, vertex, static_cast<f32>(fraction)); };
    const vec3f along = to(edge.vertices.y);
    const vec3f own = cross(along, to(wings.x));
    const vec3f other = cross(to(wings.y), along);
    const vec3f squares(dot(along, along), dot(own, own), dot(other, other));
    const f32 sine = fast::sqrt(squares.x / max(squares.y * squares.z, 1e-37F)) * abs(dot(own, to(wings.y)));
    crease.sine = max(crease.sine, dot(own, other) > 0 ? min(sine, 1.0F) : 1.0F);
    size = fast::sqrt(max(squares.x, max(squares.y, squares.z) / max(squares.x, 1e-30F)));
  }
  crease.is_sharp = crease.sine * size > features.materials[features.member_of(edge)].sharp_height;
  return crease;
}

inline void measure_crease(CreasesLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.creases.size()) return;
  const vec2u wings = res.features.wings_of(i);
  Crease crease;
  if (wings.x != none && wings.y != none) {
    crease = crease_between(res.features, {res.features.edges[i].xyy(), 2}, wings);
  } else if (wings.x != wings.y) {
    crease = {1, true};
  }
  res.creases[i] = crease;
  if (crease.is_sharp) res.queries[res.query_count[0].fetch_add(1)] = res.features.first_edge() + i;
}

inline constexpr Compute<find_normal, 64> find_normals;
inline constexpr Compute<measure_crease, 128> measure_creases;

}  // namespace weft::deformable::solid
