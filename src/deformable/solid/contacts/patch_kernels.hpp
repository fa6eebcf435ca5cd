// Fits the bounds of patch.hpp.
#pragma once

#include "deformable/solid/contacts/patch.hpp"

namespace weft::deformable::solid {

struct PatchKeysLayout {
  Uniform<f32> cell;
  Storage<vec4f> positions;
  Storage<vec4u> triangles;
  Storage<u32> slots;  ///< The triangles of each patch, and then `none` up to `patch_size`.
  MutStorage<u32> keys;
  MutStorage<u32> order;
};

inline void key_patch(PatchKeysLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.keys.size()) return;
  vec4f sum;
  for (u32 slot = patch_size * i; slot < patch_size * (i + 1); ++slot)
    if (res.slots[slot] != none) sum += vec4f(res.positions[res.triangles[res.slots[slot]].x].xyz(), 1);
  res.keys[i] = all(isfinite(sum)) ? morton_key(sum.xyz() / (sum.w * *res.cell)) : 0;
  res.order[i] = i;
}

struct PatchesLayout {
  Features features;
  Storage<u32> slots;
  Storage<Crease> creases;
  Storage<u32> order;
  MutStorage<Patch> patches;  ///< In that order, as the leaves and the prisms are.
  MutStorage<TreeBox> leaves;
};

/// Calls `visit(triangle, corners)` for each triangle of a patch that has not been torn out.
template <class Visit>
void for_each_triangle(PatchesLayout res, u32 patch, const Visit& visit) {
  for (u32 slot = patch_size * patch; slot < patch_size * (patch + 1); ++slot) {
    const u32 triangle = res.slots[slot];
    if (triangle != none && res.features.triangles[triangle].w != none)
      visit(triangle, res.features.triangles[triangle]);
  }
}

/// Returns a patch with all but its bounds. Its triangles need not be wound the same way.
inline Patch place_patch(PatchesLayout res, u32 index) {
  const Features& features = res.features;
  Patch patch{.member = none, .is_smooth = true};
  vec3f origin;
  vec4f sum;
  vec3f path;
  vec3f area;
  for_each_triangle(res, index, [&](u32 triangle, vec4u corners) {
    if (patch.member == none) origin = features.start_of(corners.x);
    patch.member = corners.w;
    const vec3f own = cross(features.between(corners.x, corners.y, 0), features.between(corners.x, corners.z, 0));
    area += dot(own, area) < 0 ? -own : own;
    for (u32 k = 0; k < 3; ++k) {
      sum += vec4f(features.start_of(corners[k]) - origin, 1);
      path += features.path_of(corners[k]);
      if (res.creases[features.triangle_edges[triangle][k]].sine > 0.7F) patch.is_smooth = false;
    }
  });
  patch.center = origin + sum.xyz() / max(sum.w, 1.0F);
  patch.path = path / max(sum.w, 1.0F);
  patch.normal = dot(area, area) > 1e-36F ? normalize(area) : vec3f(0, 1, 0);
  return patch;
}

inline void fit_patch(PatchesLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.leaves.size()) return;
  TreeBox box;
  Patch patch{.member = none};
  if (i < res.order.size()) patch = place_patch(res, res.order[i]);
  if (patch.member != none) {
    const Material& material = res.features.materials[patch.member];
    patch.range = material.range();
    patch.is_smooth = patch.is_smooth && !material.is_soft;
    const vec3f normal = patch.normal;
    vec2f squares;
    for_each_triangle(res, res.order[i], [&](u32 /*triangle*/, vec4u corners) {
      for (u32 k = 0; k < 3; ++k) {
        const vec3f start = res.features.start_of(corners[k]);
        const vec3f path = res.features.path_of(corners[k]);
        const vec3f stray = 0.5F * (path - vec3f(patch.path));
        const vec3f middle = start - vec3f(patch.center) + stray;
        const f32 height = dot(middle, normal);
        box.include(start, patch.range);
        box.include(start + path, patch.range);
        patch.half_thickness = max(patch.half_thickness, abs(height) + abs(dot(stray, normal)));
        squares = max(squares, vec2f(dot(middle, middle) - height * height, dot(stray, stray)));
      }
    });
    patch.wobble = sqrt(squares.y);
    patch.radius = sqrt(squares.x) + patch.wobble + patch.range;
    patch.half_thickness += patch.range;
  }
  if (i < res.order.size()) res.patches[i] = patch;
  res.leaves[i] = box;
}

struct PrismsLayout {
  Features features;
  Storage<u32> slots;
  Storage<Crease> creases;
  Storage<u32> order;
  Storage<Patch> patches;
  MutStorage<Prism> prisms;
  MutStorage<u32> triangles;  ///< That of each prism.
};

/// A point beside a triangle can be nearest to it only if the surface bends away there. So each side stands out from
/// its edge by the sine of that edge's crease, times the range.
inline Prism prism_of(PrismsLayout res, u32 triangle, const Patch& patch) {
  // This share of each edge covers the rounding, and the tilt of the prism as its triangle turns.
  constexpr f32 tolerance = 0.03F;
  std::array<vec3f, 3> corners{};
  std::array<vec3f, 3> strays{};
  for (u32 k = 0; k < 3; ++k) {
    const u32 vertex = res.features.triangles[triangle][k];
    strays[k] = 0.5F * (res.features.path_of(vertex) - vec3f(patch.path));
    corners[k] = res.features.start_of(vertex) - vec3f(patch.center) + strays[k];
  }
  const vec3f area = cross(corners[1] - corners[0], corners[2] - corners[0]);
  const vec3f normal = area / max(length(area), 1e-18F);
  Prism prism{.face = vec4f(normal, -dot(normal, corners[0])), .sides = {}};
  for (u32 k = 0; k < 3; ++k) {
    const vec3f edge = corners[(k + 2) % 3] - corners[(k + 1) % 3];
    const f32 size = max(length(edge), 1e-18F);
    const vec3f outward = cross(edge, normal) / size;
    const f32 stray = max(abs(dot(outward, strays[(k + 1) % 3])), abs(dot(outward, strays[(k + 2) % 3])));
    const f32 wedge = 2 * patch.range * res.creases[res.features.triangle_edges[triangle][k]].sine;
    prism.sides[k] = vec4f(outward, -dot(outward, corners[(k + 1) % 3]) - (wedge + stray + tolerance * size));
  }
  return prism;
}

inline void fit_prism(PrismsLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.prisms.size()) return;
  const u32 triangle = res.slots[patch_size * res.order[i / patch_size] + i % patch_size];
  Prism prism{.face = {}, .sides = {vec4f(0, 0, 0, 1e30F)}};
  if (triangle != none && res.features.triangles[triangle].w != none)
    prism = prism_of(res, triangle, res.patches[i / patch_size]);
  res.prisms[i] = prism;
  res.triangles[i] = triangle;
}

inline constexpr Compute<key_patch, 128> key_patches;
inline constexpr Compute<fit_patch, 64> fit_patches;
inline constexpr Compute<fit_prism, 128> fit_prisms;

}  // namespace weft::deformable::solid
