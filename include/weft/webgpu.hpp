// Weft inside a program that uses wgpu-native itself. Both must use the same copy of the library: link weft::wgpu.
// These functions throw for a `host` or `checked` device.
#pragma once

#include <initializer_list>
#include <weft/commands.hpp>

// As in webgpu.h.
// NOLINTBEGIN(readability-identifier-naming)
using WGPUAdapter = struct WGPUAdapterImpl*;
using WGPUBuffer = struct WGPUBufferImpl*;
using WGPUCommandEncoder = struct WGPUCommandEncoderImpl*;
using WGPUDevice = struct WGPUDeviceImpl*;
using WGPUQueue = struct WGPUQueueImpl*;
using WGPURenderPassEncoder = struct WGPURenderPassEncoderImpl*;
using WGPUTexture = struct WGPUTextureImpl*;
// NOLINTEND(readability-identifier-naming)

namespace weft::detail {
struct CallersDraws;
struct WgslModule;
RawView adopt_buffer(const Device& device, WGPUBuffer buffer, std::size_t element_bytes, std::string_view label);
WGPUBuffer buffer_handle(const RawView& view);
RawTexture adopt_texture(const Device& device, WGPUTexture texture, TextureFormat format, std::string_view label);
WGPUTexture texture_handle(const RawTexture& texture);

struct WgslArgument {
  enum class Kind { uniform, storage, mut_storage };
  Kind kind;
  RawView view{};
  std::vector<std::byte> value{};
};
}  // namespace weft::detail

namespace weft::webgpu {

/// Runs Weft on the caller's device, with the limits and features that it was made with. Weft takes a reference of its
/// own. `adapter` is optional: with it, `info()` has the adapter's name and kind, and kernels are tuned for it.
Device adopt(WGPUDevice device, WGPUAdapter adapter = nullptr, const DeviceOptions& options = {});

/// As many whole elements as fit in the caller's buffer, which must belong to `device`. Weft takes a reference of its
/// own. The buffer needs the usage Storage to be bound, CopySrc to be read and CopyDst to be written. Submitting
/// work on it throws if it has been destroyed, and if it is mapped, which also unmaps it.
template <class T>
Buffer<T> adopt(const Device& device, WGPUBuffer buffer, std::string_view label = {}) {
  return detail::Internals::make<Buffer<T>>(detail::adopt_buffer(device, buffer, sizeof(T), label));
}

/// The caller's texture, whose format must be that of `Texel`. Weft takes a reference of its own. The texture needs
/// the usage for what is done with it, and must not be destroyed while Weft uses it.
template <class Texel>
Texture<Texel> adopt_texture(const Device& device, WGPUTexture texture, std::string_view label = {}) {
  return detail::Internals::make<Texture<Texel>>(detail::adopt_texture(device, texture, format_of<Texel>, label));
}

/// The handles are lent: they stay valid while the Weft object lives.
WGPUDevice handle(const Device& device);
WGPUQueue queue(const Device& device);

struct BufferRange {
  WGPUBuffer buffer;
  std::uint64_t offset;  ///< In bytes.
  std::uint64_t size;
};

/// Weft's own buffers also serve as vertex, index, uniform and indirect buffers.
template <class T>
BufferRange handle(const View<T>& view) {
  const detail::RawView& raw = detail::raw(view);
  return {detail::buffer_handle(raw), raw.offset, raw.bytes()};
}

/// The whole texture. One of `Rgba8Srgb` that Weft has made has the format RGBA8Unorm, and allows an sRGB view.
template <class Texel>
WGPUTexture handle(const Texture<Texel>& texture) {
  return detail::texture_handle(detail::raw(texture));
}

/// Moves the recorded work into the caller's encoder, which must have no pass open, and empties the list. The work runs
/// when the caller submits. Reads and timed scopes need `Commands::submit`.
void encode(Commands& commands, WGPUCommandEncoder encoder);

/// The draws of a list whose targets were a `PassLayout`. Keep it until the encoder has been finished.
class [[nodiscard]] PassDraws {
 public:
  /// The pass must have that layout. The draws set its pipeline, its bind groups 0 and 1, its index buffer and its
  /// stencil reference. They leave its viewport and its scissor alone unless their options have one.
  void encode(WGPURenderPassEncoder pass) const;

 private:
  friend struct detail::Internals;
  explicit PassDraws(std::shared_ptr<const detail::CallersDraws> state) : state_(std::move(state)) {}

  std::shared_ptr<const detail::CallersDraws> state_;
};

/// Does what `encode` does, but keeps back the draws for the pass that the caller begins next. It throws if one of
/// them reads what a later command writes.
PassDraws encode_draws(Commands& commands, WGPUCommandEncoder encoder);

/// One entry point of WGSL text. Throws with the compiler's message if the text is wrong.
class WgslKernel {
 public:
  WgslKernel(const Device& device, std::string_view source, std::string_view entry_point = "main");

 private:
  friend struct detail::Internals;
  std::shared_ptr<detail::WgslModule> state_;
};

/// What is bound to one binding of a `WgslKernel`. The three functions below make one.
class WgslBinding {
  friend struct detail::Internals;
  explicit WgslBinding(detail::WgslArgument state) : state_(std::move(state)) {}

  detail::WgslArgument state_;
};

/// For `var<uniform>`. The value is copied.
template <class T>
  requires std::is_trivially_copyable_v<T>
WgslBinding uniform(const T& value) {
  const std::span<const std::byte> bytes = std::as_bytes(std::span(&value, 1));
  return detail::Internals::make<WgslBinding>(
      detail::WgslArgument{detail::WgslArgument::Kind::uniform, {}, {bytes.begin(), bytes.end()}});
}

/// For `var<storage, read>` and `var<storage, read_write>`. The WGSL is run as it is, so the view must not be empty or
/// have its count on the device, and must start at a multiple of `Limits::binding_alignment` bytes.
template <class T>
WgslBinding storage(const View<T>& view) {
  return detail::Internals::make<WgslBinding>(
      detail::WgslArgument{detail::WgslArgument::Kind::storage, detail::raw(view)});
}

template <class T>
WgslBinding mut_storage(const View<T>& view) {
  return detail::Internals::make<WgslBinding>(
      detail::WgslArgument{detail::WgslArgument::Kind::mut_storage, detail::raw(view)});
}

/// `bindings` go to `@group(0) @binding(0)`, 1 and so on. Each axis has at most 65,535 workgroups.
void dispatch_groups(Commands& commands, const WgslKernel& kernel, std::initializer_list<WgslBinding> bindings,
                     Grid groups);

}  // namespace weft::webgpu
