// How a collider looks at a point. The marks show motion: squares on the ground, and sectors on what rolls. The
// constants were chosen for their look.
#pragma once

#include <weft/render/default_color.hpp>
#include <weft/render/pinhole_camera.hpp>
#include <weft/rigid/collision_query.hpp>
#include <weft/srgb.hpp>

namespace weft::render {

struct Surface {
  vec3f albedo;
  vec3f normal;  ///< The shading normal.
  f32 gloss = 0;
};

/// Returns a box's normal as if its edges were rounded, so that boxes side by side stand apart.
inline vec3f bevelled_normal(vec3f half, vec3f point, vec3f normal) {
  const f32 bevel = min(0.14F * min(min(half.x, half.y), half.z), 0.05F * max(max(half.x, half.y), half.z));
  return rigid::normalize_or(sign(point) * max(abs(point) - half + bevel, 0.0F), normal);
}

/// Returns a checkerboard from −1 to 1. It fades to 0 where a pixel, which is `blur` wide, covers many squares.
inline f32 checker(vec2f point, f32 blur) {
  const vec2f wave = clamp((abs(fract(0.5F * point - 0.25F) - 0.5F) - 0.25F) * 4 / max(blur, 1e-3F), -1.0F, 1.0F);
  return wave.x * wave.y * saturate(2 - 2 * blur);
}

/// Returns the collider's colour in linear light. `is_static` chooses the default for one that was given none.
inline vec3f color_of(const rigid::ColliderInfo& collider, bool is_static) {
  return from_srgb(collider.has_color ? collider.color : default_color(collider.body.index, is_static));
}

/// `footprint` is a pixel's size on the surface, and `tile` is the size of a plane's squares.
inline Surface surface_at(rigid::CollisionQuery world, rigid::LeafHit hit, vec3f point, f32 footprint, f32 tile) {
  using rigid::ShapeType;
  const rigid::ColliderInfo collider = world.collider(hit.leaf.collider);
  const ShapeType type = collider.type;
  const rigid::Quat rotation = collider.pose.rotation;
  const vec3f local = inverse(rotation) * (point - collider.pose.position);
  const bool is_static = collider.is_static;
  Surface surface{color_of(collider, is_static), hit.normal, is_static ? 0.15F : 1};
  if (hit.leaf.triangle != rigid::none) {
    const vec3f smooth = world.smooth_normal(hit.leaf, point);
    surface.normal = dot(smooth, hit.normal) < 0 ? -smooth : smooth;
  }
  if (type == ShapeType::box && !is_static)
    surface.normal = rotation * bevelled_normal(collider.half_extents, local, inverse(rotation) * hit.normal);
  if (type == ShapeType::plane || type == ShapeType::height_field)
    surface.albedo *= 1 + 0.06F * checker(local.xz() / tile, footprint / tile);
  const bool rolls = type == ShapeType::sphere || type == ShapeType::capsule || type == ShapeType::cylinder;
  if (rolls && !is_static && local.x * local.z * (type == ShapeType::sphere ? local.y : 1) < 0) surface.albedo *= 0.66F;
  return surface;
}

}  // namespace weft::render
