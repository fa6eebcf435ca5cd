// Finds the samples that a triangle covers, and shades their pixels in quads of two by two.
#pragma once

#include "runtime/cpu/raster/output_merger.hpp"
#include "runtime/cpu/raster/primitive_setup.hpp"
#include "runtime/cpu/raster/stage_runner.hpp"

namespace weft::detail {

/// Each thread has its own.
class TriangleScanner {
 public:
  /// `shaded` has the ports of each vertex in turn.
  TriangleScanner(const Draw& draw, const OutputMerger& merger, StageRunner& fragment, std::span<const vec4u> shaded);

  /// Draws the part of the triangle in the rows from `top`, which is even, up to `end`.
  void draw(const ScreenTriangle& triangle, i64 top, i64 end);

 private:
  struct Pixel {
    i64 x;
    i64 y;
    u32 covered;  ///< It has a bit for each sample.
    std::array<f32, 4> depths;
  };

  std::pair<i64, i64> columns_at(i64 row) const;
  std::array<i64, 3> edges_at(i64 x, i64 y) const;
  f32 depth_at(const std::array<i64, 3>& edges) const;
  std::size_t first_sample(const Pixel& pixel) const;
  Pixel cover(i64 x, i64 y) const;
  void interpolate(const Pixel& pixel, ir::StageInvocation& invocation) const;
  void draw_quad(i64 x, i64 y);

  const Draw& draw_;
  const OutputMerger& merger_;
  StageRunner& fragment_;
  std::span<const vec4u> shaded_;
  const LoadedKernel& kernel_;
  bool gives_depth_;
  vec2i low_;  ///< The pixels from here up to `high_` lie in both the viewport and the scissor.
  vec2i high_;

  const ScreenTriangle* triangle_ = nullptr;
  std::array<i64, 3> least_inside_{};  ///< An edge's own points count only if it is a top or a left edge.
  f64 inverse_area_ = 0;
  std::array<ir::StageInvocation, 4> quad_;
};

}  // namespace weft::detail
