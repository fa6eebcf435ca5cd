#include <weft/render.hpp>

#include "rigid/rigid_test.hpp"
#include "rigid/sample_meshes.hpp"

namespace weft::render {
namespace {

using namespace rigid;

vec3f color_at(const Picture& picture, u32 x, u32 y) {
  return unpack4x8unorm(picture.pixels.at(y * picture.width + x)).xyz();
}
bool is_red(u32 pixel) { return unpack4x8unorm(pixel).x > 2 * unpack4x8unorm(pixel).y; }

BodyDef red(BodyDef def) {
  def.colliders[0].color = vec3f(1, 0, 0);
  return def;
}

class Drawing : public InWorld {
 protected:
  Renderer renderer{device, {.width = 48, .height = 32, .samples = 4, .light = {.toward_sun = {1, 1, 0}}}};
  const Camera from_above{.position = {0, 20, 0}, .up = {0, 0, -1}, .field_of_view = 2 * std::atan(0.2F)};
};

TEST_P(Drawing, ABallAndItsShadowAreWhereGeometrySays) {
  world.add(fixed(Plane()));
  world.add(red(body(Sphere{1}, {2, 4, 0})));
  const Picture picture = renderer.draw(world, from_above);
  // A metre is 4 pixels on the floor, and 5 at the ball.
  EXPECT_TRUE(is_red(picture.pixels[16 * 48 + 34]));
  EXPECT_NEAR(static_cast<f32>(std::ranges::count_if(picture.pixels, is_red)), pi * 25, 16);
  EXPECT_LT(color_at(picture, 16, 16).x, 0.8F * color_at(picture, 16, 4).x);
  EXPECT_GT(color_at(picture, 16, 16).z, color_at(picture, 16, 16).x) << "the sky lights a shadow";
  EXPECT_EQ(renderer.draw(world, from_above).pixels, picture.pixels);
}

TEST_P(Drawing, AMovingMeshShowsItsOwnTriangles) {
  // The pieces of a sheet are 0.5% of its size thick. So seen along its plane, only they would cover any pixels.
  world.add(red(body(Mesh{{{0, -90, -90}, {0, -90, 90}, {0, 10, 0}}, {{0, 1, 2}}}, {})));
  EXPECT_EQ(std::ranges::count_if(renderer.draw(world, from_above).pixels, is_red), 0);
  world.add(red(body(test::ring_mesh(3, 0.5), {})));
  const Picture picture = renderer.draw(world, from_above);
  EXPECT_NEAR(static_cast<f32>(std::ranges::count_if(picture.pixels, is_red)), 16 * 6 * pi, 60);
  EXPECT_FALSE(is_red(picture.pixels[16 * 48 + 26]));
}

WEFT_TEST_ON(Drawing, test::device_names());

class Cameras : public Drawing {};

TEST_P(Cameras, AFrameHoldsTheSceneAtAnyScaleAndLeavesOutAStray) {
  for (const f32 scale : {0.01F, 1.0F, 300.0F}) {
    world = World(device);
    for (u32 i = 0; i < 20; ++i) world.add(red(body(cube(scale), scale * (vec3f(i % 5, i / 5, 0) + 50))));
    world.add(body(cube(scale), {0, -1e6F * scale, 0}));
    const Picture picture = renderer.draw(world);
    EXPECT_GT(std::ranges::count_if(picture.pixels, is_red), 400) << scale;
    for (u32 x = 0; x < 48; ++x)
      EXPECT_FALSE(is_red(picture.pixels[x]) || is_red(picture.pixels[31 * 48 + x])) << scale;
  }
}

TEST_P(Cameras, AnEmptyWorldIsSky) {
  const Picture picture = renderer.draw(world, Camera{.target = {0, 1, 0}});
  EXPECT_GT(color_at(picture, 24, 0).z, color_at(picture, 24, 0).x);
  EXPECT_EQ(renderer.draw(world).pixels.size(), 48U * 32);
}

TEST_P(Cameras, BadValuesAreRefused) {
  EXPECT_FAILS(Renderer(device, {.width = 0}), "picture");
  EXPECT_FAILS(renderer.draw(world, Camera{.position = {}, .target = {}}), "camera", "target");
  EXPECT_FAILS(renderer.draw(world, Camera{.field_of_view = 4}), "camera", "field of view");
  World other(open_new());
  EXPECT_FAILS(renderer.draw(other), "another device");
}

WEFT_TEST_ON(Cameras, test::fast_device_names());

}  // namespace
}  // namespace weft::render
