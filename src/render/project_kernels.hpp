// Projects the particles' sprites and meshes from the world into splats in the picture.
#pragma once

#include <weft/detail/render/sprite_axes.hpp>

#include "base/normalize.hpp"
#include "render/particle_light.hpp"
#include "render/splat.hpp"

namespace weft::render {

using detail::across;
using detail::Axes;
using detail::level_side;
using detail::sprite_axes;

/// Anything thinner is drawn this wide and fainter, so that it keeps its light and does not flicker between pixels. At
/// 1.2 pixels it always covers the centres of several.
inline constexpr f32 min_radius = 1.2F;

struct Projected {
  vec2f pixel;
  f32 depth = 0;
  f32 scale = 0;  ///< Pixels for each metre.
};

inline Projected projected(PinholeCamera camera, vec3f point) {
  const vec3f offset = point - camera.eye;
  const f32 depth = dot(offset, camera.forward);
  const f32 scale = camera.focal_length / max(camera.divisor(depth), 1e-3F * camera.target_depth);
  return {0.5F * vec2f(camera.size) + scale * vec2f(dot(offset, camera.right), dot(offset, camera.down)), depth, scale};
}

/// Returns how a short step from a point shows in the picture.
inline vec2f projected_step(PinholeCamera camera, Projected at, vec3f step) {
  const vec2f from_middle =
      camera.is_orthographic ? vec2f() : (at.pixel - 0.5F * vec2f(camera.size)) / camera.focal_length;
  return at.scale * (vec2f(dot(step, camera.right), dot(step, camera.down)) - dot(step, camera.forward) * from_middle);
}

inline vec2f direction_of(vec2f v, vec2f otherwise) { return dot(v, v) > 1e-8F ? normalize(v) : otherwise; }

/// Returns `point`, or where the line to `other` crosses the near plane if `point` is behind that. The plane is at 2%
/// of the target's depth, where particles start to fade.
inline vec3f clip_to_near_plane(PinholeCamera camera, vec3f point, vec3f other) {
  const f32 short_by = 0.02F * camera.target_depth - dot(point - camera.eye, camera.forward);
  const f32 gain = dot(other - point, camera.forward);
  return short_by > 0 && gain > short_by ? mix(point, other, short_by / gain) : point;
}

/// A flat particle may lie on a surface, so it counts as four pixels in front of itself, and more when seen at a slant.
inline f32 depth_bias_of(PinholeCamera camera, Projected at, vec3f normal) {
  return 4 / at.scale / max(abs(dot(normal, camera.ray_through(at.pixel))), 0.05F);
}

/// One end of a quadrilateral in space.
struct QuadEnd {
  vec3f middle;
  vec3f side;  ///< The offset from the middle to an edge.
  vec4f color;
  f32 frame = 0;
};

struct ProjectLayout {
  Uniform<PinholeCamera> camera;
  Uniform<Sky> sky;
  Uniform<Style> style;
  Uniform<u32> style_index;
  Storage<effects::Sprite> sprites;
  Storage<u32> next;  ///< These two are each particle's neighbours, for a ribbon.
  Storage<u32> previous;
  Storage<vec3f> corners;  ///< Three for each triangle of a mesh.
  Storage<ParticleLight> lights;
  MutStorage<Splat> splats;
  MutStorage<PixelBox> boxes;
  MutStorage<f32> depths;

  void put(u32 i, Splat splat, vec2f low, vec2f high) const {
    if (!style->is_mesh) {
      splat.light = {pack2x16float(lights[i].xy()), pack2x16float(lights[i].zw())};
      splat.alpha = sprites[i].color.w;
    }
    const vec2f size(camera->size);
    const bool is_finite = isfinite(dot(low + high, splat.u + splat.v) + dot(splat.color + splat.last_color, vec4f(1)) +
                                    splat.frame.x + splat.frame.y);
    const bool shows = is_finite && dot(splat.color + splat.last_color, vec4f(1)) > 0 &&
                       all(less_than(low, size) & less_than(vec2f(), high));
    splat.style |= *style_index;
    splats[i] = splat;
    boxes[i] = shows ? PixelBox{vec2i(max(low, 0.0F)), vec2i(min(high, size - 1))} : PixelBox();
    depths[i] = shows ? 0.5F * (splat.depth.x + splat.depth.y) : 0;
  }

