// WebGPU's textures, their views, and samplers.
#pragma once

#include <map>

#include "runtime/graphics/texture_state.hpp"
#include "runtime/webgpu/handle.hpp"

namespace weft::detail {

class WebGpuBackend;

class GpuTexture : public Allocation {
 public:
  GpuTexture(WebGpuBackend& owner, TextureHandle handle) : texture(std::move(handle)), backend_(owner) {}
  GpuTexture(const GpuTexture&) = delete;
  GpuTexture& operator=(const GpuTexture&) = delete;
  ~GpuTexture() override;

  const void* identity() const override { return texture.get(); }

  enum class Use { read, store, target };

  /// The view lasts as long as the texture.
  WGPUTextureView view(const RawTexture& part, TextureDimension dimension, Use use);

  const TextureHandle texture;

 private:
  WebGpuBackend& backend_;
  std::map<std::array<u32, 6>, TextureViewHandle> views_;
};

inline GpuTexture& gpu_texture(const RawTexture& texture) { return static_cast<GpuTexture&>(texture.state->memory()); }

WGPUTextureFormat to_wgpu(TextureFormat format);
WGPUCompareFunction to_wgpu(CompareOp op);

/// Returns the entry of a bind group's layout for a texture or a sampler. `traits` are those that it was compiled for.
WGPUBindGroupLayoutEntry handle_layout(const ir::Resource& resource, u32 traits);

SamplerHandle make_sampler(WGPUDevice device, SamplerModes modes, bool compares);

}  // namespace weft::detail
