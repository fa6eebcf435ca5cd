#include "runtime/cpu/raster/primitive_setup.hpp"

#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <cmath>

namespace weft::detail {
namespace {

/// Sideways, a primitive is clipped only this many half-viewports from the middle. Edge functions then fit 64 bits.
constexpr f64 guard_band = 32;

constexpr int clip_planes = 7;

struct ClipVertex {
  std::array<f64, 4> position;
  std::array<f64, 3> weights;
};

/// Each plane adds at most one corner, or two where rounding has left the polygon a little concave.
using Polygon = boost::container::static_vector<ClipVertex, 3 + 2 * clip_planes>;

/// It is negative outside the plane.
f64 plane_distance(const ClipVertex& vertex, int plane) {
  const auto [x, y, z, w] = vertex.position;
  const f64 reach = guard_band * w;
  return std::array{z, w - z, reach - x, reach + x, reach - y, reach + y, w - 1e-30}[static_cast<std::size_t>(plane)];
}

/// It always goes from the inside out, so two triangles cut their shared edge at the same point.
ClipVertex crossing(const ClipVertex& inside, const ClipVertex& outside, int plane) {
  const f64 share = plane_distance(inside, plane) / (plane_distance(inside, plane) - plane_distance(outside, plane));
  ClipVertex point{};
  for (std::size_t i = 0; i < 4; ++i) point.position[i] = std::lerp(inside.position[i], outside.position[i], share);
  for (std::size_t i = 0; i < 3; ++i) point.weights[i] = std::lerp(inside.weights[i], outside.weights[i], share);
  return point;
}

/// This is Sutherland and Hodgman's method. A line is not closed.
Polygon clipped(Polygon polygon) {
  const bool is_closed = polygon.size() == 3;
  for (int plane = 0; plane < clip_planes; ++plane) {
    const auto is_inside = [plane](const ClipVertex& vertex) { return plane_distance(vertex, plane) >= 0; };
    if (std::ranges::all_of(polygon, is_inside)) continue;
    Polygon kept;
    for (std::size_t i = 0; i < polygon.size() && kept.size() + 2 <= Polygon::capacity(); ++i) {
      const ClipVertex& from = polygon[i];
      const ClipVertex& to = polygon[(i + 1) % polygon.size()];
      if (is_inside(from)) kept.push_back(from);
      if (is_inside(from) == is_inside(to) || (!is_closed && i + 1 == polygon.size())) continue;
      kept.push_back(is_inside(from) ? crossing(from, to, plane) : crossing(to, from, plane));
    }
    polygon = kept;
  }
  return polygon;
}

ScreenVertex on_screen(const ClipVertex& vertex, const PixelRect& viewport) {
  const auto [x, y, z, w] = vertex.position;
  const auto snapped = [](f64 across, u32 start, u32 size) {
    return std::llrint((start + 0.5 * size * (1 + std::clamp(across, -guard_band, guard_band))) * subpixels);
  };
  return {snapped(x / w, viewport.x, viewport.width), snapped(-y / w, viewport.y, viewport.height), z / w, 1 / w,
          vertex.weights};
}

f64 bias_of(const Draw& draw, const std::array<ScreenVertex, 3>& corners, i64 area) {
  const DepthTest& test = draw.options.depth;
  if (!draw.pass.depth || (test.bias == 0 && test.slope_bias == 0)) return 0;
  const auto& [a, b, c] = corners;
  const auto slope = [&](i64 ScreenVertex::* axis) {
    const f64 change = (b.depth - a.depth) * static_cast<f64>(c.*axis - a.*axis) -
                       (c.depth - a.depth) * static_cast<f64>(b.*axis - a.*axis);
    return std::abs(change) * subpixels / static_cast<f64>(area);
  };
  const f64 deepest = std::max({a.depth, b.depth, c.depth, 1e-38});
  const int exponent = draw.pass.depth == TextureFormat::depth32
                           ? std::ilogb(deepest) - 23
                           : -static_cast<int>(field_of(*draw.pass.depth, 0).width);
  return std::ldexp(test.bias, exponent) + test.slope_bias * std::max(slope(&ScreenVertex::x), slope(&ScreenVertex::y));
}

void add_triangle(const Draw& draw, std::array<ScreenVertex, 3> corners, std::array<u32, 3> vertices,
                  std::vector<ScreenTriangle>& triangles) {
  const i64 area = edge_function(corners[0], corners[1], corners[2].x, corners[2].y);
  if (area == 0) return;
  const DrawOptions& options = draw.options;
  const bool is_front = !has_faces(options.topology) || (area > 0) == (options.front == Winding::clockwise);
  if (has_faces(options.topology) && options.cull == (is_front ? Cull::front : Cull::back)) return;
  if (area < 0) std::swap(corners[1], corners[2]);
  const auto [top, bottom] = std::minmax({corners[0].y, corners[1].y, corners[2].y});
  triangles.push_back(
      {corners, vertices, is_front, bias_of(draw, corners, std::abs(area)), top / subpixels, bottom / subpixels});
}

ScreenVertex moved(ScreenVertex vertex, i64 x, i64 y) {
  vertex.x += x;
  vertex.y += y;
  return vertex;
}

/// Returns the corners of the square of a point, or of the rectangle of a line.
std::array<ScreenVertex, 4> widened(std::span<const ScreenVertex> ends) {
  constexpr i64 half = subpixels / 2;
  const ScreenVertex& a = ends.front();
  const ScreenVertex& b = ends.back();
  if (ends.size() == 1)
    return {moved(a, -half, -half), moved(a, half, -half), moved(a, half, half), moved(a, -half, half)};
  const f64 length = std::max(std::hypot(b.x - a.x, b.y - a.y), 1.0);
  const i64 x = std::llrint(static_cast<f64>((a.y - b.y) * half) / length);
  const i64 y = std::llrint(static_cast<f64>((b.x - a.x) * half) / length);
  return {moved(a, x, y), moved(b, x, y), moved(b, -x, -y), moved(a, -x, -y)};
}

}  // namespace

void set_up_primitive(const Draw& draw, std::span<const vec4f> positions, std::array<u32, 3> vertices,
                      std::vector<ScreenTriangle>& triangles) {
  Polygon polygon;
  for (const vec4f& position : positions) {
    if (!std::isfinite(f64{position.x} + position.y + position.z + position.w)) return;
    polygon.push_back({{position.x, position.y, position.z, position.w}, {}});
    polygon.back().weights[polygon.size() - 1] = 1;
  }
  const PixelRect viewport = draw.options.viewport.value_or(draw.whole_target());
  boost::container::static_vector<ScreenVertex, Polygon::static_capacity> corners;
  for (const ClipVertex& vertex : clipped(polygon)) corners.push_back(on_screen(vertex, viewport));
  if (positions.size() < 3 && corners.size() == positions.size()) {
    const std::array<ScreenVertex, 4> rectangle = widened({corners.data(), corners.size()});
    corners.assign(rectangle.begin(), rectangle.end());
  }
  for (std::size_t i = 2; i < corners.size(); ++i)
    add_triangle(draw, {corners[0], corners[i - 1], corners[i]}, vertices, triangles);
}

}  // namespace weft::detail
