// What `Commands::draw` takes beside its functions and their bindings. docs/drawing.md is the manual.
#pragma once

#include <optional>
#include <weft/texture.hpp>

namespace weft {

/// In a strip with indices, the largest index of the type starts a new strip. Lines and points are one pixel wide.
enum class PrimitiveTopology : u32 { triangles, triangle_strip, lines, line_strip, points };

/// Which side of a triangle is not drawn.
enum class Cull : u32 { none, back, front };

/// The way that a triangle's corners go round when its front is seen.
enum class Winding : u32 { anticlockwise, clockwise };

/// It applies if a draw has a depth target.
struct DepthTest {
  CompareOp compare = CompareOp::less;
  bool writes = true;
  /// These two move a triangle's depth: by so many of the format's smallest steps, and by so many times the depth's
  /// change over one pixel. They keep a surface out of its own shadow.
  i32 bias = 0;
  f32 slope_bias = 0;

  friend bool operator==(const DepthTest&, const DepthTest&) = default;
};

enum class StencilOp : u32 { keep, zero, replace, invert, increment, decrement, increment_wrap, decrement_wrap };

struct StencilFace {
  CompareOp compare = CompareOp::always;  ///< The reference stands on the left.
  StencilOp pass = StencilOp::keep;
  StencilOp fail = StencilOp::keep;
  StencilOp depth_fail = StencilOp::keep;  ///< For a fragment that passes this test and fails that of depth.

  friend bool operator==(const StencilFace&, const StencilFace&) = default;
};

/// It needs a target of the format `Depth24Stencil8`.
struct StencilTest {
  StencilFace front;
  StencilFace back = front;
  u8 reference = 0;
  u8 read_mask = 0xff;
  u8 write_mask = 0xff;

  friend bool operator==(const StencilTest&, const StencilTest&) = default;
};

/// The source is what the fragment function gives, and the target is what is there already.
enum class BlendFactor : u32 {
  zero,
  one,
  source,
  one_minus_source,
  source_alpha,
  one_minus_source_alpha,
  target,
  one_minus_target,
  target_alpha,
  one_minus_target_alpha,
};

/// `min` and `max` ignore the factors.
enum class BlendOp : u32 { add, subtract, reverse_subtract, min, max };

struct BlendEquation {
  BlendFactor source = BlendFactor::one;
  BlendFactor target = BlendFactor::zero;
  BlendOp op = BlendOp::add;

  friend bool operator==(const BlendEquation&, const BlendEquation&) = default;
};

struct Blending {
  BlendEquation color;
  BlendEquation alpha = color;
  u32 write_mask = 0xf;  ///< It has a bit for each channel that is written, with red in the lowest.

  friend bool operator==(const Blending&, const Blending&) = default;
};

namespace blending {

inline constexpr Blending replace{};
inline constexpr Blending premultiplied{{BlendFactor::one, BlendFactor::one_minus_source_alpha}};
inline constexpr Blending alpha{{BlendFactor::source_alpha, BlendFactor::one_minus_source_alpha}, premultiplied.alpha};
/// These two leave the target's alpha as it is.
inline constexpr Blending additive{{BlendFactor::one, BlendFactor::one}, {BlendFactor::zero, BlendFactor::one}};
inline constexpr Blending multiply{{BlendFactor::target, BlendFactor::zero}, additive.alpha};

}  // namespace blending

/// In pixels, from the top left corner.
struct PixelRect {
  u32 x = 0;
  u32 y = 0;
  u32 width = 0;
  u32 height = 0;

  friend bool operator==(const PixelRect&, const PixelRect&) = default;
};

/// A number on the host, or one element on the device.
struct DrawCount {
  DrawCount() = default;
  DrawCount(std::integral auto count) : on_host(detail::checked_size(count, "a draw's count")) {}
  DrawCount(const View<u32>& count) : on_device(count) {}

  std::optional<std::size_t> on_host;
  std::optional<View<u32>> on_device;
};

/// A buffer or a view of `u16` or `u32`. Its count may be on the device.
struct DrawIndices {
  DrawIndices() = default;
  DrawIndices(const View<u16>& indices) : view(detail::raw(indices)) {}
  DrawIndices(const View<u32>& indices) : view(detail::raw(indices)) {}

  std::optional<detail::RawView> view;
};

struct DrawOptions {
  PrimitiveTopology topology = PrimitiveTopology::triangles;
  DrawCount vertices{};   ///< By default it is the number of indices, or else the length of the `PerVertex` bindings.
  DrawCount instances{};  ///< By default it is the length of the `PerInstance` bindings, or else 1.
  DrawIndices indices{};
  Cull cull = Cull::none;
  Winding front = Winding::anticlockwise;
  DepthTest depth{};
  StencilTest stencil{};
  Blending blend{};                       ///< It serves all colour targets.
  std::vector<Blending> target_blends{};  ///< If it is not empty, it has one for each, in place of `blend`.
  std::optional<PixelRect>
      viewport{};  ///< Where clip space lands. It lies inside the targets, and by default fills them.
  std::optional<PixelRect> scissor{};  ///< Nothing is drawn outside it.
};

/// What `draw_indirect` reads on the device, for a draw with no indices. Vulkan and Direct3D lay it out alike.
struct DrawArguments {
  u32 vertex_count = 0;
  u32 instance_count = 0;
  u32 first_vertex = 0;
  u32 first_instance = 0;
};

/// The same for a draw with indices.
struct IndexedDrawArguments {
  u32 index_count = 0;
  u32 instance_count = 0;
  u32 first_index = 0;
  i32 base_vertex = 0;  ///< It is added to each index.
  u32 first_instance = 0;
};

/// The formats and the size of a render pass.
struct PassLayout {
  std::vector<TextureFormat> colors;
  std::optional<TextureFormat> depth{};
  vec2u size;
  u32 samples = 1;
};

/// What a draw writes to: one texture, or several in braces. The colours are in the order of the fragment function's
/// result, and the depth comes last. All have one size and one number of samples.
class RenderTargets {
 public:
  template <class... Texels>
    requires(sizeof...(Texels) > 0)
  RenderTargets(const Texture<Texels>&... targets) : textures{detail::raw(targets)...} {}

  /// It stands for a render pass of the caller's own. See `webgpu::encode_draws`.
  RenderTargets(PassLayout pass) : callers_pass(std::move(pass)) {}

  std::vector<detail::RawTexture> textures;
  std::optional<PassLayout> callers_pass;
};

}  // namespace weft
