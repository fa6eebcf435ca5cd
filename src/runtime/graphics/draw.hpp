// A draw that has been checked.
#pragma once

#include <weft/draw.hpp>

#include "runtime/graphics/texture_state.hpp"

namespace weft::detail {

/// What a back end makes of a draw's two functions, its state and its formats.
struct DrawPipeline {
  virtual ~DrawPipeline() = default;
};

struct Draw {
  std::string name;  ///< The name of its `Render` object.
  DispatchCommand vertex;
  DispatchCommand fragment;
  /// `target_blends` has one for each colour, and a `scissor` lies inside the targets.
  DrawOptions options;
  PassLayout pass;
  /// Each has one level and one layer, and the depth is last. There are none if the pass is the caller's.
  std::vector<RawTexture> targets;

  u32 vertices = 0;  ///< These two count unless there is a `record`.
  u32 instances = 0;
  RawView record;  ///< A `DrawArguments` or an `IndexedDrawArguments` on the device.
  /// The `PerVertex` bindings, by their positions in the vertex function's layout.
  std::vector<u32> vertex_buffers;

  std::vector<RawView> staged_uniforms;  ///< They are kept from the pool for as long as the draw may be encoded.
  std::shared_ptr<DrawPipeline> pipeline;

  bool is_indexed() const { return options.indices.view.has_value(); }
  PixelRect whole_target() const { return {0, 0, pass.size.x, pass.size.y}; }
};

constexpr bool is_strip(PrimitiveTopology topology) {
  return topology == PrimitiveTopology::triangle_strip || topology == PrimitiveTopology::line_strip;
}

constexpr bool has_faces(PrimitiveTopology topology) {
  return topology == PrimitiveTopology::triangles || topology == PrimitiveTopology::triangle_strip;
}

/// Fills in the draw's `pass` and `targets`, and completes its options. Throws if they do not suit each other, or the
/// fragment function.
void set_targets(const DeviceState& device, const RenderTargets& targets, const ir::Module& fragment, Draw& draw);

}  // namespace weft::detail
