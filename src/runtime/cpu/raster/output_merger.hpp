// The tests of stencil and depth, and blending, by "Output Merging" of the WebGPU specification.
#pragma once

#include "ir/stage.hpp"
#include "runtime/graphics/draw.hpp"

namespace weft::detail {

/// A sample is numbered by its row, then its column, and then its place in the pixel.
class OutputMerger {
 public:
  explicit OutputMerger(const Draw& draw);

  /// Whether a sample at that depth is sure to change nothing, so that it need not be shaded.
  bool is_hidden(std::size_t sample, f32 depth) const;

  /// `colors` are the outputs of the fragment function.
  void merge(std::size_t sample, f32 depth, bool is_front_facing, const ir::PortValues& colors) const;

 private:
  bool passes_depth(f32 depth, u32 stored) const;
  bool test_and_update(std::size_t sample, f32 depth, bool is_front_facing) const;
  void write_color(std::size_t target, std::size_t sample, vec4u channels) const;

  const Draw& draw_;
  std::vector<std::byte*> targets_;
  bool tests_stencil_;
};

/// Sets each texel of `to` to the mean of the samples of `from`.
void resolve_samples(const RawTexture& from, const RawTexture& to);

}  // namespace weft::detail
