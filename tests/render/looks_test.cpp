#include "render/sprites_test.hpp"

namespace weft::render {
namespace {

using enum Look::Blend;

class Looks : public WithSprites {
 protected:
  void redraw(const Subject& subject) {
    renderer = Renderer(device, settings);
    picture = renderer.draw(subject, camera);
  }

  void start_anew() {
    system = effects::System(device);
    renderer = Renderer(device, settings);
  }

  const Mesh square{{{-0.5F, -0.5F, 0}, {0.5F, -0.5F, 0}, {0.5F, 0.5F, 0}, {-0.5F, 0.5F, 0}}, {{0, 1, 2}, {0, 2, 3}}};
};
WEFT_TEST_ON(Looks, test::fast_device_names());

TEST_P(Looks, EachBlendHasItsEquation) {
  settings.background = vec4f(0.2F, 0.2F, 0.2F, 1);
  const std::vector<std::tuple<Look::Blend, f32, vec3f>> cases{{alpha, 0.25F, {0.25F, 0.15F, 0.15F}},
                                                               {premultiplied, 0.25F, {0.55F, 0.15F, 0.15F}},
                                                               {premultiplied, 0, {0.6F, 0.2F, 0.2F}},
                                                               {multiply, 0.5F, {0.14F, 0.1F, 0.1F}},
                                                               {masked, 0.4F, vec3f(0.2F)},
                                                               {masked, 0.6F, {0.4F, 0, 0}},
                                                               {opaque, 0.1F, {0.4F, 0, 0}}};
  for (const auto& [blend, opacity, expected] : cases) {
    start_anew();
    show({.blend = blend, .color = vec4f(0.4F, 0, 0, opacity), .size = 2, .softness = 0});
    EXPECT_THAT(at(24, 16), is_near(expected, 0.006F)) << static_cast<int>(blend);
    EXPECT_THAT(at(2, 2), is_near(vec3f(0.2F), 0.003F));
  }
}

TEST_P(Looks, AGreyTextureOrAChannelGivesTheOpacity) {
  settings.background = vec4f(0, 0, 0.5F, 1);
  for (const auto& [opacity, white] :
       {std::pair{Look::Opacity::automatic, 0xffffffffU}, {Look::Opacity::green, 0xff00ff00U}}) {
    start_anew();
    show({.blend = alpha,
          .color = vec4f(0.5F, 0, 0, 1),
          .size = 4,
          .texture = {2, 1, {0xff000000, white}},
          .opacity = opacity});
    EXPECT_THAT(at(10, 16), is_near(vec3f(0, 0, 0.5F), 0.01F));
    EXPECT_THAT(at(38, 16), is_near(vec3f(0.5F, 0, 0), 0.01F));
  }
}

TEST_P(Looks, ASizeInPixelsOrAnOrthographicCameraIgnoresTheDepth) {
  for (const bool is_orthographic : {false, true}) {
    if (is_orthographic) camera.orthographic_height = 4;
    for (const f32 z : {-40.0F, 15.0F}) {
      for (const vec3f facing : {vec3f(), vec3f(0, 0, 1)}) {
        start_anew();
        show({.color = vec4f(0.5F, 0, 0, 1),
              .size = is_orthographic ? 1 : 8,
              .facing = facing,
              .texture = {1, 1, {~0U}},
              .is_sized_in_pixels = !is_orthographic},
             {0, 0, z});
        EXPECT_NEAR(all_red(), 32, 0.5) << z;
      }
    }
  }
}

TEST_P(Looks, AnOrthographicCameraShowsBodiesAndRibbonsAtOneScale) {
  camera.orthographic_height = 4;
  settings.background = vec4f();
  rigid::World world(device);
  world.add(rigid::fixed(rigid::cube(), {-2, 1, 15}));
  world.add(rigid::fixed(rigid::cube(), {2, 1, -90}));
  show({.color = vec4f(1, 0, 0, 1), .size = 0.5, .facing = {0, 0, 1}, .softness = 0, .is_ribbon = true, .light = 0},
       "vec3(4 * f32(index) - 2, -1, 10 - 30 * f32(index))", 2);
  redraw({world, system});
  const auto is_covered = [&](u32 x, u32 y) { return picture.pixels[y * 48 + x] >> 24 > 128; };
  for (u32 x = 0; x < 48; ++x) {
    EXPECT_EQ(is_covered(x, 8), (x >= 4 && x < 12) || (x >= 36 && x < 44)) << x;
    EXPECT_EQ(is_covered(x, 24), x >= 8 && x < 40) << x;
    EXPECT_FALSE(is_covered(x, 27));
  }
}

TEST_P(Looks, MeshesCutThroughOneAnotherAndBlendTheirEdgesOnce) {
  show({.blend = opaque, .color = vec4f(0.5F, 0, 0, 1), .size = 2, .facing = {1, 0, 1}, .mesh = square});
  show({.blend = opaque, .color = vec4f(0, 0.5F, 0, 1), .size = 2, .facing = {-1, 0, 1}, .mesh = square});
  EXPECT_THAT(at(21, 16), is_near(vec3f(0.5F, 0, 0), 0.01F));
  EXPECT_THAT(at(27, 16), is_near(vec3f(0, 0.5F, 0), 0.01F));
  start_anew();
  show({.color = vec4f(0.25F, 0, 0, 1), .size = {2, 2}, .mesh = square});
  EXPECT_NEAR(all_red(), 0.25 * 256, 0.6);
  for (u32 i = 0; i < 16; ++i) EXPECT_NEAR(at(16 + i, 23 - i).x, 0.25, 0.005);
}

TEST_P(Looks, AFlameKeepsItsColourByDay) {
  settings.light = day;
  start_anew();
  show({.color = vec4f(2, 0.5F, 0.05F, 1), .size = 2, .softness = 0});
  EXPECT_GT(at(24, 16).x, 0.85);
  EXPECT_LT(at(24, 16).z, 0.35);
}

TEST_P(Looks, ToneMappingIsAChoice) {
  show({.color = vec4f(0.9F, 3, 0, 1), .size = 2, .softness = 0});
  for (const auto& [curve, expected] : {std::pair{ToneMapping::none, vec3f(0.9F, 1, 0)},
                                        {ToneMapping::reinhard, {0.474F, 0.75F, 0}},
                                        {ToneMapping::filmic, {0.641F, 0.902F, 0}}}) {
    settings.tone_mapping = curve;
    redraw(system);
    EXPECT_THAT(at(24, 16), is_near(expected, 0.01F));
  }
}

TEST_P(Looks, AGlowLightsAWallByTheInverseSquareAndABodyShadesIt) {
  camera.orthographic_height = 4;
  rigid::World world(device);
  rigid::BodyDef wall = rigid::fixed(rigid::Box{{20, 20, 1}}, {0, 0, -0.5F});
  wall.colliders[0].color = vec3f(1);
  world.add(wall);
  // Their intensity is 40 discs of the radius 0.05 with a radiance of 4.
  show({.color = vec4f(4, 0, 0, 1), .size = 0.1, .softness = 0}, {0, 0, 1}, 40);
  redraw({world, system});
  for (const u32 x : {8U, 16U, 31U, 39U}) {
    const f32 square_distance = 1 + std::pow((static_cast<f32>(x) - 23.5F) / 8, 2.0F);
    EXPECT_NEAR(at(x, 16).x, 0.4 / std::pow(square_distance, 1.5), 0.012) << x;
  }
  world.add(rigid::fixed(rigid::Box{{0.1F, 9, 2}}, {0.5F, 0, 1}));
  redraw({world, system});
  EXPECT_GT(at(16, 16).x, 0.1);
  EXPECT_EQ(at(39, 16).x, 0);
}

TEST_P(Looks, SmokeCastsAShadowAndTakesOne) {
  camera.orthographic_height = 4;
  settings.light.toward_sun = {-1, 0, 1};
  settings.light.sun = vec3f(0.7F);
  rigid::World world(device);
  world.add(rigid::fixed(rigid::Box{{20, 20, 1}}, {0, 0, -0.5F}));
  world.add(rigid::fixed(rigid::Box{{1, 1, 0.1F}}, {-4.5F, 0, 3}));
  redraw(world);
  const f32 open = at(36, 8).x;
  const f32 between = at(36, 16).x;
  const f32 dark = at(12, 16).x;
  const Look smoke{.blend = alpha, .color = vec4f(1, 1, 1, 0.5F), .size = 1, .softness = 0, .shading = 1};
  show(smoke, {-1.5, 1, 3}, 2);
  show(smoke, {-1.5, -1, 3}, 2);
  redraw({world, system});
  EXPECT_NEAR((at(36, 8).x - dark) / (open - dark), 0.25, 0.05);
  EXPECT_NEAR(at(36, 16).x / between, 1, 0.1);
  const f32 lit = at(12, 24).x;
  world.add(rigid::fixed(rigid::Box{{2, 1.5F, 0.1F}}, {-6.5F, -1, 8}));
  redraw({world, system});
  EXPECT_LT(at(12, 24).x, 0.3 * lit);
  EXPECT_NEAR(at(12, 8).x, lit, 0.02);
}

}  // namespace
}  // namespace weft::render
