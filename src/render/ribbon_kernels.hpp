// Projects the segments of ribbons into splats. Where a ribbon bends, several segments may cover a pixel. Each segment
// notes how many of its neighbours may, and blend_kernels.hpp gives the pixel to the one whose middle is nearest.
#pragma once

#include "render/project_kernels.hpp"

namespace weft::render {

/// Returns the line across a ribbon that is flat or twisted, at a point that it reaches along `arriving` and
/// leaves along `leaving`. At a bend that is the mitre.
inline QuadEnd ribbon_end(PinholeCamera camera, Style style, effects::Sprite point, vec3f arriving, vec3f leaving) {
  constexpr f32 max_widening = 64;
  const vec3f ahead = normalize_or_zero(arriving + leaving);
  const f32 mitre = arriving == vec3f() || leaving == vec3f() ? 1 : 1 / dot(ahead, leaving);
  const vec3f to_eye = camera.is_orthographic ? -camera.forward : camera.eye - point.position;
  const vec3f level = normalize_or_zero(cross(point.facing != vec3f() ? point.facing : to_eye, ahead));
  const vec3f side = cos(point.angle) * level + sin(point.angle) * cross(ahead, level);
  const f32 half = 0.5F * abs(point.size.x);

  // A ribbon that is too thin to draw is made wider and fainter, up to `min_radius` or half of its depth.
  const Projected at = projected(camera, point.position);
  const vec2f along = direction_of(projected_step(camera, at, ahead), {1, 0});
  const f32 pixels = abs(dot(projected_step(camera, at, side), across(along)));
  const f32 least = min(min_radius / max(pixels, at.scale / max_widening), 0.5F * max(at.depth, 0.0F));
  const f32 drawn = max(max(half, least), 1e-20F);
  return {point.position, mitre * drawn * side, half / drawn * style.premultiplied(point.color), point.frame};
}

/// It bounds the work for a pixel, on each side of a segment.
inline constexpr u32 most_rivals = 32;

/// Returns how many segments from `point` on may overlap one that reaches it along `direction`. Two segments at the
/// angle θ do if less than 2 r tan(θ/2) of the ribbon lies between them.
template <class Place>
u32 count_rivals(Storage<u32> links, u32 point, vec3f direction, f32 radius, const Place& place_of) {
  constexpr f32 most_radii = 8;  // It allows for a bend of 150°.
  u32 count = 0;
  f32 between = 0;
  vec3f here = place_of(point);
  for (u32 k = 1; k <= most_rivals && links[point] < links.size() && between < most_radii * radius; ++k) {
    point = links[point];
    const vec3f there = place_of(point);
    const f32 cosine = dot(direction, normalize_or_zero(there - here));
    if (between * between * (1 + cosine) <= 6 * radius * radius * max(1 - cosine, 0.0F)) count = k;
    between += distance(here, there);
    here = there;
  }
  return count;
}

/// A bend of over 120° has no mitre, which would be too long.
inline void project_flat_segment(ProjectLayout res, u32 before, u32 first, u32 last, u32 beyond, f32 depth_bias) {
  const auto direction = [&](u32 from, u32 to) {
    return normalize_or_zero(res.sprites[to].position - res.sprites[from].position);
  };
  const vec3f own = direction(first, last);
  const auto if_mitred = [&](vec3f other) { return dot(own, other) > -0.5F ? other : vec3f(); };
  res.put_quad(first, ribbon_end(*res.camera, *res.style, res.sprites[first], if_mitred(direction(before, first)), own),
               ribbon_end(*res.camera, *res.style, res.sprites[last], own, if_mitred(direction(last, beyond))),
               depth_bias);
}

inline void project_segment(ProjectLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.sprites.size()) return;
  const auto linked = [&](Storage<u32> links, u32 point) { return links[point] < links.size() ? links[point] : point; };
  const u32 before = linked(res.previous, i);
  const u32 after = linked(res.next, i);
  const u32 beyond = linked(res.next, after);
  const PinholeCamera& camera = *res.camera;
  const effects::Sprite first = res.sprites[i];
  const effects::Sprite last = res.sprites[after];
  const Projected a = projected(camera, clip_to_near_plane(camera, first.position, last.position));
  const Projected b = projected(camera, clip_to_near_plane(camera, last.position, first.position));
  const vec2f halves = 0.5F * abs(vec2f(first.size.x, last.size.x));
  const vec2f wanted = vec2f(a.scale, b.scale) * halves;
  const vec2f radius = max(wanted, min_radius);
  const bool is_flat = first.facing != vec3f() || last.facing != vec3f() || first.angle != 0 || last.angle != 0;
  if (is_flat) {
    const vec3f own = last.position - first.position;
    const vec3f normal =
        normalize_or_zero(cross(own, ribbon_end(camera, *res.style, first, {}, normalize_or_zero(own)).side));
    project_flat_segment(res, before, i, after, beyond, depth_bias_of(camera, a.depth > b.depth ? a : b, normal));
  } else {
    const f32 shows = direction_of(b.pixel - a.pixel, {}) != vec2f() && min(a.depth, b.depth) > 0 ? 1 : 0;
    const f32 reach = max(radius.x, radius.y);
    res.put(
        i,
        {.a = a.pixel,
         .b = b.pixel,
         .radius = shows * radius,
         .depth = {a.depth, b.depth},
         .frame = {first.frame, last.frame},
         .thickness = 2 * max(wanted.x, 2.0F) / a.scale,
         .color = shows * wanted.x / radius.x * near_fade(camera, a.depth) * res.style->premultiplied(first.color),
         .last_color = shows * wanted.y / radius.y * near_fade(camera, b.depth) * res.style->premultiplied(last.color)},
        min(a.pixel, b.pixel) - reach, max(a.pixel, b.pixel) + reach);
  }

  // A flat ribbon overlaps itself in space, and one that faces the camera in the picture.
  const auto place_of = [&](u32 point) {
    const vec3f position = res.sprites[point].position;
    return is_flat ? position : vec3f(projected(camera, position).pixel, 0);
  };
  const vec3f direction = normalize_or_zero(place_of(after) - place_of(i));
  const vec2f radii = is_flat ? radius / vec2f(a.scale, b.scale) : radius;
  res.splats[i].neighbors = vec2i(vec2u(before, beyond == after ? i : after) - i);
  res.splats[i].rivals = {count_rivals(res.previous, i, -direction, radii.x, place_of),
                          count_rivals(res.next, after, direction, radii.y, place_of)};
}

inline constexpr Compute<project_segment, 64> project_segments;

}  // namespace weft::render
