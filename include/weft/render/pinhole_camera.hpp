// A camera in the form that rays are made from, for the host and for kernels.
#pragma once

#include <weft/kernel.hpp>

namespace weft::render {

/// `pinhole_camera` makes one from a `Camera`. Its axes have length 1, and a depth is a distance along `forward`.
struct PinholeCamera {
  vec3f eye;
  vec3f right;
  vec3f down;
  vec3f forward;
  vec2u size;                ///< The picture's width and height, in pixels.
  f32 focal_length = 1;      ///< It is measured in pixels.
  f32 target_depth = 1;      ///< The distance to `Camera::target`.
  bool32 is_orthographic{};  ///< All depths then have the scale of the target's.

  /// Returns the depth by which perspective divides.
  f32 divisor(f32 depth) const { return is_orthographic ? target_depth : depth; }

  /// Returns the point that a pixel shows at a depth. Its ray starts at the depth 0.
  vec3f point_at(vec2f pixel, f32 depth) const {
    const vec2f offset = divisor(depth) * (pixel - 0.5F * vec2f(size)) / focal_length;
    return eye + depth * forward + offset.x * right + offset.y * down;
  }

  /// Returns the direction through a point of the picture, scaled to gain a depth of 1. The top left corner is (0, 0).
  vec3f ray_through(vec2f pixel) const {
    if (is_orthographic) return forward;
    const vec2f offset = (pixel - 0.5F * vec2f(size)) / focal_length;
    return forward + offset.x * right + offset.y * down;
  }

  bool contains(vec2u pixel) const { return all(less_than(pixel, size)); }

  /// Returns a pixel's index in `Picture::pixels`.
  u32 index_of(vec2u pixel) const { return pixel.y * size.x + pixel.x; }
};

}  // namespace weft::render
