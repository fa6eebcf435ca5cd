// From sprites in the world to splats, and from splats to the tiles that they touch.
#pragma once

#include <weft/effects/sprite.hpp>

#include "render/splat.hpp"

namespace weft::render {

/// Anything thinner is drawn this wide and fainter, so that it does not flicker between pixels.
inline constexpr f32 least_radius = 1.2F;

struct Projected {
  vec2f pixel;
  f32 depth = 0;
  f32 scale = 0;  ///< Pixels for each metre.
};

inline Projected projected(Lens lens, vec3f point) {
  const vec3f way = point - lens.eye;
  const f32 depth = dot(way, lens.forward);
  const f32 scale = lens.focal_length / max(depth, 1e-3F * lens.focus);
  return {0.5F * vec2f(lens.size) + scale * vec2f(dot(way, lens.right), dot(way, lens.down)), depth, scale};
}

/// How a short step from a point shows in the picture.
inline vec2f projected_step(Lens lens, Projected at, vec3f step) {
  const vec2f from_middle = (at.pixel - 0.5F * vec2f(lens.size)) / lens.focal_length;
  return at.scale * (vec2f(dot(step, lens.right), dot(step, lens.down)) - dot(step, lens.forward) * from_middle);
}

inline vec2f across(vec2f v) { return {-v.y, v.x}; }
inline vec2f direction_of(vec2f v, vec2f otherwise) { return dot(v, v) > 1e-8F ? normalize(v) : otherwise; }

/// It fades out close to the eye, where it would fill the picture.
inline vec4f paint_of(Lens lens, vec4f color, f32 depth) {
  return saturate(color.w) * saturate(depth / (0.01F * lens.focus) - 1) * vec4f(clamp(color.xyz(), 0.0F, 1e6F), 1);
}

struct ProjectLayout {
  Uniform<Lens> lens;
  Uniform<u32> style;
  Storage<effects::Sprite> sprites;
  Storage<u32> next;  ///< For a ribbon.
  MutStorage<Splat> splats;
  MutStorage<PixelBox> boxes;
  MutStorage<f32> depths;

  void put(u32 i, Splat splat, vec2f low, vec2f high) const {
    const vec2f size(lens->size);
    const bool is_sound = isfinite(dot(low + high, splat.u + splat.v) + dot(splat.color + splat.last_color, vec4f(1)) +
                                   splat.frame.x + splat.frame.y);
    const bool shows =
        is_sound && splat.color.w + splat.last_color.w > 0 && all(less_than(low, size) & less_than(vec2f(), high));
    splat.style = *style;
    splats[i] = splat;
    boxes[i] = shows ? PixelBox{vec2i(max(low, 0.0F)), vec2i(min(high, size - 1))} : PixelBox();
    depths[i] = shows ? 0.5F * (splat.depth.x + splat.depth.y) : 0;
  }
};

inline void project_sprite(ProjectLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.sprites.size()) return;
  const Lens& lens = *res.lens;
  const effects::Sprite sprite = res.sprites[i];
  const Projected at = projected(lens, sprite.position - 0.5F * sprite.streak);
  const vec2f half = 0.5F * abs(sprite.size);
  const vec2f turn(cos(sprite.angle), sin(sprite.angle));
  const vec2f streak = projected_step(lens, at, sprite.streak);

  // Its axes, which a texture has to the right and down. A streak turns its top ahead.
  const vec2f upright = direction_of(-streak, {turn.y, turn.x});
  vec2f right = -at.scale * half.x * across(upright);
  vec2f down = (at.scale * half.y + 0.5F * length(streak)) * upright;
  Splat splat{.a = at.pixel, .depth = vec2f(at.depth), .frame = vec2f(sprite.frame)};
  splat.thickness = 2 * max(min(half.x, half.y), 2 / at.scale);
  if (sprite.facing != vec3f()) {
    const vec3f normal = normalize(sprite.facing);
    const vec3f side =
        normalize(abs(normal.y) > 0.999F ? vec3f(normal.y, -normal.x, 0) : vec3f(normal.z, 0, -normal.x));
    const vec3f first = half.x * (turn.x * side + turn.y * cross(normal, side));
    const vec3f second = half.y * (turn.y * side - turn.x * cross(normal, side));
    right = projected_step(lens, at, first);
    down = projected_step(lens, at, second);
    splat.b = {dot(first, lens.forward), dot(second, lens.forward)};
    // It may lie on a surface, so it counts as a few pixels in front of itself.
    splat.thickness = 4 / at.scale / max(abs(dot(normal, lens.ray_through(at.pixel))), 0.05F);
    splat.depth.x -= splat.thickness;
  }

