// The method is Pineda's, "A parallel algorithm for polygon rasterization" (1988). Edge function i belongs to the edge
// opposite corner i. Its share of their sum is that corner's weight on the screen.
#include "runtime/cpu/raster/triangle_scanner.hpp"

#include <algorithm>
#include <cmath>

namespace weft::detail {
namespace {

/// This is WebGPU's pattern of four samples, in eighths of a pixel.
constexpr std::array<std::array<i64, 2>, 4> sample_pattern{{{3, 1}, {7, 3}, {1, 5}, {5, 7}}};

/// It also turns -0 and a NaN into 0.
f32 within_depth_range(f32 depth) { return depth > 0 ? std::min(depth, 1.0F) : 0.0F; }

}  // namespace

TriangleScanner::TriangleScanner(const Draw& draw, const OutputMerger& merger, StageRunner& fragment,
                                 std::span<const vec4u> shaded)
    : draw_(draw),
      merger_(merger),
      fragment_(fragment),
      shaded_(shaded),
      kernel_(*draw.fragment.pipeline->kernel),
      gives_depth_(kernel_.module.outputs.size() > draw.pass.colors.size()),
      high_(draw.pass.size) {
  for (const std::optional<PixelRect>& area : {draw.options.viewport, draw.options.scissor}) {
    if (!area) continue;
    low_ = max(low_, vec2i(area->x, area->y));
    high_ = min(high_, vec2i(area->x + area->width, area->y + area->height));
  }
}

/// Returns a range of columns that holds all of the triangle in that row and the next.
std::pair<i64, i64> TriangleScanner::columns_at(i64 row) const {
  const auto& corners = triangle_->corners;
  const auto [least, most] = std::minmax({corners[0].x, corners[1].x, corners[2].x});
  auto left = static_cast<f64>(least);
  auto right = static_cast<f64>(most);
  for (std::size_t i = 0; i < 3; ++i) {
    const ScreenVertex& a = corners[i];
    const ScreenVertex& b = corners[(i + 1) % 3];
    if (a.y == b.y) continue;
    const auto x_at = [&](i64 y) {
      return static_cast<f64>(a.x) +
             static_cast<f64>((b.x - a.x) * (y * subpixels - a.y)) / static_cast<f64>(b.y - a.y);
    };
    if (b.y < a.y) left = std::max(left, std::min(x_at(row), x_at(row + 2)));
    if (b.y > a.y) right = std::min(right, std::max(x_at(row), x_at(row + 2)));
  }
  return {std::max<i64>(low_.x, static_cast<i64>((left - 1) / subpixels)),
          std::min<i64>(high_.x, static_cast<i64>((right + 1) / subpixels) + 1)};
}

std::array<i64, 3> TriangleScanner::edges_at(i64 x, i64 y) const {
  const auto& [a, b, c] = triangle_->corners;
  return {edge_function(b, c, x, y), edge_function(c, a, x, y), edge_function(a, b, x, y)};
}

f32 TriangleScanner::depth_at(const std::array<i64, 3>& edges) const {
  const auto& [a, b, c] = triangle_->corners;
  const f64 change =
      static_cast<f64>(edges[1]) * (b.depth - a.depth) + static_cast<f64>(edges[2]) * (c.depth - a.depth);
  return static_cast<f32>(a.depth + change * inverse_area_ + triangle_->depth_bias);
}

std::size_t TriangleScanner::first_sample(const Pixel& pixel) const {
  return static_cast<std::size_t>(pixel.y * draw_.pass.size.x + pixel.x) * draw_.pass.samples;
}

TriangleScanner::Pixel TriangleScanner::cover(i64 x, i64 y) const {
  Pixel pixel{x, y, 0, {}};
  if (x < low_.x || x >= high_.x || y < low_.y || y >= high_.y) return pixel;
  for (u32 sample = 0; sample < draw_.pass.samples; ++sample) {
    const auto [right, down] = draw_.pass.samples == 1 ? std::array<i64, 2>{4, 4} : sample_pattern[sample];
    const std::array<i64, 3> edges = edges_at((8 * x + right) * (subpixels / 8), (8 * y + down) * (subpixels / 8));
    if (edges[0] < least_inside_[0] || edges[1] < least_inside_[1] || edges[2] < least_inside_[2]) continue;
    pixel.depths[sample] = within_depth_range(depth_at(edges));
    if (gives_depth_ || !merger_.is_hidden(first_sample(pixel) + sample, pixel.depths[sample]))
      pixel.covered |= 1U << sample;
  }
  return pixel;
}

/// A value divided by w is linear on the screen, and so is 1 / w. Their quotient corrects for perspective.
void TriangleScanner::interpolate(const Pixel& pixel, ir::StageInvocation& invocation) const {
  const std::array<i64, 3> edges = edges_at(pixel.x * subpixels + subpixels / 2, pixel.y * subpixels + subpixels / 2);
  f64 inverse_w = 0;
  std::array<f64, 3> weights{};
  for (std::size_t i = 0; i < 3; ++i) {
    const ScreenVertex& corner = triangle_->corners[i];
    const f64 share = static_cast<f64>(edges[i]) * inverse_area_ * corner.inverse_w;
    inverse_w += share;
    for (std::size_t vertex = 0; vertex < 3; ++vertex) weights[vertex] += share * corner.weights[vertex];
  }
  invocation.is_front_facing = triangle_->is_front_facing;
  invocation.is_helper = pixel.covered == 0;
  invocation.inputs[0] = std::bit_cast<vec4u>(vec4f(vec2f(pixel.x, pixel.y) + 0.5F, depth_at(edges), inverse_w));
  const std::vector<ir::Port>& ports = kernel_.module.inputs;
  for (std::size_t port = 1; port < ports.size(); ++port) {
    const auto at = [&](std::size_t vertex) {
      return std::bit_cast<vec4f>(shaded_[triangle_->vertices[vertex] * ports.size() + port]);
    };
    // A value that all vertices share stays exact in this form.
    invocation.inputs[port] =
        ports[port].kind == ir::Port::Kind::flat
            ? shaded_[triangle_->vertices[0] * ports.size() + port]
            : std::bit_cast<vec4u>(at(0) + static_cast<f32>(weights[1] / inverse_w) * (at(1) - at(0)) +
                                   static_cast<f32>(weights[2] / inverse_w) * (at(2) - at(0)));
  }
}

void TriangleScanner::draw_quad(i64 x, i64 y) {
  const std::array pixels{cover(x, y), cover(x + 1, y), cover(x, y + 1), cover(x + 1, y + 1)};
  if (std::ranges::all_of(pixels, [](const Pixel& pixel) { return pixel.covered == 0; })) return;
  for (std::size_t i = 0; i < 4; ++i) {
    if (kernel_.takes_derivatives || pixels[i].covered != 0) interpolate(pixels[i], quad_[i]);
    if (!kernel_.takes_derivatives && pixels[i].covered != 0) fragment_.run(std::span(quad_).subspan(i, 1));
  }
  if (kernel_.takes_derivatives) fragment_.run(quad_);
  for (std::size_t i = 0; i < 4; ++i) {
    for (u32 sample = 0; sample < draw_.pass.samples && !quad_[i].is_helper; ++sample) {
      if ((pixels[i].covered >> sample & 1) == 0) continue;
      const ir::PortValues& outputs = quad_[i].outputs;
      const f32 depth = gives_depth_ ? within_depth_range(std::bit_cast<f32>(outputs[draw_.pass.colors.size()].x))
                                     : pixels[i].depths[sample];
      merger_.merge(first_sample(pixels[i]) + sample, depth, triangle_->is_front_facing, outputs);
    }
  }
}

void TriangleScanner::draw(const ScreenTriangle& triangle, i64 top, i64 end) {
  triangle_ = &triangle;
  const auto& corners = triangle.corners;
  inverse_area_ = 1 / static_cast<f64>(edge_function(corners[0], corners[1], corners[2].x, corners[2].y));
  for (std::size_t i = 0; i < 3; ++i) {
    const ScreenVertex& a = corners[(i + 1) % 3];
    const ScreenVertex& b = corners[(i + 2) % 3];
    least_inside_[i] = b.y < a.y || (b.y == a.y && b.x > a.x) ? 0 : 1;
  }
  const i64 last = std::min<i64>({end - 1, triangle.bottom, high_.y - 1});
  for (i64 y = std::max<i64>({top, triangle.top, low_.y}) & ~i64{1}; y <= last; y += 2) {
    const auto [left, right] = columns_at(y);
    for (i64 x = left & ~i64{1}; x < right; x += 2) draw_quad(x, y);
  }
}

}  // namespace weft::detail
