// The arithmetic of sampling a map, and of finding a surface in a picture of depths. The kernels load the values.
#pragma once

#include "base/normalize.hpp"
#include "effects/step_data.hpp"

namespace weft::effects {

/// The cells on either side of a point along each axis, and how far it is from the first to the second.
struct MapCells {
  vec3u low;
  vec3u high;
  vec3f weight;
};

/// `fraction` runs from 0 to 1 across the map. One that is not finite counts as 0.
inline MapCells map_cells(vec3f fraction, vec3u size, bool repeats) {
  const vec3f finite = select(vec3f(), fraction, isfinite(fraction));
  const vec3f at = (repeats ? fract(finite) : saturate(finite)) * vec3f(size) + 0.5F;
  const vec3u next(at);
  if (repeats) return {(next + size - 1U) % size, next % size, fract(at)};
  return {min(max(next, vec3u(1)), size) - 1U, min(next, size - 1U), fract(at)};
}

/// Returns the pixel that shows a point, or (-1, -1) if none does.
inline vec2i pixel_showing(ViewState view, vec3f point) {
  const vec4f clip = view.to_clip * vec4f(point, 1);
  if (!(abs(clip.x) < clip.w && abs(clip.y) < clip.w) || view.depth_size.x == 0) return {-1, -1};
  return vec2i(vec2f(0.5F + 0.5F * clip.x / clip.w, 0.5F - 0.5F * clip.y / clip.w) * vec2f(view.depth_size));
}

inline u32 depth_index(ViewState view, vec2i pixel) {
  const vec2u inside(max(min(pixel, vec2i(view.depth_size) - 1), vec2i()));
  return inside.y * view.depth_size.x + inside.x;
}

struct SeenPlane {
  vec3f point;
  vec3f normal;  ///< It is zero if there is no surface to hit.
};

/// Returns the surface at a pixel, unless `from` is more than `thickness` behind it. `around` has the depths to the
/// left, to the right, above and below. Of each pair the nearer in depth gives the slope, as the other may be past an
/// edge.
inline SeenPlane plane_at_pixel(ViewState view, vec2i pixel, f32 depth, vec4f around, vec3f from, f32 thickness) {
  if (pixel.x < 0 || depth <= 0 || depth >= 1) return {};
  const auto point_at = [&](vec2i offset, f32 z) {
    const vec2f at = (vec2f(pixel + offset) + 0.5F) / vec2f(view.depth_size);
    const vec4f point = view.from_clip * vec4f(2 * at.x - 1, 1 - 2 * at.y, z, 1);
    return point.xyz() / point.w;
  };
  const vec2i last = vec2i(view.depth_size) - 1;
  const vec4f steps = abs(around - depth);
  const bool goes_left = pixel.x >= last.x || (pixel.x > 0 && steps.x < steps.y);
  const bool goes_up = pixel.y >= last.y || (pixel.y > 0 && steps.z < steps.w);
  const vec3f point = point_at({}, depth);
  const vec3f across = point_at({goes_left ? -1 : 1, 0}, goes_left ? around.x : around.y) - point;
  const vec3f down = point_at({0, goes_up ? -1 : 1}, goes_up ? around.z : around.w) - point;
  const vec3f normal = normalize_or_zero(cross(normalize_or_zero(down), normalize_or_zero(across)));
  const vec3f outward = goes_left == goes_up ? normal : -normal;
  if (!(dot(from - point, outward) > -thickness)) return {};
  return {point, outward};
}

}  // namespace weft::effects