  const f32 area = abs(dot(across(right), down));
  right = max(length(right), least_radius) * direction_of(right, {1, 0});
  down = max(length(down), least_radius) * direction_of(down, {0, 1});
  const f32 signed_area = dot(across(right), down);
  splat.u = -across(down) / signed_area;
  splat.v = across(right) / signed_area;
  splat.radius = vec2f(min(length(right), length(down)));
  splat.color = area / abs(signed_area) * paint_of(lens, sprite.color, at.depth);
  // The nearest corner of a flat sprite looks larger, and may be beside the eye.
  const vec2f reach = (abs(right) + abs(down)) / max(1 - dot(abs(splat.b), vec2f(1)) / at.depth, 1e-4F);
  res.put(i, splat, at.pixel - reach, at.pixel + reach);
}

/// `point`, or else where the way to `other` comes before the eye.
inline vec3f in_front(Lens lens, vec3f point, vec3f other) {
  const f32 short_by = 0.02F * lens.focus - dot(point - lens.eye, lens.forward);
  const f32 gain = dot(other - point, lens.forward);
  return short_by > 0 && gain > short_by ? mix(point, other, short_by / gain) : point;
}

/// A piece ends on the line on which the next one starts, so they neither part nor overlap.
inline void project_piece(ProjectLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.sprites.size()) return;
  const auto after = [&](u32 point) { return res.next[point] < res.sprites.size() ? res.next[point] : point; };
  const Lens& lens = *res.lens;
  const effects::Sprite first = res.sprites[i];
  const effects::Sprite last = res.sprites[after(i)];
  const Projected a = projected(lens, in_front(lens, first.position, last.position));
  const Projected b = projected(lens, in_front(lens, last.position, first.position));
  const vec2f way = direction_of(b.pixel - a.pixel, {});
  const vec2f next_way = direction_of(projected(lens, res.sprites[after(after(i))].position).pixel - b.pixel, way);
  const vec2f wanted = 0.5F * abs(vec2f(a.scale * first.size.x, b.scale * last.size.x));
  const vec2f radius = max(wanted, least_radius);
  const f32 shows = way != vec2f() && min(a.depth, b.depth) > 0 ? 1 : 0;
  const f32 reach = 2 * max(radius.x, radius.y);
  res.put(i,
          {.a = a.pixel,
           .b = b.pixel,
           .u = way,
           .v = dot(way, next_way) > 0.5F ? next_way : way,
           .radius = radius,
           .depth = {a.depth, b.depth},
           .frame = {first.frame, last.frame},
           .thickness = 2 * max(wanted.x, 2.0F) / a.scale,
           .color = shows * wanted.x / radius.x * paint_of(lens, first.color, a.depth),
           .last_color = shows * wanted.y / radius.y * paint_of(lens, last.color, b.depth)},
          min(a.pixel, b.pixel) - reach, max(a.pixel, b.pixel) + reach);
}

struct Binning {
  vec2u size;
  u32 most_tiles = 0;  ///< For one splat; at least 4.
};

struct BinLayout {
  Constant<bool> lists;  ///< Else it counts.
  Uniform<Binning> binning;
  Storage<u32> order;
  Storage<PixelBox> boxes;
  MutStorage<u32> firsts;  ///< The counts, and after a scan each splat's first entry.
  MutStorage<u32> tiles;
  MutStorage<vec2u> entries;  ///< A splat's rank from far to near, and its index.
};

inline void bin_splat(BinLayout res, Invocation ctx) {
  const u32 rank = ctx.global_id.x;
  if (rank >= res.order.size()) return;
  const PixelBox box = res.boxes[res.order[rank]];
  u32 tiling = 0;
  vec2u low;
  vec2u span;
  for (; box.low.x <= box.high.x; ++tiling) {
    low = vec2u(box.low) >> tile_bits(tiling);
    span = (vec2u(box.high) >> tile_bits(tiling)) - low + 1U;
    if (span.x * span.y <= res.binning->most_tiles) break;
  }
  if (!res.lists) {
    res.firsts[rank] = span.x * span.y;
    return;
  }
  const u32 first = first_tile(res.binning->size, tiling);
  const u32 columns = tiles_in(res.binning->size, tiling).x;
  for (u32 i = 0; i < span.x * span.y; ++i) {
    res.tiles[res.firsts[rank] + i] = first + (low.y + i / span.x) * columns + low.x + i % span.x;
    res.entries[res.firsts[rank] + i] = {rank, res.order[rank]};
  }
}

inline constexpr Compute<project_sprite, 64> project_sprites;
inline constexpr Compute<project_piece, 64> project_pieces;
inline constexpr Compute<bin_splat, 64> bin_splats;

}  // namespace weft::render
