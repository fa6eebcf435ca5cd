#include "runtime/graphics/texture_state.hpp"

#include <weft/detail/texture_arguments.hpp>

#include "base/fail.hpp"
#include "base/out_of_memory.hpp"
#include "ir/texture.hpp"

namespace weft::detail {
namespace {

std::string texture_name(std::string_view label) {
  return label.empty() ? "an unlabelled texture" : fmt::format("texture \"{}\"", label);
}

vec3u checked_extent(const Limits& limits, TextureDimension dimension, TextureSize given, const std::string& name) {
  using enum TextureDimension;
  auto& [width, height, depth] = given.size;
  if (dimension == cube && (width != height || (given.has_third_axis && depth != 6)))
    fail("{} is a cube of {} x {} x {} texels, and a cube has six square faces", name, width, height, depth);
  if (dimension == cube) depth = 6;
  const u32 most = dimension == three ? limits.texture_size_3d : limits.texture_size;
  const u32 most_depth = dimension == three ? most : limits.texture_layers;
  if (std::min({width, height, depth}) == 0 || std::max(width, height) > most || depth > most_depth) {
    fail("{} has {} x {} x {} texels, and the device allows from 1 x 1 x 1 to {} x {} x {}", name, width, height, depth,
         most, most, most_depth);
  }
  return {width, height, depth};
}

TextureDescription checked_description(const DeviceState& device, TextureFormat format, const TextureSize& size,
                                       const TextureOptions& options) {
  using enum TextureDimension;
  const std::string name = texture_name(options.label);
  const TextureDimension dimension = options.dimension == two && size.has_third_axis ? three : options.dimension;
  const vec3u extent = checked_extent(device.backend->info.limits, dimension, size, name);
  if (dimension == three && holds_depth(format)) fail("{} is 3D, and so cannot hold depths", name);

  const auto most_levels =
      static_cast<u32>(std::bit_width(std::max({extent.x, extent.y, dimension == three ? extent.z : 1})));
  const u32 levels = options.levels == all_levels ? std::min(most_levels, most_texture_levels) : options.levels;
  if (levels == 0 || levels > std::min(most_levels, most_texture_levels))
    fail("{} is to have {} levels, and its size allows from 1 to {}", name, levels, most_levels);

  if (options.samples != 1) {
    if (options.samples != 4) fail("{} is to have {} samples, and WebGPU has 1 or 4", name, options.samples);
    check_can_draw(device, "make a multisampled texture");
    if (dimension != two || levels != 1) fail("{} is multisampled, and so must be 2D with one level", name);
    if (!can_blend(format) && !holds_depth(format))
      fail("{} cannot be multisampled, as WebGPU does not resolve {}: take vec4h or Rgba8", name,
           ir::webgpu_name(format));
  }
  return {format, dimension, extent, levels, options.samples};
}

}  // namespace

u64 TextureDescription::layer_texels(u32 level) const {
  const vec3u extent = size_at(level);
  return u64{extent.x} * extent.y * samples * (dimension == TextureDimension::three ? extent.z : 1);
}

u64 TextureDescription::first_texel(u32 level) const {
  u64 texels = 0;
  for (u32 before = 0; before < level; ++before)
    texels += ir::round_up(layer_texels(before) * (dimension == TextureDimension::three ? 1 : size.z), 4);
  return texels;
}

std::shared_ptr<Allocation> Backend::allocate_texture(const TextureDescription& description, std::string_view label) {
  return allocate(description.bytes(), label);
}

RawTexture whole_texture(const TextureDescription& description, RawView words) {
  return {.state = std::make_shared<TextureState>(TextureState{description, std::move(words)}),
          .dimension = description.dimension,
          .levels = description.levels,
          .layers = description.dimension == TextureDimension::three ? 1 : description.size.z};
}

RawTexture make_texture(const Device& device, TextureFormat format, TextureSize size, const TextureOptions& options) {
  const std::shared_ptr<DeviceState>& state = Internals::state(device);
  const TextureDescription description = checked_description(*state, format, size, options);
  // A kernel finds a texel, and its first word, by a number of 32 bits.
  if (const u64 most = u64{std::min(texel_bytes(format), 4U)} * ~0U; description.bytes() > most)
    out_of_memory("{} needs {} bytes, and a texture of its format holds at most {}", texture_name(options.label),
                  description.bytes(), most);
  const auto lock = state->lock();
  std::shared_ptr<Allocation> memory = state->backend->allocate_texture(description, options.label);
  const std::size_t words = state->backend->has_texture_units ? 0 : description.bytes() / 4;
  return whole_texture(
      description, {std::make_shared<BufferState>(state, std::move(memory), BufferState::Owner::user), 0, words, 4});
}

RawTexture levels_of(const RawTexture& texture, u32 first, u32 count) {
  if (count == 0 || first >= texture.levels || count > texture.levels - first)
    fail("{} levels from level {} are not among the {} of {}", count, first, texture.levels, describe(texture));
  RawTexture part = texture;
  part.level += first;
  part.levels = count;
  return part;
}

RawTexture layer_of(const RawTexture& texture, u32 layer) {
  if (texture.dimension == TextureDimension::three) fail("{} is 3D, and has no layers", describe(texture));
  if (layer >= texture.layers) fail("layer {} is not among the {} of {}", layer, texture.layers, describe(texture));
  return {texture.state, TextureDimension::two, texture.level, texture.levels, texture.layer + layer, 1};
}

vec3u size_of(const RawTexture& texture) {
  const vec3u size = texture.state->size_at(texture.level);
  return {size.xy(), texture.dimension == TextureDimension::three ? size.z : texture.layers};
}

u32 samples_of(const RawTexture& texture) { return texture.state->samples; }
Device device_of(const RawTexture& texture) { return device_of(texture.state->words); }
std::string_view label_of(const RawTexture& texture) { return texture.state->memory().label; }

RawView bytes_of_level(const RawTexture& texture) {
  const TextureState& state = *texture.state;
  const u64 layer_texels = state.layer_texels(texture.level);
  const u32 bytes = texel_bytes(state.format);
  return {state.words.buffer, (state.first_texel(texture.level) + texture.layer * layer_texels) * bytes,
          texture.layers * layer_texels, bytes};
}

std::string describe(const RawTexture& texture) {
  const TextureState& state = *texture.state;
  std::string text = texture_name(label_of(texture));
  if (texture.dimension != state.dimension) text = fmt::format("layer {} of {}", texture.layer, text);
  if (texture.levels == state.levels) return text;
  if (texture.levels == 1) return fmt::format("level {} of {}", texture.level, text);
  return fmt::format("levels {} to {} of {}", texture.level, texture.level + texture.levels - 1, text);
}

void check_device(const DeviceState& device, const RawTexture& texture, std::string_view what) {
  if (&texture.state->device() != &device) fail("{} is {}, which belongs to another device", what, describe(texture));
}

void check_single_sample(const RawTexture& texture, std::string_view what) {
  if (texture.state->samples != 1)
    fail("{} is {}, which is multisampled: resolve it into another texture first", what, describe(texture));
}

void check_can_draw(const DeviceState& device, std::string_view what) {
  if (!device.backend->info.can_draw) {
    fail("the device {} cannot {}, as it has no rasteriser: open gpu, software, host or checked",
         to_string(device.backend->info.kind), what);
  }
}

bool overlap(const RawTexture& a, const RawTexture& b) {
  return a.state->memory().identity() == b.state->memory().identity() && a.level < b.level + b.levels &&
         b.level < a.level + a.levels && a.layer < b.layer + b.layers && b.layer < a.layer + a.layers;
}

TextureArgument::TextureArgument(RawTexture texture)
    : texture_(std::move(texture)),
      traits_(static_cast<u32>(texture_.state->format)),
      words_(texture_.state->words),
      shape_{{size_of(texture_), texture_.levels}, {}} {
  const TextureState& state = *texture_.state;
  if (const Backend& backend = *state.device().backend; backend.has_texture_units) {
    const bool is_filtered = !holds_integers(state.format) && !holds_depth(state.format) &&
                             (channel_bytes(state.format) < 4 || backend.filters_floats);
    traits_ |= unit_loads_flag | (is_filtered ? unit_filters_flag : 0);
    return;
  }
  for (u32 i = 0; i < texture_.levels; ++i) {
    const u32 level = texture_.level + i;
    shape_.first_texels[i] = static_cast<u32>(state.first_texel(level) + texture_.layer * state.layer_texels(level));
  }
}

}  // namespace weft::detail
