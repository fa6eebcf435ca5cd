// Kernels for what WebGPU has no command for: rows of any length, mip levels, and counts of draws on the device.
#pragma once

#include <weft/kernel.hpp>

namespace weft::detail {

/// All are in bytes.
struct RepackParams {
  u32 from_skip;  ///< The part of the first word that lies before the first row.
  u32 from_pitch;
  u32 to_skip;
  u32 to_pitch;
  u32 row_bytes;
  u32 rows;
};

struct RepackLayout {
  Uniform<RepackParams> params;
  Storage<u32> from;
  MutStorage<u32> to;
};

/// Each invocation owns one word of the destination.
inline void repack_rows(RepackLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.to.size()) return;
  const RepackParams params = *res.params;
  const u32 step = (params.from_skip | params.to_skip | params.row_bytes) % 4 == 0 ? 4 : 1;
  u32 word = res.to[i];
  for (u32 byte = 0; byte < 4; byte += step) {
    // Before the first row this wraps round, and so fails the test below.
    const u32 position = 4 * i + byte - params.to_skip;
    const u32 row = position / params.to_pitch;
    const u32 column = position % params.to_pitch;
    if (row >= params.rows || column >= params.row_bytes) continue;
    const u32 source = params.from_skip + row * params.from_pitch + column;
    word = insert_bits(word, res.from[source / 4] >> (source % 4 * 8), byte * 8, step * 8);
  }
  res.to[i] = word;
}

/// A box of texels in one level.
struct TexelBox {
  vec3u origin;
  vec3u size;
};

template <TextureDimension Dimension>
struct HalveLayout {
  Constant<TextureFormat> format;
  Uniform<TexelBox> box;
  SampledTexture<Dimension, vec4f> finer;
  MutStorage<u32> stored;  ///< The box's texels in the next level, as the format stores them.
};

/// A texel covers two finer ones on each axis, or parts of three where the finer level has an odd number.
template <TextureDimension Dimension>
vec4f mean_under(SampledTexture<Dimension, vec4f> finer, vec3u texel) {
  const vec3u fine = finer.size();
  const vec3u coarse = level_size(Dimension, fine, 1);
  // These count parts of a texel so small that the edges of both levels fall on whole numbers.
  const vec3u low = texel * fine;
  const vec3u high = low + fine;
  const vec3u first = low / coarse;
  const vec3u span = (high - 1U) / coarse - first + 1U;
  vec4f sum;
  for (u32 i = 0; i < span.x * span.y * span.z; ++i) {
    const vec3u at = first + vec3u(i % span.x, i / span.x % span.y, i / span.x / span.y);
    const vec3f share = vec3f(min(high, (at + 1U) * coarse) - max(low, at * coarse)) / vec3f(fine);
    sum += share.x * share.y * share.z * finer.load(at);
  }
  return sum;
}

/// Each invocation owns one texel, or the one word that holds several.
template <TextureDimension Dimension>
void halve_level(HalveLayout<Dimension> res, Invocation ctx) {
  const u32 bytes = texel_bytes(res.format);
  const u32 texels = max(4 / bytes, 1U);
  const u32 words = max(bytes / 4, 1U);
  if (ctx.global_id.x >= res.stored.size() / words) return;
  const vec3u size = res.box->size;
  vec4u stored;
  for (u32 part = 0; part < texels; ++part) {
    const u32 i = min(ctx.global_id.x * texels + part, size.x * size.y * size.z - 1);
    const vec3u texel = res.box->origin + vec3u(i % size.x, i / size.x % size.y, i / size.x / size.y);
    stored |= encode_texel(res.format, std::bit_cast<vec4u>(mean_under(res.finer, texel))) << (part * bytes * 8);
  }
  for (u32 word = 0; word < words; ++word) res.stored[ctx.global_id.x * words + word] = stored[word];
}

struct DrawRecordLayout {
  Uniform<u32> words;     ///< A record is a `DrawArguments` of 4 words, or an `IndexedDrawArguments` of 5.
  Storage<u32> given;     ///< If it is empty, the draw takes all that the two lengths allow.
  Storage<u32> vertices;  ///< Only the lengths of these two count.
  Storage<u32> instances;
  Storage<u32> flag;  ///< It is that of an `only_if`, or is empty.
  MutStorage<u32> record;
};

/// Cuts a draw down to the vertices or indices, and the instances, that there are.
inline void limit_draw_record(DrawRecordLayout res, Invocation /*ctx*/) {
  std::array<u32, 5> record{~0U, ~0U, 0, 0, 0};
  for (u32 i = 0; i < res.given.size(); ++i) record[i] = res.given[i];
  const auto left_after = [](u32 first, u32 size) { return size - min(first, size); };
  record[0] = min(record[0], left_after(record[2], res.vertices.size()));
  record[1] = min(record[1], left_after(record[*res.words - 1], res.instances.size()));
  if (!res.flag.empty() && res.flag[0] == 0) record[1] = 0;
  for (u32 i = 0; i < *res.words; ++i) res.record[i] = record[i];
}

inline constexpr Compute<repack_rows, 256> move_rows;
inline constexpr Compute<halve_level<TextureDimension::array>, 64> halve_layers;
inline constexpr Compute<halve_level<TextureDimension::three>, 64> halve_volume;
inline constexpr Compute<limit_draw_record, 1> limit_draw;

}  // namespace weft::detail
