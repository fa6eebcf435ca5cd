#include <weft/graphics.hpp>
#include <weft/render/particle_painter.hpp>

#include "render/painter_kernels.weft.hpp"
#include "render/sprites_test.hpp"

namespace weft::render {
namespace {

std::vector<std::string> painting_device_names() {
  std::vector<std::string> names = test::device_names();
  std::erase(names, "cuda");
  return names;
}

class Painter : public WithSprites {
 protected:
  std::vector<vec4h> painted() {
    commands.submit();
    return image.read();
  }

  ParticlePainter painter{device};
  Texture<vec4h> image{device, {48, 32}};
  Texture<Depth32> depth{device, {48, 32}};
};
WEFT_TEST_ON(Painter, painting_device_names());

TEST_P(Painter, DrawsWhatTheRendererDoes) {
  using enum Look::Blend;
  const Mesh corner{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {{0, 1, 3}, {1, 2, 3}, {2, 0, 3}}};
  const vec4f color(0.5F, 0.3F, 0.1F, 0.8F);
  const std::vector<Look> looks{
      {.blend = alpha, .color = color, .size = {2, 1}, .angle = 0.6},
      {.blend = premultiplied, .color = color, .size = 12, .is_sized_in_pixels = true},
      {.color = vec4f(0.3F), .size = 2, .angle = 1, .facing = {1, 1, 2}, .texture = {2, 2, {~0U, 0, 0xff0000ff, 0}}},
      {.blend = masked, .color = color, .size = 3},
      {.blend = alpha, .color = color, .size = 1, .is_ribbon = true},
      {.blend = opaque, .color = color, .size = 1.5, .angle = 2, .mesh = corner}};
  for (size_t i = 0; i < looks.size(); ++i) {
    system = effects::System(device);
    show(looks[i], "vec3(f32(index) - 1, 0.3 * f32(index * index) - 0.5, -f32(index))", 3);
    clear(commands, image, {});
    clear(commands, depth, 1.0F);
    painter.draw(commands, system, viewpoint(camera, settings), {image, depth});
    f32 difference = 0;
    for (u32 k = 0; const vec4h pixel : painted()) {
      difference += distance(vec4f(pixel).xyz(), at(k % 48, k / 48));
      ++k;
    }
    EXPECT_LT(difference, 0.08F * all_red()) << i;
  }
}

TEST_P(Painter, ARibbonsCornerBlendsOnce) {
  for (const vec3f facing : {vec3f(), vec3f(0, 0, 1)}) {
    for (const auto& [points, slope] : {std::pair{3U, 1.0F}, {21U, 1.0F}, {21U, 1.6F}}) {
      system = effects::System(device);
      const std::string x = "(4 * f32(index) / " + std::to_string(points - 1) + " - 2)";
      std::string place = "vec3(" + x;
      place.append(", 1 - ").append(std::to_string(slope)).append(" * abs").append(x).append(", 0)");
      show({.blend = Look::Blend::alpha,
            .color = vec4f(1, 0, 0, 0.3F),
            .size = 1,
            .facing = facing,
            .softness = 0,
            .is_ribbon = true},
           Expr<vec3f>(place), points);
      clear(commands, image, {});
      painter.draw(commands, system, viewpoint(camera, settings), {image});
      const std::vector<vec4h> pixels = painted();
      for (u32 k = 0; k < pixels.size(); ++k) {
        ASSERT_LT(at(k % 48, k / 48).x, 0.31F) << k << " with " << points;
        ASSERT_LT(vec4f(pixels[k]).x, 0.31F) << k << " with " << points;
      }
      for (u32 y = 6; y < 12; ++y) {
        EXPECT_GT(at(24, y).x, 0.25F) << "the corner has no gap";
        EXPECT_GT(vec4f(pixels[y * 48 + 24]).x, 0.25F);
      }
    }
  }
}

TEST_P(Painter, TestsAgainstADepthThatMayBeReversed) {
  show({.color = vec4f(0.5F, 0, 0, 1), .size = 1, .softness = 0}, "vec3(2 * f32(index) - 1, 0, 2 - 4 * f32(index))", 2);
  for (const mat4x4f& projection : {perspective(0.2F, 1.5F, 1, 50), perspective(0.2F, 1.5F, 50, 1),
                                    orthographic(6, 4, 0, 50), orthographic(6, 4, 50, 0)}) {
    const vec4f wall = projection * vec4f(0, 0, -20, 1);
    clear(commands, image, {});
    clear(commands, depth, wall.z / wall.w);
    painter.draw(commands, system, {look_at({0, 0, 20}, {}), projection}, {image, depth});
    const std::vector<vec4h> pixels = painted();
    EXPECT_EQ(vec4f(pixels[16 * 48 + 15]).x, 0.5F);
    EXPECT_EQ(vec4f(pixels[16 * 48 + 31]).x, 0);
  }
}

TEST_P(Painter, TakesAFragmentFunction) {
  show({.color = vec4f(0.25F), .size = 2, .is_visible = false}, "vec3(3 * f32(index) - 1.5, 0, 0)", 2);
  const Buffer reds(device, std::vector{0.5F, 0.75F});
  painter.draw(commands, system, "0", viewpoint(camera, settings), image, test::painting::rings, {reds});
  const std::vector<vec4h> pixels = painted();
  EXPECT_EQ(vec4f(pixels[16 * 48 + 12]).xyz(), vec3f());
  EXPECT_EQ(vec4f(pixels[10 * 48 + 12]).xyz(), vec3f(0.5F, 0.25F, 0));
  EXPECT_EQ(vec4f(pixels[10 * 48 + 36]).xyz(), vec3f(0.75F, 0.25F, 0));
}

}  // namespace
}  // namespace weft::render
