// The part of `ListEncoder` for draws and textures. Draws that follow each other into the same targets share a pass.
#include "base/contract.hpp"
#include "base/fail.hpp"
#include "ir/texture.hpp"
#include "runtime/webgpu/list_encoder.hpp"
#include "runtime/webgpu/textures.hpp"

namespace weft::detail {
namespace {

WGPUTextureView target_view(const RawTexture& target) {
  return gpu_texture(target).view(target, TextureDimension::two, GpuTexture::Use::target);
}

WGPUColor clear_color(TextureFormat format, vec4u stored) {
  const vec4u channels = decode_texel(format, stored);
  const auto number = [&](int i) -> f64 {
    if (encoding_of(format) == Encoding::uint) return channels[i];
    if (encoding_of(format) == Encoding::sint) return static_cast<i32>(channels[i]);
    return std::bit_cast<f32>(channels[i]);
  };
  return {number(0), number(1), number(2), number(3)};
}

/// `command` is a clear or a resolve, or is null for a pass that keeps what its targets hold.
RenderPassHandle begin_render_pass(WGPUCommandEncoder encoder, std::span<const RawTexture> targets,
                                   const TextureCommand* command) {
  const bool clears = command != nullptr && command->kind == TextureCommand::Kind::clear;
  const WGPULoadOp load = clears ? WGPULoadOp_Clear : WGPULoadOp_Load;
  const vec4u stored = clears ? command->stored : vec4u();
  std::vector<WGPURenderPassColorAttachment> colors;
  WGPURenderPassDepthStencilAttachment depth{};
  for (const RawTexture& target : targets) {
    const TextureFormat format = target.state->format;
    if (!holds_depth(format)) {
      colors.push_back({.view = target_view(target),
                        .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                        .resolveTarget = command != nullptr && !clears ? target_view(command->texture) : nullptr,
                        .loadOp = load,
                        .storeOp = WGPUStoreOp_Store,
                        .clearValue = clear_color(format, stored)});
      continue;
    }
    depth = {.view = target_view(target),
             .depthLoadOp = load,
             .depthStoreOp = WGPUStoreOp_Store,
             .depthClearValue = static_cast<f32>(clear_color(format, stored).r)};
    if (!holds_stencil(format)) continue;
    depth.stencilLoadOp = load;
    depth.stencilStoreOp = WGPUStoreOp_Store;
    depth.stencilClearValue = stored.x >> 24;
  }
  const WGPURenderPassDescriptor descriptor{.colorAttachmentCount = colors.size(),
                                            .colorAttachments = colors.data(),
                                            .depthStencilAttachment = depth.view != nullptr ? &depth : nullptr};
  return RenderPassHandle(wgpuCommandEncoderBeginRenderPass(encoder, &descriptor));
}

}  // namespace

WGPUBindGroupEntry ListEncoder::handle_entry(const DispatchCommand& dispatch, const ir::Resource& resource) {
  if (resource.handle->kind == ir::TypeKind::sampler) {
    const u32 modes = static_cast<const GpuPipeline&>(*dispatch.pipeline).traits[resource.member];
    const bool compares = ir::sampler_compares(resource.handle);
    SamplerHandle& sampler = backend_.samplers_[{modes, compares}];
    if (!sampler) sampler = make_sampler(backend_.device(), {modes}, compares);
    return {.binding = resource.slot, .sampler = sampler.get()};
  }
  const RawTexture& texture = *dispatch.argument(resource.member).texture;
  const GpuTexture::Use use = resource.space == ir::Space::mut_texture ? GpuTexture::Use::store : GpuTexture::Use::read;
  return {.binding = resource.slot,
          .textureView = gpu_texture(texture).view(texture, ir::texture_dimension(resource.handle), use)};
}

void ListEncoder::add(const DrawCommand& command) {
  const Draw& draw = *command.draw;
  EncodedDraw encoded{command.draw};
  for (std::size_t stage = 0; stage < 2; ++stage) {
    WGPUBindGroup group = bind_group_for(stage == 0 ? draw.vertex : draw.fragment);
    wgpuBindGroupAddRef(group);
    encoded.groups[stage].reset(group);
    encoded.offsets[stage] = offsets_;
  }
  if (draw.targets.empty()) {
    if (callers_draws == nullptr)
      fail("'{}' is drawn into a render pass of the caller's, so its list must go to webgpu::encode_draws", draw.name);
    return callers_draws->push_back(std::move(encoded));
  }
  if (!render_pass_ || last_draw_->targets != draw.targets) {
    end_pass();
    render_pass_ = begin_render_pass(encoder_, draw.targets, nullptr);
    last_draw_ = nullptr;
  }
  encoded.encode(render_pass_.get(), std::exchange(last_draw_, &draw));
}

void EncodedDraw::encode(WGPURenderPassEncoder pass, const Draw* before) const {
  const DrawOptions& options = draw->options;
  if (before == nullptr || before->pipeline != draw->pipeline)
    wgpuRenderPassEncoderSetPipeline(pass, static_cast<const GpuDrawPipeline&>(*draw->pipeline).pipeline.get());
  for (u32 stage = 0; stage < 2; ++stage)
    wgpuRenderPassEncoderSetBindGroup(pass, stage, groups[stage].get(), offsets[stage].size(), offsets[stage].data());
  if (options.viewport != (before != nullptr ? before->options.viewport : std::nullopt)) {
    const auto area = vec4f(std::bit_cast<vec4u>(options.viewport.value_or(draw->whole_target())));
    wgpuRenderPassEncoderSetViewport(pass, area.x, area.y, area.z, area.w, 0, 1);
  }
  if (options.scissor != (before != nullptr ? before->options.scissor : std::nullopt)) {
    const PixelRect area = options.scissor.value_or(draw->whole_target());
    wgpuRenderPassEncoderSetScissorRect(pass, area.x, area.y, area.width, area.height);
  }
  if (draw->pass.depth == TextureFormat::depth24_stencil8)
    wgpuRenderPassEncoderSetStencilReference(pass, options.stencil.reference);

  WGPUBuffer record = draw->record.buffer ? wgpu_buffer(*draw->record.buffer->memory) : nullptr;
  if (!draw->is_indexed()) {
    return record != nullptr ? wgpuRenderPassEncoderDrawIndirect(pass, record, 0)
                             : wgpuRenderPassEncoderDraw(pass, draw->vertices, draw->instances, 0, 0);
  }
  const RawView& indices = *options.indices.view;
  wgpuRenderPassEncoderSetIndexBuffer(pass, wgpu_buffer(*indices.buffer->memory), index_format(indices.element_bytes),
                                      indices.offset, indices.bytes());
  record != nullptr ? wgpuRenderPassEncoderDrawIndexedIndirect(pass, record, 0)
                    : wgpuRenderPassEncoderDrawIndexed(pass, draw->vertices, draw->instances, 0, 0, 0);
}

void ListEncoder::add(const TextureCommand& command) {
  end_pass();
  using enum TextureCommand::Kind;
  if (command.kind == clear || command.kind == resolve) {
    const RawTexture& target = command.kind == clear ? command.texture : command.samples;
    return wgpuRenderPassEncoderEnd(begin_render_pass(encoder_, std::span(&target, 1), &command).get());
  }
  const WGPUTexelCopyBufferInfo rows{{command.buffer.offset, command.row_pitch, command.size.y},
                                     wgpu_buffer(*command.buffer.memory)};
  const WGPUTexelCopyTextureInfo texels{gpu_texture(command.texture).texture.get(),
                                        command.texture.level,
                                        {command.origin.x, command.origin.y, command.origin.z + command.texture.layer},
                                        WGPUTextureAspect_All};
  const WGPUExtent3D size{command.size.x, command.size.y, command.size.z};
  command.kind == from_buffer ? wgpuCommandEncoderCopyBufferToTexture(encoder_, &rows, &texels, &size)
                              : wgpuCommandEncoderCopyTextureToBuffer(encoder_, &texels, &rows, &size);
}

}  // namespace weft::detail
