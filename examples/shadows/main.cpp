// `shadows` opens a window: drag to look round. `shadows --out shadows.png` needs none.
#include <imgui.h>

#include <iostream>
#include <weft/window.hpp>

#include "shadows.weft.hpp"

namespace {

using namespace weft;

constexpr f32 full_turn = 2 * std::numbers::pi_v<f32>;

struct Model {
  Buffer<shadows::Vertex> vertices;
  Buffer<u32> indices;
};

/// Makes the surface `vertex_at(uv)`, for coordinates from 0 to 1, of so many quadrilaterals.
Model grid_model(const Device& device, vec2u cells, const std::function<shadows::Vertex(vec2f)>& vertex_at) {
  std::vector<shadows::Vertex> vertices;
  std::vector<u32> indices;
  const u32 row = cells.x + 1;
  for (u32 i = 0; i < row * (cells.y + 1); ++i) {
    vertices.push_back(vertex_at(vec2f(i % row, i / row) / vec2f(cells)));
    if (i % row != 0 && i >= row) indices.insert(indices.end(), {i, i - row, i - 1, i - 1, i - row, i - row - 1});
  }
  return {{device, vertices, "vertices"}, {device, indices, "indices"}};
}

shadows::Vertex on_floor(vec2f uv) { return {{50 * uv.x - 25, 0, 50 * uv.y - 25}, {0, 1, 0}, 20.0F * uv}; }

/// It is a tube round a trefoil knot.
shadows::Vertex on_knot(vec2f uv) {
  const auto curve = [](f32 t) {
    return 0.42F * vec3f(sin(t) + 2 * sin(2 * t), cos(t) - 2 * cos(2 * t), -1.2F * sin(3 * t));
  };
  const f32 t = full_turn * uv.x;
  const vec3f along = normalize(curve(t + 0.01F) - curve(t - 0.01F));
  const vec3f side = normalize(cross(along, vec3f(0, 0, 1)));
  const vec3f normal = cos(full_turn * uv.y) * side + sin(full_turn * uv.y) * cross(along, side);
  return {curve(t) + 0.2F * normal, normal, {24 * uv.x, uv.y}};
}

}  // namespace

int main(int argc, char** argv) try {
  const Device device = Device::open();
  Window window(device, with_arguments({.title = "Shadows", .samples = 4}, argc, argv));
  const Model floor = grid_model(device, {1, 1}, on_floor);
  const Model knot = grid_model(device, {256, 32}, on_knot);
  const Texture<Rgba8Srgb> tiles(device, {256, 256}, {.levels = all_levels, .label = "tiles"});
  const Texture<Rgba8Srgb> glaze(device, {256, 256}, {.levels = all_levels, .label = "glaze"});
  const Texture<Depth32> sun_depths(device, {1024, 1024}, {.label = "sun's depths"});

  Commands commands(device);
  commands.dispatch_threads(shadows::make_patterns, {tiles.level(0), glaze.level(0)}, tiles.size());
  generate_mips(commands, tiles);
  generate_mips(commands, glaze);

  render::Camera camera{.position = {1.5F, 3.2F, 6.5F}, .target = {0.4F, 1.15F, 0}};
  f32 sun_angle = 2.3F;
  while (window.next_frame()) {
    ImGui::SliderAngle("sun", &sun_angle);
    window.orbit(camera);
    if (window.input().was_pressed(Key::escape)) window.close();

    const vec3f middle(0, 1.55F, 0);
    const vec3f toward_sun = normalize(vec3f(cos(sun_angle), 1.1F, sin(sun_angle)));
    const shadows::Lighting light{orthographic(4, 4, 0, 10) * look_at(middle + 3.0F * toward_sun, middle), toward_sun,
                                  camera.position, from_hex(0xc9d6e2)};
    const mat4x4f turned = translation(middle) * rotation_about({0, 1, 0}, 0.4F * static_cast<f32>(window.time()));

    clear(commands, sun_depths, 1.0F);
    commands.draw(shadows::draw_depths, {shadows::Placement{turned, light.to_sun_clip}, knot.vertices}, sun_depths,
                  {.indices = knot.indices, .depth = {.slope_bias = 2}});

    const mat4x4f to_clip =
        perspective(camera.field_of_view, window.aspect(), 0.1F) * look_at(camera.position, camera.target);
    const auto draw = [&](const Model& model, const mat4x4f& to_world, const Texture<Rgba8Srgb>& pattern) {
      commands.draw(shadows::draw_surface,
                    {.vertex = {shadows::Placement{to_world, to_clip}, model.vertices},
                     .fragment = {light, pattern, Sampling{.address = Addressing::repeat}, sun_depths, Sampling{}}},
                    window.targets(), {.indices = model.indices, .cull = Cull::back});
    };
    window.clear(commands, light.haze);
    draw(knot, turned, glaze);
    draw(floor, mat4x4f::identity(), tiles);
    window.present(commands);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
