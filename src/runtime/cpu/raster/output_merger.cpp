#include "runtime/cpu/raster/output_merger.hpp"

#include <cstring>

#include "base/contract.hpp"
#include "runtime/cpu/cpu_backend.hpp"

namespace weft::detail {
namespace {

vec4u stored_texel(const std::byte* texels, TextureFormat format, std::size_t position) {
  vec4u words;
  std::memcpy(static_cast<void*>(&words), texels + position * texel_bytes(format), texel_bytes(format));
  return words;
}

void store_texel(std::byte* texels, TextureFormat format, std::size_t position, vec4u words) {
  std::memcpy(texels + position * texel_bytes(format), &words, texel_bytes(format));
}

u32 encoded_depth(TextureFormat format, f32 depth) { return encode_texel(format, vec4u(std::bit_cast<u32>(depth))).x; }

u32 stencil_after(StencilOp op, u32 stored, u32 reference) {
  switch (op) {
    case StencilOp::keep: return stored;
    case StencilOp::zero: return 0;
    case StencilOp::replace: return reference;
    case StencilOp::invert: return ~stored;
    case StencilOp::increment: return std::min(stored + 1, 255U);
    case StencilOp::decrement: return std::max(stored, 1U) - 1;
    case StencilOp::increment_wrap: return stored + 1;
    case StencilOp::decrement_wrap: return stored - 1;
  }
  internal_error("there is no stencil operation {}", static_cast<u32>(op));
}

/// Each odd factor is one minus the factor before it.
vec4f blend_factor(BlendFactor factor, vec4f source, vec4f target) {
  const auto number = static_cast<u32>(factor);
  const vec4f plain = std::array{vec4f(0), source, vec4f(source.w), target, vec4f(target.w)}.at(number / 2);
  return number % 2 == 0 ? plain : 1.0F - plain;
}

vec4f blended(const BlendEquation& equation, vec4f source, vec4f target) {
  const vec4f from_source = source * blend_factor(equation.source, source, target);
  const vec4f from_target = target * blend_factor(equation.target, source, target);
  switch (equation.op) {
    case BlendOp::add: return from_source + from_target;
    case BlendOp::subtract: return from_source - from_target;
    case BlendOp::reverse_subtract: return from_target - from_source;
    case BlendOp::min: return min(source, target);
    case BlendOp::max: return max(source, target);
  }
  internal_error("there is no blend operation {}", static_cast<u32>(equation.op));
}

}  // namespace

OutputMerger::OutputMerger(const Draw& draw)
    : draw_(draw),
      tests_stencil_(draw.options.stencil.front != StencilFace{} || draw.options.stencil.back != StencilFace{}) {
  for (const RawTexture& target : draw.targets) targets_.push_back(cpu_address(slice_of(bytes_of_level(target))));
}

/// The bits of depths from 0 to 1 have their order in every format.
bool OutputMerger::passes_depth(f32 depth, u32 stored) const {
  const TextureFormat format = *draw_.pass.depth;
  return passes(draw_.options.depth.compare, encoded_depth(format, depth),
                holds_stencil(format) ? stored & 0xffffff : stored);
}

bool OutputMerger::is_hidden(std::size_t sample, f32 depth) const {
  return draw_.pass.depth && !tests_stencil_ &&
         !passes_depth(depth, stored_texel(targets_.back(), *draw_.pass.depth, sample).x);
}

bool OutputMerger::test_and_update(std::size_t sample, f32 depth, bool is_front_facing) const {
  const TextureFormat format = *draw_.pass.depth;
  u32 stored = stored_texel(targets_.back(), format, sample).x;
  bool has_passed = passes_depth(depth, stored);
  if (tests_stencil_) {
    const StencilTest& test = draw_.options.stencil;
    const StencilFace& face = is_front_facing ? test.front : test.back;
    const u32 stencil = stored >> 24;
    const bool passes_stencil = passes<u32>(face.compare, test.reference & test.read_mask, stencil & test.read_mask);
    const u32 after = stencil_after(!passes_stencil ? face.fail
                                    : has_passed    ? face.pass
                                                    : face.depth_fail,
                                    stencil, test.reference);
    stored ^= ((stencil ^ after) & test.write_mask) << 24;
    has_passed = has_passed && passes_stencil;
  }
  if (has_passed && draw_.options.depth.writes)
    stored = insert_bits(stored, encoded_depth(format, depth), 0, field_of(format, 0).width);
  store_texel(targets_.back(), format, sample, vec4u(stored));
  return has_passed;
}

void OutputMerger::write_color(std::size_t target, std::size_t sample, vec4u channels) const {
  const TextureFormat format = draw_.pass.colors[target];
  if (const Blending& blend = draw_.options.target_blends[target]; blend != blending::replace) {
    const vec4u before = decode_texel(format, stored_texel(targets_[target], format, sample));
    if (blend.color != BlendEquation{} || blend.alpha != BlendEquation{}) {
      const auto given = std::bit_cast<vec4f>(channels);
      const vec4f source = encoding_of(format) == Encoding::floating ? given : saturate(given);
      const auto there = std::bit_cast<vec4f>(before);
      channels =
          std::bit_cast<vec4u>(vec4f(blended(blend.color, source, there).xyz(), blended(blend.alpha, source, there).w));
    }
    channels = select(before, channels, not_equal(vec4u(1, 2, 4, 8) & blend.write_mask, vec4u(0)));
  }
  store_texel(targets_[target], format, sample, encode_texel(format, channels));
}

void OutputMerger::merge(std::size_t sample, f32 depth, bool is_front_facing, const ir::PortValues& colors) const {
  if (draw_.pass.depth && !test_and_update(sample, depth, is_front_facing)) return;
  for (std::size_t target = 0; target < draw_.pass.colors.size(); ++target) write_color(target, sample, colors[target]);
}

void resolve_samples(const RawTexture& from, const RawTexture& to) {
  const TextureFormat format = from.state->format;
  const u32 samples = from.state->samples;
  const std::byte* source = cpu_address(slice_of(bytes_of_level(from)));
  const RawView texels = bytes_of_level(to);
  std::byte* destination = cpu_address(slice_of(texels));
  for (std::size_t texel = 0; texel < texels.size; ++texel) {
    const vec4u first = stored_texel(source, format, texel * samples);
    const auto is_alike = [&](u32 i) { return stored_texel(source, format, texel * samples + i) == first; };
    if (std::ranges::all_of(std::views::iota(1U, samples), is_alike)) {
      store_texel(destination, format, texel, first);
      continue;
    }
    vec4f sum;
    for (u32 i = 0; i < samples; ++i)
      sum += std::bit_cast<vec4f>(decode_texel(format, stored_texel(source, format, texel * samples + i)));
    store_texel(destination, format, texel,
                encode_texel(format, std::bit_cast<vec4u>(sum / static_cast<f32>(samples))));
  }
}

}  // namespace weft::detail
