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
  Storage<u32> next;       ///< It is empty but for a ribbon.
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

/// A segment ends on the line on which the next one starts, unless the bend is over 60°.
inline ParticleVaryings ribbon_corner(ParticleLayout res, u32 index, vec2f local) {
  const auto after = [&](u32 point) { return res.next[point] < res.sprites.size() ? res.next[point] : point; };
  const vec3f joint = res.sprites[after(index)].position;
  const vec3f own = rigid::normalize_or(joint - res.sprites[index].position, {});
  const vec3f onward = rigid::normalize_or(res.sprites[after(after(index))].position - joint, {});
  const vec3f ahead = local.y > 0 && dot(own, onward) > 0.5F ? onward : own;
  const effects::Sprite sprite = sprite_in_meters(res, local.y > 0 ? after(index) : index);
  const vec3f facing = sprite.facing != vec3f() ? sprite.facing : toward_camera(res, sprite.position);
  const vec3f level = rigid::normalize_or(cross(facing, ahead), {});
  const vec3f side = cos(sprite.angle) * level + sin(sprite.angle) * cross(ahead, level);
  return {.color = sprite.color,
          .point = sprite.position + 0.5F * local.x * abs(sprite.size.x) * side,
          .local = {local.x, 0},
          .outward = local.x * side,
          .normal = cross(ahead, side),
          .frame = sprite.frame};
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