  void put_quad(u32 i, QuadEnd first, QuadEnd last, f32 depth_bias) const {
    const auto scaled = [&](vec3f direction) {
      return vec3f(camera->focal_length * vec2f(dot(direction, camera->right), dot(direction, camera->down)),
                   dot(direction, camera->forward));
    };
    const vec3f a = scaled(first.middle - camera->eye);
    const vec3f b = scaled(last.middle - camera->eye);
    const vec3f u = scaled(first.side);
    const vec3f v = scaled(last.side);
    const vec4f corner_depths(a.z - u.z, a.z + u.z, b.z - v.z, b.z + v.z);
    const vec2f size(camera->size);
    // What reaches behind the eye may be anywhere in the picture.
    vec2f low;
    vec2f high = any(less_than(vec4f(), corner_depths)) ? size : vec2f();
    if (all(less_than(vec4f(), corner_depths))) {
      const auto pixel_of = [&](vec3f corner) { return 0.5F * size + corner.xy() / camera->divisor(corner.z); };
      low = min(min(pixel_of(a - u), pixel_of(a + u)), min(pixel_of(b - v), pixel_of(b + v))) - 1;
      high = max(max(pixel_of(a - u), pixel_of(a + u)), max(pixel_of(b - v), pixel_of(b + v))) + 1;
    }
    put(i,
        {.a = a.xy(),
         .b = b.xy(),
         .u = u.xy(),
         .v = v.xy(),
         .radius = {u.z, v.z},
         .depth = {a.z, b.z},
         .frame = {first.frame, last.frame},
         .thickness = depth_bias,
         .style = Splat::quad_bit,
         .color = first.color,
         .last_color = last.color},
        low, high);
  }
};

inline void project_sprite(ProjectLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.sprites.size()) return;
  const PinholeCamera& camera = *res.camera;
  const effects::Sprite sprite = res.sprites[i];
  const vec2f half = 0.5F * abs(sprite.size);
  const vec3f tail = sprite.position - sprite.streak;
  const vec3f middle = sprite.position - 0.5F * sprite.streak;
  Projected at = projected(camera, middle);
  Splat splat{.frame = vec2f(sprite.frame)};
  vec2f right;
  vec2f down;
  if (sprite.facing != vec3f()) {
    const vec3f normal = normalize(sprite.facing);
    const vec3f side = level_side(normal);
    const Axes axes = sprite_axes({side, -cross(normal, side)}, half, sprite.angle, sprite.streak);
    splat.b = {dot(axes.right, camera.forward), dot(axes.down, camera.forward)};
    if (at.depth < 0.02F * camera.target_depth + dot(abs(splat.b), vec2f(1))) {
      const vec4f color = res.style->premultiplied(sprite.color);
      return res.put_quad(i, {middle - axes.down, axes.right, color, sprite.frame},
                          {middle + axes.down, axes.right, color, sprite.frame},
                          4 * camera.target_depth / camera.focal_length);
    }
    right = projected_step(camera, at, axes.right);
    down = projected_step(camera, at, axes.down);
    splat.thickness = depth_bias_of(camera, at, normal);
    splat.depth = {at.depth - splat.thickness, at.depth};
  } else {
    // A streak runs between the pictures of its ends, less what is behind the eye.
    const vec3f head_seen = clip_to_near_plane(camera, sprite.position, tail);
    const vec3f tail_seen = clip_to_near_plane(camera, tail, sprite.position);
    const vec2f head_pixel = projected(camera, head_seen).pixel;
    const vec2f tail_pixel = projected(camera, tail_seen).pixel;
    at = projected(camera, 0.5F * (head_seen + tail_seen));
    at.pixel = 0.5F * (head_pixel + tail_pixel);
    const Axes axes = sprite_axes({{1, 0, 0}, {0, 1, 0}}, at.scale * half, sprite.angle, {head_pixel - tail_pixel, 0});
    right = axes.right.xy();
    down = axes.down.xy();
    splat.thickness = 2 * max(min(half.x, half.y), 2 / at.scale);
    splat.depth = vec2f(at.depth);
  }

