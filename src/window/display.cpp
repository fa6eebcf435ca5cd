#include "window/display.hpp"

#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <dlfcn.h>

#include "base/fail.hpp"
#include "window/controls.hpp"
#include "window_kernels.weft.hpp"

namespace weft::detail {
namespace {

static_assert(static_cast<int>(Key::mouse_middle) == GLFW_MOUSE_BUTTON_MIDDLE &&
              static_cast<int>(Key::z) == GLFW_KEY_Z && static_cast<int>(Key::end) == GLFW_KEY_END &&
              static_cast<int>(Key::f12) == GLFW_KEY_F12 && static_cast<int>(Key::right_alt) == GLFW_KEY_RIGHT_ALT);

/// GLFW loads OpenGL when a window opens, so a program also starts where that is not installed.
#define WEFT_GL(function) reinterpret_cast<decltype(&(function))>(glfwGetProcAddress(#function))

[[noreturn]] void refuse_display(std::string_view problem) {
  const char* cause = nullptr;
  glfwGetError(&cause);
  refuse_input("the window", "{} ({})", problem, cause != nullptr ? cause : "no reason is given");
}

/// A build of GLFW has the functions of one window system, or of several, of which one gives a result.
template <class Result, class... Args>
Result native_handle(const char* function, Args... args) {
  void* const found = dlsym(RTLD_DEFAULT, function);
  return found != nullptr ? reinterpret_cast<Result (*)(Args...)>(found)(args...) : Result{};
}

std::optional<NativeWindow> native_window(GLFWwindow* window) {
  if (auto* display = native_handle<void*>("glfwGetX11Display"))
    return NativeWindow{.display = display, .x11_window = native_handle<unsigned long>("glfwGetX11Window", window)};
  if (auto* display = native_handle<void*>("glfwGetWaylandDisplay"))
    return NativeWindow{.display = display, .wayland_surface = native_handle<void*>("glfwGetWaylandWindow", window)};
  return std::nullopt;
}

}  // namespace

Display::Glfw::Glfw() {
  if (glfwInit() == GLFW_FALSE) refuse_display("there is no display, so frames can only be written to files");
}

Display::Glfw::~Glfw() { glfwTerminate(); }

void Display::open(const WindowOptions& options, int client_api) {
  glfwDestroyWindow(window_);
  glfwWindowHint(GLFW_CLIENT_API, client_api);
  glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
  window_ = glfwCreateWindow(static_cast<int>(options.size.x), static_cast<int>(options.size.y), options.title.c_str(),
                             nullptr, nullptr);
  if (window_ == nullptr) refuse_display("the display cannot open one");
}

Display::Display(const Device& device, const WindowOptions& options) {
  open(options, GLFW_NO_API);
  if (const std::optional<NativeWindow> native = native_window(window_)) surface_ = Surface::open(device, *native);
  if (!surface_) {
    open(options, GLFW_OPENGL_API);
    glfwMakeContextCurrent(window_);
    glfwSwapInterval(1);
  }
  listen();
  ImGui_ImplGlfw_InitForOther(window_, true);  // Its callbacks pass everything on to those above.
  glfwShowWindow(window_);
}

Display::~Display() { ImGui_ImplGlfw_Shutdown(); }

Display& Display::of(GLFWwindow* window) { return *static_cast<Display*>(glfwGetWindowUserPointer(window)); }

void Display::listen() {
  glfwSetWindowUserPointer(window_, this);
  glfwSetKeyCallback(window_, [](GLFWwindow* window, int key, int, int action, int) {
    if (key != GLFW_KEY_UNKNOWN) of(window).press(static_cast<Key>(key), action, Controls::take_keys());
  });
  glfwSetMouseButtonCallback(window_, [](GLFWwindow* window, int button, int action, int) {
    of(window).press(static_cast<Key>(button), action, Controls::take_pointer());
  });
  glfwSetCharCallback(window_, [](GLFWwindow* window, unsigned character) {
    if (!Controls::take_keys()) of(window).input_.typed += static_cast<char32_t>(character);
  });
  glfwSetCursorPosCallback(window_, [](GLFWwindow* window, double x, double y) { of(window).move_pointer({x, y}); });
  glfwSetScrollCallback(window_, [](GLFWwindow* window, double x, double y) {
    if (!Controls::take_pointer()) of(window).input_.wheel += vec2f(x, y);
  });
}

void Display::press(Key key, int action, bool is_taken) {
  if (action == GLFW_RELEASE) std::erase(input_.held, key);
  if (action == GLFW_RELEASE || is_taken) return;
  (action == GLFW_REPEAT ? input_.repeated : input_.pressed).push_back(key);
  if (!input_.is_held(key)) input_.held.push_back(key);
}

void Display::move_pointer(vec2f place) {
  vec2i on_desktop;
  glfwGetWindowSize(window_, &on_desktop.x, &on_desktop.y);
  const vec2f pointer = place * vec2f(size()) / vec2f(max(on_desktop, 1));
  const vec2f change = std::exchange(knows_pointer_, true) ? pointer - input_.pointer : vec2f();
  input_.pointer = pointer;
  input_.pointer_change += change;
  for (u32 button = 0; button < input_.drags.size(); ++button) {
    if (input_.is_held(static_cast<Key>(button))) input_.drags[button] += change;
  }
}

WindowInput Display::take_input(f64 seconds) {
  if (seconds > 0) glfwWaitEventsTimeout(seconds);
  glfwPollEvents();
  while (!is_closed() && (size().x == 0 || size().y == 0)) glfwWaitEvents();
  ImGui_ImplGlfw_NewFrame();
  return std::exchange(input_, {.held = input_.held, .pointer = input_.pointer});
}

bool Display::is_closed() const { return glfwWindowShouldClose(window_) == GLFW_TRUE; }
void Display::set_title(const std::string& title) { glfwSetWindowTitle(window_, title.c_str()); }

vec2u Display::size() const {
  vec2i size;
  glfwGetFramebufferSize(window_, &size.x, &size.y);
  return vec2u(size);
}

void Display::show_from_host(const Texture<Rgba8Srgb>& frame) {
  const std::vector<Rgba8Srgb> pixels = frame.read();
  const vec2i size(frame.size().xy());
  WEFT_GL(glViewport)(0, 0, size.x, size.y);
  WEFT_GL(glRasterPos2f)(-1, 1);
  WEFT_GL(glPixelZoom)(1, -1);  // The rows go from the top.
  WEFT_GL(glDrawPixels)(size.x, size.y, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
  glfwSwapBuffers(window_);
}

void Display::show(Commands& commands, const Texture<Rgba8Srgb>& frame) {
  commands.submit();
  if (!surface_) return show_from_host(frame);
  const std::optional<RawTexture> target = surface_->next_target(frame.size().xy());
  if (!target) return;
  RenderTargets targets(frame);
  targets.textures = {*target};
  // The caller's list may be inside a scope that would skip this draw.
  Commands own(frame.device());
  own.draw(copy_frame, {frame}, targets, {.vertices = 3});
  own.submit();
  surface_->present();
}

}  // namespace weft::detail
