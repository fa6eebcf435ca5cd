// Copies the triangles and the particles of deformables into the leaves of a tree, and gives those their boxes and
// their Morton codes. collision/tree_kernels.hpp builds the rest.
#pragma once

#include <weft/detail/rigid/deformable_leaf.hpp>

#include "rigid/collision/tree_data.hpp"

namespace weft::rigid {

/// What is left out, or is not finite, goes to a place where no query looks.
constexpr DeformableLeaf absent_leaf() {
  const vec3f far(0.1F * large_float);
  return {far, 0, far, 0, far};
}

inline bool is_within_reach(vec3f point) { return all(isfinite(point) & less_than(abs(point), vec3f(1e15F))); }

struct TriangleLeavesLayout {
  Uniform<f32> seconds;
  Storage<vec4f> positions;
  Storage<vec4f> starts;
  Storage<vec4u> triangles;
  Storage<DeformablePart> parts;
  MutStorage<DeformableLeaf> leaves;
  MutStorage<CornerVelocities> velocities;  ///< It is empty outside a step.
};

inline void copy_triangle_leaf(TriangleLeavesLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.leaves.size()) return;
  DeformableLeaf leaf = absent_leaf();
  CornerVelocities velocities;
  if (i < res.triangles.size() && res.triangles[i].w != none) {
    const vec4u triangle = res.triangles[i];
    const DeformablePart part = res.parts[triangle.w];
    Triangle corners;
    bool is_sound = true;
    for (u32 k = 0; k < 3; ++k) {
      corners[k] = res.positions[triangle[k]].xyz();
      const vec3f start = res.starts[triangle[k]].xyz();
      is_sound = is_sound && is_within_reach(corners[k]) && is_within_reach(start);
      if (is_sound && !res.velocities.empty()) velocities[k] = (corners[k] - start) / *res.seconds;
    }
    const DeformableLeaf found{
        corners[0], 0, corners[1], part.groups, corners[2], part.is_solid, part.id, i - part.first_triangle};
    if (is_sound && dot(found.outward(), found.outward()) > 1e-36F) leaf = found;
  }
  res.leaves[i] = leaf;
  if (!res.velocities.empty()) res.velocities[i] = velocities;
}

struct BallLeavesLayout {
  Uniform<DeformablePart> part;
  Uniform<f32> radius;
  Storage<vec4f> positions;
  Storage<u32> numbers;  ///< It may be empty.
  MutStorage<DeformableLeaf> leaves;
};

inline void copy_ball_leaf(BallLeavesLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.leaves.size()) return;
  DeformableLeaf leaf = absent_leaf();
  if (i < res.positions.size() && is_within_reach(res.positions[i].xyz())) {
    const vec3f center = res.positions[i].xyz();
    leaf = {center, *res.radius, center, res.part->groups, center, false, res.part->id, i};
    if (i < res.numbers.size()) leaf.number = res.numbers[i];
  }
  res.leaves[i] = leaf;
}

struct LeafSizeLayout {
  Storage<DeformableLeaf> leaves;
  MutStorage<f32> size;
};

/// Takes the geometric mean of the radii of a few leaves. It sets only the cells of the Morton codes, so it may be
/// rough.
inline void sample_leaf_size(LeafSizeLayout res, Invocation /*ctx*/) {
  constexpr u32 samples = 32;
  vec2f sum(0, 1e-3F);
  for (u32 k = 0; k < samples; ++k) {
    const DeformableLeaf& leaf = res.leaves[k * res.leaves.size() / samples];
    if (leaf.groups != 0) sum += vec2f(log2(max(leaf.radius + 0.5F * longest_edge(leaf.corners()), 1e-9F)), 1);
  }
  res.size[0] = exp2(sum.x / sum.y);
}

struct LeafCodesLayout {
  Uniform<f32> leaf_size;
  Uniform<f32> seconds;
  Storage<DeformableLeaf> leaves;
  Storage<CornerVelocities> velocities;
  MutStorage<RankedAabb> boxes;
  MutStorage<vec2u> codes;
  MutStorage<u32> order;
};

inline void compute_leaf_code(LeafCodesLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.leaves.size()) return;
  const DeformableLeaf leaf = res.leaves[i];
  const Triangle corners = leaf.corners();
  Aabb box;
  for (u32 k = 0; k < 3; ++k) {
    vec3f start = corners[k];
    if (leaf.groups != 0 && i < res.velocities.size()) start -= *res.seconds * res.velocities[i][k];
    box = merge(box, Aabb{min(start, corners[k]), max(start, corners[k])});
  }
  const f32 margin = leaf.radius + least_radius_in_edges * longest_edge(corners);
  res.boxes[i] = {box.low - margin, 0, box.high + margin};
  res.codes[i] = morton_code(0.5F * (box.low + box.high), *res.leaf_size);
  res.order[i] = i;
}

inline constexpr Compute<copy_triangle_leaf, 64> copy_triangle_leaves;
inline constexpr Compute<copy_ball_leaf, 64> copy_ball_leaves;
inline constexpr Compute<sample_leaf_size, 1> estimate_leaf_size;
inline constexpr Compute<compute_leaf_code, 64> compute_leaf_codes;

}  // namespace weft::rigid
