// Clips primitives and puts them on the screen, by "Primitive Clipping" and "Rasterization" of the WebGPU
// specification.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "runtime/graphics/draw.hpp"

namespace weft::detail {

/// Corners are snapped to so many steps of a pixel, as on the GPUs of today.
inline constexpr i64 subpixels = 256;

struct ScreenVertex {
  i64 x;  ///< Both are in subpixels, with y downward.
  i64 y;
  f64 depth;
  f64 inverse_w;
  std::array<f64, 3> weights;  ///< They give this point from the vertices of its primitive.
};

/// A part of a primitive. A line and a point are rectangles, of two of these.
struct ScreenTriangle {
  std::array<ScreenVertex, 3> corners;  ///< They go round clockwise, and enclose some area.
  std::array<u32, 3> vertices;          ///< The primitive's shaded vertices. The first gives its flat values.
  bool is_front_facing;
  f64 depth_bias;
  i64 top;  ///< These are the first and the last row of pixels that it may touch.
  i64 bottom;
};

/// Twice the area of the triangle from `a` and `b` to a point. It is positive if they go round clockwise.
inline i64 edge_function(const ScreenVertex& a, const ScreenVertex& b, i64 x, i64 y) {
  return (b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x);
}

/// Appends what is left of a primitive after clipping and culling. It has 1, 2 or 3 `positions`, in clip space.
void set_up_primitive(const Draw& draw, std::span<const vec4f> positions, std::array<u32, 3> vertices,
                      std::vector<ScreenTriangle>& triangles);

}  // namespace weft::detail
