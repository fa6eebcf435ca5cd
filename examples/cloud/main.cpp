// `cloud` opens a window: drag to look round. `cloud --out cloud.png` needs none.
#include <imgui.h>

#include <iostream>
#include <weft/window.hpp>

#include "cloud.weft.hpp"

int main(int argc, char** argv) try {
  using namespace weft;
  const Device device = Device::open();
  Window window(device, with_arguments({.title = "Cloud", .size = {960, 540}}, argc, argv));
  const Texture<f32> density(device, {120, 60, 80}, {.label = "density"});
  const Texture<vec4h> lit(device, density.size(), {.label = "lit cloud"});

  Commands commands(device);
  commands.dispatch_threads(cloud::shape_cloud, {density}, density.size());

  render::Camera camera{.position = {0.3F, 0.1F, 3.6F}, .target = {0, -0.05F, 0}};
  f32 sun_angle = 0.5F;
  while (window.next_frame()) {
    if (ImGui::SliderAngle("sun", &sun_angle) || window.frame_number() == 0) {
      const vec3f toward_sun = normalize(vec3f(cos(sun_angle), 0.8F, sin(sun_angle)));
      commands.dispatch_threads(cloud::light_cloud, {toward_sun, density, Sampling{}, lit}, lit.size());
    }
    window.orbit(camera);
    if (window.input().was_pressed(Key::escape)) window.close();

    const mat4x4f to_clip =
        perspective(camera.field_of_view, window.aspect(), 0.1F) * look_at(camera.position, camera.target);
    commands.draw(cloud::draw_cloud, {cloud::Eye{inverse(to_clip), vec2f(window.size())}, lit, Sampling{}},
                  window.color(), {.vertices = 3});
    window.present(commands);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
