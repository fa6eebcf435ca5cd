// display.sh drives this program, which prints what its window tells it.
#include <imgui.h>

#include <iostream>
#include <weft/window.hpp>

int main(int argc, char** argv) try {
  using namespace weft;
  const Device device = Device::open();
  Window window(device, with_arguments({.title = "probe", .size = {320, 200}}, argc, argv));
  std::cout << std::unitbuf << (window.presents_from_device() ? "from the device\n" : "through the host\n");
  render::Camera camera{.position = {0, 0, 5}};
  vec3f background(1, 0, 0);
  vec2u size;
  while (window.next_frame(0.02)) {
    ImGui::SetNextWindowPos({0, 0});
    ImGui::Begin("panel", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_AlwaysAutoResize);
    if (ImGui::Button("Blue", {60, 40})) background = {0, 0, 1};
    ImGui::End();

    const WindowInput& input = window.input();
    if (std::exchange(size, window.size()) != window.size()) std::cout << "size " << size.x << ' ' << size.y << '\n';
    if (input.was_pressed(Key::mouse_left)) std::cout << "click " << input.pointer.x << ' ' << input.pointer.y << '\n';
    if (input.was_pressed(Key::w) && input.is_held(Key::left_shift)) std::cout << "shift and W\n";
    if (input.typed == U"W") std::cout << "typed W\n";
    if (input.was_pressed(Key::escape)) window.close();
    window.orbit(camera);
    if (camera.position.x < -1 && camera.position.y > 1) std::cout << "from the upper left\n";
    if (length(camera.position) < 4.9F) std::cout << "closer\n";

    Commands commands(device);
    window.clear(commands, background);
    window.present(commands);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