  const f32 area = abs(dot(across(right), down));
  right = max(length(right), min_radius) * direction_of(right, {1, 0});
  down = max(length(down), min_radius) * direction_of(down, {0, 1});
  // A streak or a view from the side may leave two long axes nearly in one line.
  const vec2f major_axis = normalize(length(right) > length(down) ? right : down);
  const vec2f widths(dot(right, across(major_axis)), dot(down, across(major_axis)));
  if (length(widths) < min_radius) {
    const vec2f wider = min_radius * direction_of(widths, length(right) > length(down) ? vec2f(0, 1) : vec2f(1, 0));
    right += (wider.x - widths.x) * across(major_axis);
    down += (wider.y - widths.y) * across(major_axis);
  }
  const f32 signed_area = dot(across(right), down);
  splat.a = at.pixel;
  splat.u = -across(down) / signed_area;
  splat.v = across(right) / signed_area;
  splat.radius = vec2f(abs(signed_area) / max(length(right), length(down)));
  splat.color = area / abs(signed_area) * near_fade(camera, at.depth) * res.style->premultiplied(sprite.color);
  // The nearest corner of a flat sprite looks larger.
  const vec2f reach = (abs(right) + abs(down)) / max(1 - dot(abs(splat.b), vec2f(1)) / at.depth, 1e-4F);
  res.put(i, splat, at.pixel - reach, at.pixel + reach);
}

/// A triangle that reaches behind the near plane is left out, and has faded by then.
inline void project_triangle(ProjectLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.splats.size()) return;
  const PinholeCamera& camera = *res.camera;
  const u32 triangles = res.corners.size() / 3;
  const effects::Sprite sprite = res.sprites[i / triangles];
  const mat3x3f axes = detail::mesh_axes(sprite);
  const auto corner = [&](u32 k) { return axes * res.corners[3 * (i % triangles) + k]; };
  const Projected a = projected(camera, sprite.position + corner(0));
  const Projected b = projected(camera, sprite.position + corner(1));
  const Projected c = projected(camera, sprite.position + corner(2));

  vec3f normal =
      normalize_or_zero(cross(normalize_or_zero(corner(1) - corner(0)), normalize_or_zero(corner(2) - corner(0))));
  if (dot(normal, camera.ray_through(a.pixel)) > 0) normal = -normal;
  const ParticleLight own = res.lights[i / triangles];
  const vec3f light =
      own.w * max(dot(normal, res.sky->toward_sun), 0.0F) * res.sky->sun + res.sky->ambient(normal) + own.xyz();
  const vec4f color = near_fade(camera, min(min(a.depth, b.depth), c.depth)) * res.style->premultiplied(sprite.color);
  res.put(i,
          {.a = a.pixel,
           .b = b.pixel,
           .u = c.pixel,
           .radius = vec2f(c.depth),
           .depth = {a.depth, b.depth},
           .thickness = 1 / a.scale,
           .color = vec4f(mix(vec3f(1), light, res.style->shading), 1) * color},
          min(min(a.pixel, b.pixel), c.pixel), max(max(a.pixel, b.pixel), c.pixel));
}

struct SizeLayout {
  Uniform<PinholeCamera> camera;
  MutStorage<effects::Sprite> sprites;
};

/// Turns a size in pixels into metres.
inline void size_sprite(SizeLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i < res.sprites.size()) res.sprites[i].size /= projected(*res.camera, res.sprites[i].position).scale;
}

inline constexpr Compute<size_sprite, 64> size_sprites;
inline constexpr Compute<project_triangle, 64> project_triangles;
inline constexpr Compute<project_sprite, 64> project_sprites;

}  // namespace weft::render
