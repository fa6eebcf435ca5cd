// Moves and sets the texels of textures. Where a texture is a buffer, that is a plain copy or a fill.
#include <cstring>
#include <weft/transfer.hpp>

#include "base/fail.hpp"
#include "graphics/graphics_kernels.weft.hpp"
#include "runtime/graphics/texture_state.hpp"
#include "runtime/recorder.hpp"

namespace weft::detail {
namespace {

/// WebGPU copies between a buffer and a texture only in rows that start so many bytes apart, or a multiple.
constexpr u32 row_alignment = 256;

/// A piece fits any device's binding, and bounds the scratch memory that a copy takes.
constexpr u64 most_texture_piece_bytes = 32 << 20;

u32 padded_row_bytes(const RawTexture& texture) {
  return static_cast<u32>(ir::round_up(u64{size_of(texture).x} * texel_bytes(texture.state->format), row_alignment));
}

u64 texels_in(vec3u size) { return u64{size.x} * size.y * size.z; }

bool has_units(const RawTexture& texture) { return texture.state->device().backend->has_texture_units; }

void check_texture_call(const Commands& commands, const RawTexture& texture, std::string_view call) {
  const Recorder& recorder = recorder_of(commands);
  check_device(*recorder.device, texture, fmt::format("the texture of {}", call));
  if (!recorder.conditions.empty())
    fail("{} of {} is inside only_if, which WebGPU cannot do: use a kernel or a draw", call, describe(texture));
}

void check_pair(const Commands& commands, const RawView& view, const RawTexture& texture) {
  check_texture_call(commands, texture, "copy");
  check_single_sample(texture, "the texture of copy");
  check_device(*recorder_of(commands).device, view, "the view of copy");
  if (const vec3u size = size_of(texture); view.count || view.size != texels_in(size)) {
    fail("copy needs one element for each of the {} x {} x {} texels of {}, and was given {}", size.x, size.y, size.z,
         describe(texture), view.count ? "a view whose count is on the device" : describe(view));
  }
}

/// Calls `record(box, first_texel)` for boxes of whole layers, or of whole rows of one layer.
void for_each_box(const RawTexture& texture, const std::function<void(const TexelBox&, u64)>& record) {
  const vec3u size = size_of(texture);
  const auto rows = static_cast<u32>(std::max<u64>(most_texture_piece_bytes / padded_row_bytes(texture), 1));
  const u32 layers = std::max(rows / size.y, 1U);
  for (u32 z = 0; z < size.z; z += layers) {
    for (u32 y = 0; y < size.y; y += rows)
      record({{0, y, z}, {size.x, std::min(rows, size.y - y), std::min(layers, size.z - z)}},
             (u64{z} * size.y + y) * size.x);
  }
}

/// `texels` holds the box's rows with no gaps.
void copy_box(Commands& commands, TextureCommand::Kind kind, const RawView& texels, const RawTexture& texture,
              const TexelBox& box) {
  const bool fills_texture = kind == TextureCommand::Kind::from_buffer;
  if (!has_units(texture)) {
    const vec3u size = size_of(texture);
    const RawView own =
        subspan(bytes_of_level(texture), (u64{box.origin.z} * size.y + box.origin.y) * size.x, texels.size);
    return record_copy(commands, RawStrided{fills_texture ? texels : own}, RawStrided{fills_texture ? own : texels});
  }
  const u32 pitch = padded_row_bytes(texture);
  const auto row_bytes = static_cast<u32>(box.size.x * texels.element_bytes);
  const auto add = [&](const RawView& rows) {
    recorder_of(commands).add(TextureCommand{kind, texture, {}, slice_of(rows), box.origin, box.size, pitch});
  };
  if (row_bytes == pitch && texels.offset % 4 == 0) return add(texels);

  const u32 rows = box.size.y * box.size.z;
  const auto skip = static_cast<u32>(texels.offset % 4);
  const Buffer<u32> padded = commands.scratch<u32>(std::size_t{rows} * pitch / 4);
  if (fills_texture) {
    commands.dispatch_over(
        move_rows, {RepackParams{skip, row_bytes, 0, pitch, row_bytes, rows}, words_of(texels), padded}, padded);
    add(raw(padded));
  } else {
    add(raw(padded));
    commands.dispatch_over(move_rows,
                           {RepackParams{0, pitch, skip, row_bytes, row_bytes, rows}, padded, words_of(texels)},
                           words_of(texels));
  }
}

void copy_level(Commands& commands, TextureCommand::Kind kind, const RawView& view, const RawTexture& texture) {
  check_pair(commands, view, texture);
  const Transaction transaction(commands);
  for_each_box(texture, [&](const TexelBox& box, u64 first) {
    copy_box(commands, kind, subspan(view, first, texels_in(box.size)), texture, box);
  });
}

RawView scratch_texels(Commands& commands, const RawTexture& texture, vec3u size) {
  return take_scratch(Internals::state(commands), texels_in(size), texel_bytes(texture.state->format));
}

void clear_level(Commands& commands, const RawTexture& level, vec4u stored) {
  const TextureFormat format = level.state->format;
  const std::span bytes = std::as_bytes(std::span(&stored, 1)).first(texel_bytes(format));
  if (!has_units(level)) return record_fill(commands, RawStrided{bytes_of_level(level)}, bytes);
  if (level.dimension != TextureDimension::three && can_draw_into(format)) {
    for (u32 layer = 0; layer < level.layers; ++layer)
      recorder_of(commands).add(
          TextureCommand{.kind = TextureCommand::Kind::clear, .texture = layer_of(level, layer), .stored = stored});
    return;
  }
  for_each_box(level, [&](const TexelBox& box, u64 /*first*/) {
    const RawView texels = scratch_texels(commands, level, box.size);
    record_fill(commands, RawStrided{texels}, bytes);
    copy_box(commands, TextureCommand::Kind::from_buffer, texels, level, box);
  });
}

template <class Kernel>
void halve(Commands& commands, Kernel kernel, const RawTexture& finer, const RawTexture& coarser) {
  const TextureFormat format = finer.state->format;
  const u32 bytes = texel_bytes(format);
  for_each_box(coarser, [&](const TexelBox& box, u64 /*first*/) {
    const RawView texels = scratch_texels(commands, coarser, box.size);
    const View<u32> words = words_of(texels);
    commands.dispatch_threads(kernel, {format, box, decltype(Bindings<Kernel>::finer)(finer), words},
                              words.size() / std::max(bytes / 4, 1U));
    copy_box(commands, TextureCommand::Kind::from_buffer, texels, coarser, box);
  });
}

}  // namespace

void record_copy(Commands& commands, const RawView& from, const RawTexture& to) {
  copy_level(commands, TextureCommand::Kind::from_buffer, from, to);
}

void record_copy(Commands& commands, const RawTexture& from, const RawView& to) {
  copy_level(commands, TextureCommand::Kind::to_buffer, to, from);
}

void record_copy(Commands& commands, const RawTexture& from, const RawTexture& to) {
  for (const RawTexture* side : {&from, &to}) {
    check_texture_call(commands, *side, "copy");
    check_single_sample(*side, "the texture of copy");
  }
  if (const vec3u a = size_of(from), b = size_of(to); a != b) {
    fail("copy needs textures of one size, but {} has {} x {} x {} texels and {} has {} x {} x {}", describe(from), a.x,
         a.y, a.z, describe(to), b.x, b.y, b.z);
  }
  const Transaction transaction(commands);
  for_each_box(from, [&](const TexelBox& box, u64 /*first*/) {
    const RawView texels = scratch_texels(commands, from, box.size);
    copy_box(commands, TextureCommand::Kind::to_buffer, texels, from, box);
    copy_box(commands, TextureCommand::Kind::from_buffer, texels, to, box);
  });
}

void record_clear(Commands& commands, const RawTexture& texture, std::span<const std::byte> value, u8 stencil) {
  check_texture_call(commands, texture, "clear");
  const TextureFormat format = texture.state->format;
  vec4u channels;
  std::memcpy(static_cast<void*>(&channels), value.data(), value.size());
  if (const auto depth = std::bit_cast<f32>(channels.x); holds_depth(format) && !(depth >= 0 && depth <= 1))
    fail("{} is cleared to the depth {}, and a depth is from 0 to 1", describe(texture), depth);
  vec4u stored = encode_texel(format, channels);
  if (holds_stencil(format)) stored.x |= u32{stencil} << 24;
  const Transaction transaction(commands);
  for (u32 level = 0; level < texture.levels; ++level) clear_level(commands, levels_of(texture, level, 1), stored);
}

void record_mips(Commands& commands, const RawTexture& texture) {
  check_texture_call(commands, texture, "generate_mips");
  const TextureFormat format = texture.state->format;
  if (texture.levels > 1 && (holds_integers(format) || holds_depth(format)))
    fail("{} holds integers or depths, which have no mean: make it with no texels, and write each level",
         describe(texture));
  const Transaction transaction(commands);
  for (u32 level = 1; level < texture.levels; ++level) {
    const RawTexture finer = levels_of(texture, level - 1, 1);
    const RawTexture coarser = levels_of(texture, level, 1);
    texture.dimension == TextureDimension::three ? halve(commands, halve_volume, finer, coarser)
                                                 : halve(commands, halve_layers, finer, coarser);
  }
}

void record_resolve(Commands& commands, const RawTexture& from, const RawTexture& to) {
  check_texture_call(commands, from, "resolve");
  check_texture_call(commands, to, "resolve");
  if (from.state->samples == 1) fail("resolve takes a multisampled texture first, and {} is not one", describe(from));
  if (to.state->samples != 1 || to.dimension != TextureDimension::two || size_of(from) != size_of(to)) {
    fail("{} is resolved into {}, which must be 2D, with {} x {} texels of one sample", describe(from), describe(to),
         size_of(from).x, size_of(from).y);
  }
  recorder_of(commands).add(TextureCommand{TextureCommand::Kind::resolve, levels_of(to, 0, 1), from});
}

void write_now(const RawTexture& texture, std::span<const std::byte> bytes, bool fills_further_levels) {
  check_single_sample(texture, "what is written");
  const u32 each = texel_bytes(texture.state->format);
  if (const vec3u size = size_of(texture); bytes.size() != texels_in(size) * each) {
    fail("{} has {} x {} x {} texels, and was given {}", describe(texture), size.x, size.y, size.z,
         bytes.size() / each);
  }
  Commands commands(device_of(texture));
  for_each_box(texture, [&](const TexelBox& box, u64 first) {
    if (first != 0) commands.device().wait();  // The device would otherwise hold all the pieces at once.
    const RawView texels = scratch_texels(commands, texture, box.size);
    record_write(Internals::state(commands), texels, bytes.subspan(first * each, texels.bytes()));
    copy_box(commands, TextureCommand::Kind::from_buffer, texels, texture, box);
    commands.submit();
  });
  if (fills_further_levels) record_mips(commands, texture);
  commands.submit();
}

void read_now(const RawTexture& texture, std::span<std::byte> bytes) {
  check_single_sample(texture, "what is read");
  Commands commands(device_of(texture));
  for_each_box(texture, [&](const TexelBox& box, u64 first) {
    const RawView texels = scratch_texels(commands, texture, box.size);
    copy_box(commands, TextureCommand::Kind::to_buffer, texels, texture, box);
    const std::shared_ptr<PendingRead> read = record_read(Internals::state(commands), texels);
    commands.submit();
    finish_read(read, bytes.subspan(first * texels.element_bytes, texels.bytes()));
  });
}

}  // namespace weft::detail
