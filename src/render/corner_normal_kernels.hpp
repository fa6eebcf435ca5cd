// The normals with which the corners of deformables' triangles are shaded.
#pragma once

#include <weft/kernel/bucket_range.hpp>

#include "render/deformable_scene.hpp"

namespace weft::render {

struct CornerListLayout {
  Storage<vec4u> triangles;
  MutStorage<u32> vertices;
  MutStorage<u32> corners;  ///< Each is three times its triangle's index, plus its place there.
};

inline void list_corner(CornerListLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.corners.size()) return;
  res.vertices[i] = i / 3 < res.triangles.size() ? res.triangles[i / 3][i % 3] : 0;
  res.corners[i] = i;
}

struct SolidNormalsLayout {
  rigid::DeformableQuery solids;
  Storage<vec4u> triangles;
  Storage<BucketRange> ranges;  ///< Of each vertex's corners.
  Storage<u32> corners;
  MutStorage<CornerNormals> normals;
};

/// A corner takes the mean normal of the triangles around its vertex, by their angles there (Thürmer and Wüthrich,
/// "Computing Vertex Normals from Polygonal Facets", 1998). On a soft body, an edge fades into a crease from 45° to
/// 65°. A cloth's mesh may have triangles that face either way.
inline void blend_solid_normal(SolidNormalsLayout res, Invocation ctx) {
  // The limit bounds the work at the pole of a fan.
  constexpr u32 max_neighbours = 64;
  const u32 i = ctx.global_id.x;
  if (i >= res.normals.size()) return;
  const DeformableLeaf& leaf = res.solids.leaves[i];
  const vec3f own = rigid::normalize_or(leaf.outward(), {0, 1, 0});
  CornerNormals normals;
  for (u32 k = 0; k < 3 && leaf.groups != 0; ++k) {
    const BucketRange range = res.ranges[res.triangles[i][k]];
    vec3f sum;
    for (u32 place = range.begin; place < min(range.end, range.begin + max_neighbours); ++place) {
      const u32 corner = res.corners[place];
      const DeformableLeaf& other = res.solids.leaves[corner / 3];
      if (other.groups == 0) continue;
      const rigid::detail::Triangle points = other.corners();
      const auto edge = [&](u32 to) { return normalize(points[(corner + to) % 3] - points[corner % 3]); };
      const vec3f normal = normalize(other.outward());
      const f32 cosine = dot(normal, own);
      const f32 weight = leaf.is_solid ? smoothstep(0.42F, 0.71F, cosine) : clamp(4 * cosine, -1.0F, 1.0F);
      sum += weight * fast::acos(clamp(dot(edge(1), edge(2)), -1.0F, 1.0F)) * normal;
    }
    normals[k] = {rigid::normalize_or(sum, own), 0};
  }
  res.normals[i] = normals;
}

struct FluidNormalsLayout {
  Storage<vec4u> triangles;
  Storage<vec4f> vertex_normals;
  MutStorage<CornerNormals> normals;
};

inline void copy_fluid_normal(FluidNormalsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.normals.size()) return;
  for (u32 k = 0; k < 3; ++k) res.normals[i][k] = res.vertex_normals[res.triangles[i][k]];
}

inline constexpr Compute<list_corner, 64> list_corners;
inline constexpr Compute<blend_solid_normal, 64> blend_solid_normals;
inline constexpr Compute<copy_fluid_normal, 64> copy_fluid_normals;

}  // namespace weft::render
