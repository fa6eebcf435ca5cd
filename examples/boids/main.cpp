// `boids` opens a window. `boids --frames 3 --out boids.png` needs none.
#include <imgui.h>

#include <iostream>
#include <weft/window.hpp>

#include "boids.weft.hpp"

namespace {

using namespace weft;

/// The birds start in eddies.
std::vector<boids::Boid> first_flock(u32 count) {
  std::vector<boids::Boid> flock(count);
  for (u32 i = 0; i < count; ++i) {
    Random random(1, i);
    const vec2f place = boids::half_sky * (2.0F * vec2f{random.uniform(), random.uniform()} - 1.0F);
    const vec2f slope(simplex_noise(0.6F * place + vec2f(0.01F, 0)) - simplex_noise(0.6F * place),
                      simplex_noise(0.6F * place + vec2f(0, 0.01F)) - simplex_noise(0.6F * place));
    flock[i] = {place, 0.3F * normalize(vec2f(slope.y, -slope.x))};
  }
  return flock;
}

}  // namespace

int main(int argc, char** argv) try {
  const Device device = Device::open();
  Window window(device, with_arguments({.title = "Boids", .samples = 4}, argc, argv));

  View<boids::Boid> flock = Buffer(device, first_flock(2500), "flock");
  View<boids::Boid> spare = Buffer<boids::Boid>(device, flock.size(), "spare flock");
  const Buffer outline(device, std::array<vec2f, 4>{{{-0.012F, 0.009F}, {0.02F, 0}, {-0.006F, 0}, {-0.012F, -0.009F}}});
  boids::Rules rules;

  while (window.next_frame()) {
    ImGui::SetNextWindowPos({10, 10}, ImGuiCond_Once);
    ImGui::Begin("Rules", nullptr, ImGuiWindowFlags_AlwaysAutoResize);
    ImGui::SliderFloat("cohesion", &rules.cohesion, 0, 10);
    ImGui::SliderFloat("alignment", &rules.alignment, 0, 10);
    ImGui::SliderFloat("separation", &rules.separation, 0, 2);
    ImGui::End();
    if (window.input().was_pressed(Key::escape)) window.close();

    Commands commands(device);
    rules.dt = min(window.frame_seconds(), 1 / 30.0F);
    commands.dispatch_over(boids::step_flock, {rules, flock, spare}, flock);
    std::swap(flock, spare);

    window.clear(commands, from_hex(0x10141f));
    commands.draw(boids::draw_birds, {window.aspect(), outline, flock}, window.color(),
                  {.topology = PrimitiveTopology::triangle_strip});
    window.present(commands);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
