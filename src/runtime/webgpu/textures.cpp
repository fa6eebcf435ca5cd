#include "runtime/webgpu/textures.hpp"

#include "base/contract.hpp"
#include "ir/texture.hpp"
#include "runtime/webgpu/webgpu_backend.hpp"

namespace weft::detail {
namespace {

WGPUTextureViewDimension view_dimension(TextureDimension dimension) {
  constexpr std::array all{WGPUTextureViewDimension_2D, WGPUTextureViewDimension_3D, WGPUTextureViewDimension_2DArray,
                           WGPUTextureViewDimension_Cube};
  return all.at(static_cast<std::size_t>(dimension));
}

WGPUTextureSampleType sample_type(TextureFormat declared, u32 traits) {
  if (holds_depth(declared)) return WGPUTextureSampleType_Depth;
  if (encoding_of(declared) == Encoding::uint) return WGPUTextureSampleType_Uint;
  if (encoding_of(declared) == Encoding::sint) return WGPUTextureSampleType_Sint;
  return (traits & unit_filters_flag) != 0 ? WGPUTextureSampleType_Float : WGPUTextureSampleType_UnfilterableFloat;
}

WGPUAddressMode address_mode(Addressing address) {
  return std::array{WGPUAddressMode_ClampToEdge, WGPUAddressMode_Repeat, WGPUAddressMode_MirrorRepeat}.at(
      static_cast<std::size_t>(address));
}

/// WebGPU cannot store to an sRGB format. So such a texture is made of plain bytes, and read through an sRGB view.
TextureFormat stored_format(TextureFormat format) {
  return format == TextureFormat::rgba8_srgb ? TextureFormat::rgba8_unorm : format;
}

}  // namespace

WGPUTextureFormat to_wgpu(TextureFormat format) {
  using enum TextureFormat;
  switch (format) {
    case r8_unorm: return WGPUTextureFormat_R8Unorm;
    case rg8_unorm: return WGPUTextureFormat_RG8Unorm;
    case rgba8_unorm: return WGPUTextureFormat_RGBA8Unorm;
    case rgba8_srgb: return WGPUTextureFormat_RGBA8UnormSrgb;
    case rgba8_snorm: return WGPUTextureFormat_RGBA8Snorm;
    case bgra8_unorm: return WGPUTextureFormat_BGRA8Unorm;
    case bgra8_srgb: return WGPUTextureFormat_BGRA8UnormSrgb;
    case rgb10a2_unorm: return WGPUTextureFormat_RGB10A2Unorm;
    case r16_float: return WGPUTextureFormat_R16Float;
    case rg16_float: return WGPUTextureFormat_RG16Float;
    case rgba16_float: return WGPUTextureFormat_RGBA16Float;
    case r32_float: return WGPUTextureFormat_R32Float;
    case rg32_float: return WGPUTextureFormat_RG32Float;
    case rgba32_float: return WGPUTextureFormat_RGBA32Float;
    case r8_uint: return WGPUTextureFormat_R8Uint;
    case rgba8_uint: return WGPUTextureFormat_RGBA8Uint;
    case r16_uint: return WGPUTextureFormat_R16Uint;
    case rgba16_uint: return WGPUTextureFormat_RGBA16Uint;
    case r32_uint: return WGPUTextureFormat_R32Uint;
    case rg32_uint: return WGPUTextureFormat_RG32Uint;
    case rgba32_uint: return WGPUTextureFormat_RGBA32Uint;
    case r8_sint: return WGPUTextureFormat_R8Sint;
    case r16_sint: return WGPUTextureFormat_R16Sint;
    case r32_sint: return WGPUTextureFormat_R32Sint;
    case rg32_sint: return WGPUTextureFormat_RG32Sint;
    case rgba32_sint: return WGPUTextureFormat_RGBA32Sint;
    case depth16: return WGPUTextureFormat_Depth16Unorm;
    case depth32: return WGPUTextureFormat_Depth32Float;
    case depth24_stencil8: return WGPUTextureFormat_Depth24PlusStencil8;
  }
  internal_error("there is no texture format {:#x}", static_cast<u32>(format));
}

/// WebGPU has the same order, after a value for none.
WGPUCompareFunction to_wgpu(CompareOp op) { return static_cast<WGPUCompareFunction>(static_cast<u32>(op) + 1); }

GpuTexture::~GpuTexture() {
  if (backend_.is_abandoned()) return;
  const std::scoped_lock lock(backend_.mutex);
  for (const auto& [key, view] : views_) backend_.bind_groups_.forget(view.get());
}

WGPUTextureView GpuTexture::view(const RawTexture& part, TextureDimension dimension, Use use) {
  TextureViewHandle& kept =
      views_[{part.level, part.levels, part.layer, part.layers, static_cast<u32>(dimension), static_cast<u32>(use)}];
  if (kept) return kept.get();
  const TextureFormat format = part.state->format;
  // A view of the depth alone takes its format from the texture.
  const bool is_depth_alone = use == Use::read && holds_stencil(format);
  const WGPUTextureViewDescriptor descriptor{
      .format =
          is_depth_alone ? WGPUTextureFormat_Undefined : to_wgpu(use == Use::store ? stored_format(format) : format),
      .dimension = view_dimension(dimension),
      .baseMipLevel = part.level,
      .mipLevelCount = part.levels,
      .baseArrayLayer = part.layer,
      .arrayLayerCount = part.layers,
      .aspect = is_depth_alone ? WGPUTextureAspect_DepthOnly : WGPUTextureAspect_All,
      .usage = use == Use::read    ? WGPUTextureUsage_TextureBinding
               : use == Use::store ? WGPUTextureUsage_StorageBinding
                                   : WGPUTextureUsage_RenderAttachment};
  TextureViewHandle made;
  guarded(
      backend_.device(), [&] { made.reset(wgpuTextureCreateView(texture.get(), &descriptor)); },
      [&] { return "use " + describe(part); });
  return (kept = std::move(made)).get();
}

std::shared_ptr<Allocation> WebGpuBackend::allocate_texture(const TextureDescription& description,
                                                            std::string_view label) {
  check_alive();
  const TextureFormat format = description.format;
  const bool is_volume = description.dimension == TextureDimension::three;
  WGPUTextureUsage usage =
      !is_volume && can_draw_into(format) ? WGPUTextureUsage_RenderAttachment : WGPUTextureUsage_None;
  if (description.samples == 1)
    usage |= WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst;
  const bool is_stored = description.samples == 1 && kernels_can_store(format);
  if (is_stored) usage |= WGPUTextureUsage_StorageBinding;
  const WGPUTextureFormat own = to_wgpu(format);
  const std::string wgpu_label = ascii_only(label);
  const WGPUTextureDescriptor descriptor{.label = to_wgpu(wgpu_label),
                                         .usage = usage,
                                         .dimension = is_volume ? WGPUTextureDimension_3D : WGPUTextureDimension_2D,
                                         .size = {description.size.x, description.size.y, description.size.z},
                                         .format = is_stored ? to_wgpu(stored_format(format)) : own,
                                         .mipLevelCount = description.levels,
                                         .sampleCount = description.samples,
                                         .viewFormatCount = 1,
                                         .viewFormats = &own};
  TextureHandle texture;
  allocating([&] { texture.reset(wgpuDeviceCreateTexture(device(), &descriptor)); }, description.bytes(), "texture",
             label);
  auto memory = std::make_shared<GpuTexture>(*this, std::move(texture));
  memory->bytes = description.bytes();
  memory->label = label;
  return memory;
}

WGPUBindGroupLayoutEntry handle_layout(const ir::Resource& resource, u32 traits) {
  if (resource.handle->kind == ir::TypeKind::sampler) {
    return {.sampler = {.type = ir::sampler_compares(resource.handle) ? WGPUSamplerBindingType_Comparison
                                                                      : WGPUSamplerBindingType_Filtering}};
  }
  const TextureFormat format = ir::texture_format(resource.handle);
  const WGPUTextureViewDimension dimension = view_dimension(ir::texture_dimension(resource.handle));
  if (resource.space == ir::Space::handle)
    return {.texture = {.sampleType = sample_type(format, traits), .viewDimension = dimension}};
  return {.storageTexture = {
              .access = resource.is_read ? WGPUStorageTextureAccess_ReadWrite : WGPUStorageTextureAccess_WriteOnly,
              .format = to_wgpu(format),
              .viewDimension = dimension}};
}

SamplerHandle make_sampler(WGPUDevice device, SamplerModes modes, bool compares) {
  const WGPUFilterMode filter = modes.blends_texels() ? WGPUFilterMode_Linear : WGPUFilterMode_Nearest;
  const WGPUSamplerDescriptor descriptor{
      .addressModeU = address_mode(modes.address(0)),
      .addressModeV = address_mode(modes.address(1)),
      .addressModeW = address_mode(modes.address(2)),
      .magFilter = filter,
      .minFilter = filter,
      .mipmapFilter = modes.blends_levels() ? WGPUMipmapFilterMode_Linear : WGPUMipmapFilterMode_Nearest,
      .lodMaxClamp = 32,
      .compare = compares ? to_wgpu(modes.compare()) : WGPUCompareFunction_Undefined,
      .maxAnisotropy = static_cast<u16>(modes.anisotropy())};
  SamplerHandle sampler;
  guarded(
      device, [&] { sampler.reset(wgpuDeviceCreateSampler(device, &descriptor)); }, [] { return "make a sampler"; });
  return sampler;
}

}  // namespace weft::detail
