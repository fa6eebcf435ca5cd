// Checks a draw's targets and state by WebGPU's rules, so that every device refuses the same draws.
#include "base/fail.hpp"
#include "ir/texture.hpp"
#include "runtime/graphics/draw.hpp"

namespace weft::detail {
namespace {

void add_target(const DeviceState& device, const RawTexture& texture, Draw& draw) {
  const std::string what = fmt::format("target {} of '{}'", draw.targets.size(), draw.name);
  check_device(device, texture, what);
  if (texture.dimension != TextureDimension::two)
    fail("{} is {}, and a target is 2D: take one layer of an array or a cube with layer(i)", what, describe(texture));
  if (draw.pass.depth) fail("{} comes after the depth, which must be last", what);
  const RawTexture level = levels_of(texture, 0, 1);
  const vec2u size = size_of(level).xy();
  if (draw.targets.empty()) draw.pass = {.size = size, .samples = texture.state->samples};
  if (size != draw.pass.size || texture.state->samples != draw.pass.samples) {
    fail("{} ({}) has {} x {} texels of {} samples, and the first has {} x {} of {}", what, describe(texture), size.x,
         size.y, texture.state->samples, draw.pass.size.x, draw.pass.size.y, draw.pass.samples);
  }
  if (std::ranges::any_of(draw.targets, [&](const RawTexture& other) { return overlap(level, other); }))
    fail("{} is {}, which is an earlier target too", what, describe(texture));
  const TextureFormat format = texture.state->format;
  if (holds_depth(format)) draw.pass.depth = format;
  if (!holds_depth(format)) draw.pass.colors.push_back(format);
  draw.targets.push_back(level);
}

void check_color(const Draw& draw, std::size_t i, ir::TypeRef given) {
  const TextureFormat format = draw.pass.colors[i];
  const std::string what = fmt::format("target {} of '{}' has the format {}", i, draw.name, ir::webgpu_name(format));
  if (!can_draw_into(format) || holds_depth(format)) fail("{}, which WebGPU cannot draw colours into", what);
  if (given->scalar() != ir::channel_type(format) || given->words < channels_of(format)) {
    fail("{}, which takes {} of {}, and the fragment function gives it a {}", what, channels_of(format),
         ir::short_name(ir::channel_type(format)), ir::short_name(given));
  }
  const Blending& blend = draw.options.target_blends[i];
  if (blend.color == BlendEquation{} && blend.alpha == BlendEquation{}) return;
  if (!can_blend(format))
    fail("{}, which WebGPU cannot blend: take 8-bit or f16 channels, or give it blending::replace in target_blends",
         what);
  const auto is_alpha = [](BlendFactor factor) {
    return factor == BlendFactor::source_alpha || factor == BlendFactor::one_minus_source_alpha;
  };
  if (given->words < 4 && (is_alpha(blend.color.source) || is_alpha(blend.color.target)))
    fail("{}, and is blended by an alpha that the fragment function does not give: return a vec4f", what);
}

void check_outputs(const ir::Module& fragment, Draw& draw) {
  const auto colors =
      static_cast<std::size_t>(std::ranges::count(fragment.outputs, ir::Port::Kind::color, &ir::Port::kind));
  if (colors != draw.pass.colors.size())
    fail("the fragment function of '{}' gives {} colours, and the draw has {} colour targets", draw.name, colors,
         draw.pass.colors.size());
  if (colors != fragment.outputs.size() && !draw.pass.depth)
    fail("the fragment function of '{}' gives a depth, and the draw has no depth target", draw.name);
  std::vector<Blending>& blends = draw.options.target_blends;
  if (blends.empty()) blends.assign(colors, draw.options.blend);
  if (blends.size() != colors)
    fail("'{}' has {} target_blends for {} colour targets", draw.name, blends.size(), colors);
  for (std::size_t i = 0; i < colors; ++i) check_color(draw, i, fragment.outputs[i].variable->type);
}

void check_state(Draw& draw) {
  DrawOptions& options = draw.options;
  const bool has_stencil = draw.pass.depth && holds_stencil(*draw.pass.depth);
  if (!has_stencil && (options.stencil.front != StencilFace{} || options.stencil.back != StencilFace{}))
    fail("'{}' has a stencil test, and no target of the format Depth24Stencil8", draw.name);
  if (!has_faces(options.topology) && (options.depth.bias != 0 || options.depth.slope_bias != 0))
    fail("'{}' has a depth bias, which WebGPU gives only to triangles", draw.name);
  if (!std::isfinite(options.depth.slope_bias)) fail("the slope_bias of '{}' is not finite", draw.name);

  const vec2u size = draw.pass.size;
  if (const std::optional<PixelRect>& area = options.viewport;
      area && (u64{area->x} + area->width > size.x || u64{area->y} + area->height > size.y)) {
    fail("the viewport of '{}' has {} x {} pixels from ({}, {}), and its targets have {} x {}", draw.name, area->width,
         area->height, area->x, area->y, size.x, size.y);
  }
  if (std::optional<PixelRect>& area = options.scissor) {
    const vec2u corner = min(vec2u(area->x, area->y), size);
    area = {corner.x, corner.y, std::min(area->width, size.x - corner.x), std::min(area->height, size.y - corner.y)};
  }
}

}  // namespace

void set_targets(const DeviceState& device, const RenderTargets& targets, const ir::Module& fragment, Draw& draw) {
  for (const RawTexture& texture : targets.textures) add_target(device, texture, draw);
  if (targets.callers_pass) {
    if (!device.backend->has_texture_units)
      fail("'{}' is drawn into a render pass of the caller's, which only gpu and software have", draw.name);
    draw.pass = *targets.callers_pass;
    if (draw.pass.size.x == 0 || draw.pass.size.y == 0) fail("the PassLayout of '{}' has no size", draw.name);
  }
  check_outputs(fragment, draw);
  check_state(draw);
}

}  // namespace weft::detail
