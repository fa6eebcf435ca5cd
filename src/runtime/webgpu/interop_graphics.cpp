// Textures and render passes that belong to the caller.
#include <set>
#include <weft/webgpu.hpp>

#include "base/fail.hpp"
#include "ir/texture.hpp"
#include "runtime/recorder.hpp"
#include "runtime/webgpu/list_encoder.hpp"
#include "runtime/webgpu/textures.hpp"

namespace weft::detail {

struct CallersDraws {
  std::shared_ptr<DeviceState> device;
  std::vector<EncodedDraw> draws;
};

namespace {

/// All other commands run before the caller's pass. So none may change what an earlier draw into it reads.
void check_order_of_draws(const CommandList& list) {
  std::map<const void*, const Draw*> read;
  for (const Command& command : list.commands) {
    const auto* drawing = std::get_if<DrawCommand>(&command);
    for_each_access(command, [&](const Slice& slice, Access access) {
      if (drawing != nullptr && drawing->draw->targets.empty()) {
        read.try_emplace(slice.memory->identity(), drawing->draw.get());
      } else if (const auto found = read.find(slice.memory->identity());
                 access == Access::write && found != read.end()) {
        fail(
            "\"{}\" is written after '{}' has read it, but that draw will run last, in the caller's pass: record the "
            "draws after all else, each with its own buffers",
            slice.memory->label, found->second->name);
      }
    });
  }
}

}  // namespace

RawTexture adopt_texture(const Device& device, WGPUTexture texture, TextureFormat format, std::string_view label) {
  const std::shared_ptr<DeviceState>& state = Internals::state(device);
  WebGpuBackend& backend = webgpu_of(*state);
  if (texture == nullptr) fail("cannot adopt a null WGPUTexture as \"{}\"", label);
  if (wgpuTextureGetFormat(texture) != to_wgpu(format) || wgpuTextureGetDimension(texture) == WGPUTextureDimension_1D)
    fail("cannot adopt \"{}\", which is no 2D or 3D texture of the format {}", label, ir::webgpu_name(format));
  const vec3u size(wgpuTextureGetWidth(texture), wgpuTextureGetHeight(texture),
                   wgpuTextureGetDepthOrArrayLayers(texture));
  const TextureDimension dimension = wgpuTextureGetDimension(texture) == WGPUTextureDimension_3D
                                         ? TextureDimension::three
                                     : size.z > 1 ? TextureDimension::array
                                                  : TextureDimension::two;
  const auto lock = state->lock();
  wgpuTextureAddRef(texture);
  auto memory = std::make_shared<GpuTexture>(backend, TextureHandle(texture));
  memory->label = label;
  return whole_texture(
      {format, dimension, size, wgpuTextureGetMipLevelCount(texture), wgpuTextureGetSampleCount(texture)},
      {std::make_shared<BufferState>(state, std::move(memory), BufferState::Owner::other), 0, 0, 4});
}

WGPUTexture texture_handle(const RawTexture& texture) {
  webgpu_of(texture.state->device());
  return gpu_texture(texture).texture.get();
}

}  // namespace weft::detail

namespace weft::webgpu {

PassDraws encode_draws(Commands& commands, WGPUCommandEncoder encoder) {
  const auto draws =
      std::make_shared<detail::CallersDraws>(detail::CallersDraws{detail::recorder_of(commands).device, {}});
  detail::encode_into(commands, encoder, [&](detail::WebGpuBackend& backend, detail::CommandList& list) {
    detail::check_order_of_draws(list);
    backend.encode(list, encoder, &draws->draws);
  });
  return detail::Internals::make<PassDraws>(draws);
}

void PassDraws::encode(WGPURenderPassEncoder pass) const {
  if (pass == nullptr) fail("cannot draw into a null WGPURenderPassEncoder");
  const auto lock = state_->device->lock();
  const detail::Draw* before = nullptr;
  for (const detail::EncodedDraw& each : state_->draws) each.encode(pass, std::exchange(before, each.draw.get()));
}

}  // namespace weft::webgpu
