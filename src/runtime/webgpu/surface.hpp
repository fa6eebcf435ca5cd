// Shows pictures in a window straight from a WebGPU device. This header needs none of WebGPU's.
#pragma once

#include <memory>
#include <optional>
#include <weft/texture.hpp>

namespace weft::detail {

/// It has a window of X11, or else a surface of Wayland.
struct NativeWindow {
  void* display = nullptr;
  u64 x11_window = 0;
  void* wayland_surface = nullptr;
};

class Surface {
 public:
  /// Returns null if the device cannot show pictures in that window, which must outlive the result.
  static std::unique_ptr<Surface> open(const Device& device, const NativeWindow& window);

  virtual ~Surface() = default;

  /// Returns the sRGB target that is shown next, or nothing if the window takes no picture just now. Let go of it once
  /// `present` has returned.
  virtual std::optional<RawTexture> next_target(vec2u size) = 0;

  /// Shows that target after the work that has been submitted, in step with the display.
  virtual void present() = 0;
};

}  // namespace weft::detail
