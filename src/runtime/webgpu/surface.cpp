// wgpu-native ends the process on most errors of a surface. So only what the adapter has offered is ever configured.
#include "runtime/webgpu/surface.hpp"

#include <weft/webgpu.hpp>

#include "runtime/webgpu/adapters.hpp"
#include "runtime/webgpu/textures.hpp"
#include "runtime/webgpu/webgpu_backend.hpp"

namespace weft::detail {
namespace {

class GpuSurface : public Surface {
 public:
  GpuSurface(const Device& device, SurfaceHandle surface, TextureFormat format)
      : device_(device), state_(*Internals::state(device)), surface_(std::move(surface)), format_(format) {}

  std::optional<RawTexture> next_target(vec2u size) override {
    const auto lock = state_.lock();
    // The window may change its size again between a configuration and the next picture.
    for (int attempt = 0; attempt < 2; ++attempt) {
      if (std::exchange(configured_, size) != size) configure();
      WGPUSurfaceTexture next{};
      wgpuSurfaceGetCurrentTexture(surface_.get(), &next);
      const TextureHandle texture(next.texture);
      if (next.status != WGPUSurfaceGetCurrentTextureStatus_SuccessOptimal) configured_ = {};
      if (next.status <= WGPUSurfaceGetCurrentTextureStatus_SuccessSuboptimal && texture)
        return adopt_texture(device_, texture.get(), format_, "window");
    }
    return std::nullopt;
  }

  void present() override {
    const auto lock = state_.lock();
    wgpuSurfacePresent(surface_.get());
  }

 private:
  void configure() {
    const WGPUSurfaceConfiguration configuration{.device = webgpu_of(state_).device(),
                                                 .format = to_wgpu(format_),
                                                 .usage = WGPUTextureUsage_RenderAttachment,
                                                 .width = configured_.x,
                                                 .height = configured_.y,
                                                 .alphaMode = WGPUCompositeAlphaMode_Auto,
                                                 .presentMode = WGPUPresentMode_Fifo};
    wgpuSurfaceConfigure(surface_.get(), &configuration);
  }

  Device device_;
  DeviceState& state_;
  SurfaceHandle surface_;
  TextureFormat format_;
  vec2u configured_;
};

}  // namespace

std::unique_ptr<Surface> Surface::open(const Device& device, const NativeWindow& window) {
  const DeviceState& state = *Internals::state(device);
  // An adopted device belongs to another instance of WebGPU.
  if (!state.backend->has_texture_units || !webgpu_of(state).own_adapter) return nullptr;
  const auto lock = state.lock();
  const WGPUSurfaceSourceXlibWindow x11{
      {.sType = WGPUSType_SurfaceSourceXlibWindow}, window.display, window.x11_window};
  const WGPUSurfaceSourceWaylandSurface wayland{
      {.sType = WGPUSType_SurfaceSourceWaylandSurface}, window.display, window.wayland_surface};
  const WGPUSurfaceDescriptor descriptor{.nextInChain =
                                             window.wayland_surface != nullptr ? &wayland.chain : &x11.chain};
  SurfaceHandle surface(wgpuInstanceCreateSurface(shared_instance(), &descriptor));
  WGPUSurfaceCapabilities offered{};
  if (!surface ||
      wgpuSurfaceGetCapabilities(surface.get(), webgpu_of(state).own_adapter.get(), &offered) != WGPUStatus_Success)
    return nullptr;
  const std::vector formats(offered.formats, offered.formats + offered.formatCount);
  wgpuSurfaceCapabilitiesFreeMembers(offered);
  for (const TextureFormat format : {TextureFormat::bgra8_srgb, TextureFormat::rgba8_srgb}) {
    if (std::ranges::count(formats, to_wgpu(format)) != 0)
      return std::make_unique<GpuSurface>(device, std::move(surface), format);
  }
  return nullptr;
}

}  // namespace weft::detail
