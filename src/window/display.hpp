// A window of the desktop, through GLFW.
#pragma once

#include <weft/window.hpp>

#include "runtime/webgpu/surface.hpp"

struct GLFWwindow;

namespace weft::detail {

/// It needs a context of Dear ImGui for as long as it lives.
class Display {
 public:
  /// Throws an `InputError` if there is no display.
  Display(const Device& device, const WindowOptions& options);
  Display(const Display&) = delete;
  Display& operator=(const Display&) = delete;
  ~Display();

  /// Waits up to so long for something to happen, and for as long as the window has no pixels.
  WindowInput take_input(f64 seconds);

  bool is_closed() const;
  vec2u size() const;
  void set_title(const std::string& title);

  /// Submits `commands`, and then shows what they leave in `frame`.
  void show(Commands& commands, const Texture<Rgba8Srgb>& frame);

  bool has_surface() const { return surface_ != nullptr; }

 private:
  struct Glfw {
    Glfw();
    Glfw(const Glfw&) = delete;
    Glfw& operator=(const Glfw&) = delete;
    ~Glfw();
  };

  static Display& of(GLFWwindow* window);
  void open(const WindowOptions& options, int client_api);
  void listen();
  void press(Key key, int action, bool is_taken);
  void move_pointer(vec2f place);
  void show_from_host(const Texture<Rgba8Srgb>& frame);

  Glfw glfw_;  ///< It destroys the window.
  GLFWwindow* window_ = nullptr;
  std::unique_ptr<Surface> surface_;
  WindowInput input_;
  bool knows_pointer_ = false;
};

}  // namespace weft::detail
