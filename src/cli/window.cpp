#include "cli/window.hpp"

#include <GLFW/glfw3.h>

namespace weft::cli {
namespace {

/// GLFW loads OpenGL when a window opens, so the command also runs where that is not installed.
#define WEFT_GL(function) reinterpret_cast<decltype(&(function))>(glfwGetProcAddress(#function))

/// Its rows go from the top. `top` is from -1 to 1.
void draw_pixels(const void* pixels, GLenum format, vec2i size, vec2f scale, f32 top) {
  WEFT_GL(glRasterPos2f)(-1, top);
  WEFT_GL(glPixelZoom)(scale.x, -scale.y);
  WEFT_GL(glDrawPixels)(size.x, size.y, format, GL_UNSIGNED_BYTE, pixels);
}

[[noreturn]] void refuse_window(std::string_view problem) {
  const char* cause = nullptr;
  glfwGetError(&cause);
  const std::string reason = cause != nullptr ? cause : "no reason is given";
  glfwTerminate();
  refuse_input("weft view", "{} ({}). `weft run` draws pictures with no window", problem, reason);
}

}  // namespace

Window::Window(const std::string& title, vec2u size) {
  if (glfwInit() == GLFW_FALSE) refuse_window("there is no display");
  window_ = glfwCreateWindow(static_cast<int>(size.x), static_cast<int>(size.y), title.c_str(), nullptr, nullptr);
  if (window_ == nullptr) refuse_window("the display cannot open an OpenGL window");
  glfwMakeContextCurrent(window_);
  glfwSetWindowUserPointer(window_, this);
  glfwSetKeyCallback(window_, [](GLFWwindow* window, int key, int, int action, int) {
    if (action != GLFW_RELEASE) of(window).press(key, action == GLFW_REPEAT);
  });
  glfwSetCharCallback(window_, [](GLFWwindow* window, unsigned character) { of(window).type(character); });
  glfwSetCursorPosCallback(window_, [](GLFWwindow* window, double x, double y) { of(window).drag(vec2f(x, -y)); });
  glfwSetScrollCallback(window_,
                        [](GLFWwindow* window, double, double y) { of(window).input_.zoom += static_cast<f32>(y); });
  glfwSetWindowRefreshCallback(window_, [](GLFWwindow* window) { of(window).input_.is_exposed = true; });
}

Window::~Window() { glfwTerminate(); }

Window& Window::of(GLFWwindow* window) { return *static_cast<Window*>(glfwGetWindowUserPointer(window)); }

vec2u Window::size() const {
  vec2i size;
  glfwGetFramebufferSize(window_, &size.x, &size.y);
  return vec2u(clamp(size, 1, 8192));
}

void Window::press(int key, bool is_repeat) {
  constexpr f32 nudge = 0.04F;
  if (key == GLFW_KEY_SPACE && !is_repeat) input_.keys.push_back(Input::Key::pause);
  if (key == GLFW_KEY_ESCAPE) input_.keys.push_back(Input::Key::quit);
  if (key == GLFW_KEY_LEFT || key == GLFW_KEY_RIGHT) input_.turn.x += key == GLFW_KEY_LEFT ? -nudge : nudge;
  if (key == GLFW_KEY_DOWN || key == GLFW_KEY_UP) input_.turn.y += key == GLFW_KEY_DOWN ? -nudge : nudge;
}

/// Letters go by what they type, so that they are right on any keyboard.
void Window::type(unsigned character) {
  switch (character) {
    case '.':
    case 's':
    case 'S': return input_.keys.push_back(Input::Key::step);
    case 'r':
    case 'R': return input_.keys.push_back(Input::Key::restart);
    case 'h':
    case 'H': return input_.keys.push_back(Input::Key::home);
    case 'q':
    case 'Q': return input_.keys.push_back(Input::Key::quit);
    default: input_.zoom += character == '+' || character == '=' ? 1.0F : character == '-' ? -1.0F : 0.0F;
  }
}

void Window::drag(vec2f pointer) {
  vec2i size;
  glfwGetWindowSize(window_, &size.x, &size.y);
  const vec2f moved = (pointer - pointer_) / static_cast<f32>(max(size.y, 1));
  if (glfwGetMouseButton(window_, GLFW_MOUSE_BUTTON_LEFT) == GLFW_PRESS) input_.turn += moved;
  if (glfwGetMouseButton(window_, GLFW_MOUSE_BUTTON_RIGHT) == GLFW_PRESS) input_.shift += moved;
  pointer_ = pointer;
}

Input Window::take_input(double seconds) {
  if (seconds > 0) glfwWaitEventsTimeout(seconds);
  glfwPollEvents();
  if (glfwWindowShouldClose(window_) == GLFW_TRUE) input_.keys.push_back(Input::Key::quit);
  return std::exchange(input_, {});
}

void Window::show(const render::Picture& picture, vec2u area, const formats::Image& panel, const std::string& title) {
  const vec2f whole(size());
  const vec2i drawn(picture.width, picture.height);
  WEFT_GL(glViewport)(0, 0, static_cast<int>(whole.x), static_cast<int>(whole.y));
  WEFT_GL(glPixelStorei)(GL_UNPACK_ALIGNMENT, 1);
  draw_pixels(picture.pixels.data(), GL_RGBA, drawn, vec2f(area) / vec2f(drawn), 1);
  draw_pixels(panel.pixels.data(), GL_RGB, {panel.width, panel.height}, vec2f(1),
              min(2 * static_cast<f32>(panel.height) / whole.y - 1, 1.0F));
  glfwSwapBuffers(window_);
  glfwSetWindowTitle(window_, title.c_str());
}

}  // namespace weft::cli
