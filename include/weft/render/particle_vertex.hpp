// The vertex function of `ParticlePainter`. A kernel header includes this file to pair it with a fragment function.
#pragma once

#include <weft/detail/render/sprite_axes.hpp>
#include <weft/rigid/pose.hpp>

namespace weft::render {

struct ParticleCamera {
  mat4x4f to_clip;
  vec3f position;
  vec3f right;
  vec3f down;
  vec3f forward;
  bool32 is_orthographic;
  f32 pixel_size = 0;  ///< A pixel's size in metres where w is 1, or 0 if the particles' sizes are in metres.
};

/// `ParticlePainter` binds these.
struct ParticleLayout {
  Uniform<ParticleCamera> camera;
  Storage<effects::Sprite> sprites;
  Storage<u32> order;
  Storage<u32> next;  ///< These two are empty but for a ribbon.
  Storage<u32> previous;
  Storage<vec3f> corners;  ///< It is empty but for a mesh.
};

struct ParticleVaryings {
  vec4f position;
  vec4f color;  ///< The look's. It is not premultiplied.
  vec3f point;  ///< In the world.
  /// These two are 0 in the middle of a sprite or a ribbon, and all over a mesh. `local` has the length 1 at the edge,
  /// and leads to the right and down in a texture. `outward` is the same offset as a direction in the world.
  vec2f local;
  vec3f outward;
  vec3f normal;  ///< It is on the camera's side.
  f32 frame = 0;
  u32 index = 0;  ///< The particle's, in `System::particles`.
};

namespace detail {

inline effects::Sprite sprite_in_meters(ParticleLayout res, u32 index) {
  effects::Sprite sprite = res.sprites[index];
  if (res.camera->pixel_size > 0)
    sprite.size *= res.camera->pixel_size * (res.camera->to_clip * vec4f(sprite.position, 1)).w;
  return sprite;
}

inline vec3f toward_camera(ParticleLayout res, vec3f point) {
  return res.camera->is_orthographic ? -res.camera->forward : res.camera->position - point;
}

inline ParticleVaryings sprite_corner(ParticleLayout res, u32 index, vec2f local) {
  const effects::Sprite sprite = sprite_in_meters(res, index);
  Axes plane{res.camera->right, res.camera->down};
  if (sprite.facing != vec3f()) {
    plane.right = level_side(normalize(sprite.facing));
    plane.down = -cross(normalize(sprite.facing), plane.right);
  }
  const Axes axes = sprite_axes(plane, 0.5F * abs(sprite.size), sprite.angle, sprite.streak);
  return {.color = sprite.color,
          .point = sprite.position - 0.5F * sprite.streak + local.x * axes.right + local.y * axes.down,
          .local = local,
          .outward = local.x * rigid::normalize_or(axes.right, {}) + local.y * rigid::normalize_or(axes.down, {}),
          .normal = cross(plane.down, plane.right),
          .frame = sprite.frame};
}

/// A point of a ribbon, with the unit vectors along it and across it.
struct RibbonPoint {
  vec3f position;
  vec3f ahead;
  vec3f side;
  f32 radius = 0;
  f32 bend = 0;  ///< The tangent of half the angle by which it turns there, which is positive toward `side`.

  /// Returns where the edges of its two segments meet, on the side with that sign.
  vec3f mitre(f32 sign) const {
    return position + sign * radius * min(sqrt(1 + bend * bend), sign * bend > 0 ? 4.0F : 2.0F) * side;
  }
};

inline RibbonPoint ribbon_point(ParticleLayout res, u32 index) {
  const effects::Sprite sprite = sprite_in_meters(res, index);
  const auto toward = [&](u32 other) {
    return other < res.sprites.size() ? rigid::normalize_or(res.sprites[other].position - sprite.position, {})
                                      : vec3f();
  };
  const vec3f arriving = -toward(res.previous[index]);
  const vec3f leaving = toward(res.next[index]);
  const vec3f ahead = rigid::normalize_or(arriving + leaving, leaving);
  const vec3f facing = sprite.facing != vec3f() ? sprite.facing : toward_camera(res, sprite.position);
  const vec3f level = rigid::normalize_or(cross(facing, ahead), {});
  const vec3f side = cos(sprite.angle) * level + sin(sprite.angle) * cross(ahead, level);
  return {sprite.position, ahead, side, 0.5F * abs(sprite.size.x),
          dot(leaving, side) / max(dot(leaving, ahead), 1e-3F)};
}

/// Segments meet in mitres. The inside of a bend takes up more of the edge than its own two segments may have, and
/// then the neighbours' corners go to its mitre too. So no triangles overlap.
inline ParticleVaryings ribbon_corner(ParticleLayout res, u32 index, vec2f local) {
  constexpr u32 most_neighbors = 16;
  const u32 own = local.y > 0 && res.next[index] < res.sprites.size() ? res.next[index] : index;
  const RibbonPoint here = ribbon_point(res, own);
  vec3f corner = here.mitre(local.x);
  f32 deepest = max(local.x * here.bend, 0.0F) * here.radius;
  for (u32 way = 0; way < 2; ++way) {
    u32 point = own;
    f32 between = 0;
    for (u32 k = 0; k < most_neighbors && between < 4 * here.radius; ++k) {
      const u32 further = way == 0 ? res.previous[point] : res.next[point];
      if (further >= res.sprites.size()) break;
      between += distance(res.sprites[point].position, res.sprites[further].position);
      point = further;
      const RibbonPoint there = ribbon_point(res, point);
      const f32 depth = min(local.x * there.bend, 4.0F) * there.radius - between;
      if (depth > deepest) corner = there.mitre(local.x);
      deepest = max(deepest, depth);
    }
  }
  return {.color = res.sprites[own].color,
          .point = corner,
          .local = {local.x, 0},
          .outward = local.x * here.side,
          .normal = cross(here.ahead, here.side),
          .frame = res.sprites[own].frame};
}

inline ParticleVaryings mesh_corner(ParticleLayout res, u32 index, u32 vertex) {
  const effects::Sprite sprite = sprite_in_meters(res, index);
  const mat3x3f axes = mesh_axes(sprite);
  const u32 first = vertex - vertex % 3;
  const auto edge = [&](u32 k) {
    return rigid::normalize_or(axes * (res.corners[first + k] - res.corners[first]), {});
  };
  return {.color = sprite.color,
          .point = sprite.position + axes * res.corners[vertex],
          .normal = rigid::normalize_or(cross(edge(1), edge(2)), {}),
          .frame = sprite.frame};
}

}  // namespace detail

inline ParticleVaryings place_particle(ParticleLayout res, VertexInvocation ctx) {
  // The two triangles of a square have the corners 0, 1, 2 and 2, 1, 3.
  const u32 corner = 0x312210U >> 4 * (ctx.vertex_index % 6) & 3;
  const vec2f local = 2 * vec2f(vec2u(corner & 1, corner >> 1)) - 1;
  const u32 index = res.order[ctx.instance_index];
  ParticleVaryings out = !res.corners.empty() ? detail::mesh_corner(res, index, ctx.vertex_index)
                         : !res.next.empty()  ? detail::ribbon_corner(res, index, local)
                                              : detail::sprite_corner(res, index, local);
  out.position = res.camera->to_clip * vec4f(out.point, 1);
  if (dot(out.normal, detail::toward_camera(res, out.point)) < 0) out.normal = -out.normal;
  out.index = index;
  return out;
}

}  // namespace weft::render
