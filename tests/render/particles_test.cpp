#include "render/sprites_test.hpp"

namespace weft::render {
namespace {

using Sprites = WithSprites;
using ManySprites = Sprites;

const vec4f dim_red(0.5F, 0, 0, 1);

TEST_P(Sprites, AlphaBlendsFromFarToNearAcrossEffectsAndLightAdds) {
  const auto disc = [](vec4f color, Look::Blend blend) {
    return Look{.blend = blend, .color = color, .size = 2, .softness = 0};
  };
  show(disc({0.5F, 0, 0, 0.5F}, Look::Blend::alpha), {0, 0, 1});
  show(disc({0, 0.5F, 0, 1}, Look::Blend::alpha), {0, 0, -1});
  show(disc({0, 0, 0.4F, 1}, Look::Blend::additive));
  EXPECT_THAT(at(24, 16), is_near(vec3f(0.25F, 0.25F, 0.2F), 0.01F));
  EXPECT_EQ(at(24, 6), vec3f());
}

TEST_P(Sprites, ABodyHidesWhatIsBehindIt) {
  rigid::World world(device);
  world.add(rigid::fixed(rigid::Box{{3, 9, 1}}, {-1.5F, 0, 0}));
  show({.color = dim_red, .size = 1, .softness = 0, .light = 0},
       "vec3(2 * f32(index % 2) - 1, 2 * f32(index / 2) - 1, 2 - 4 * f32(index / 2))", 4);
  picture = renderer.draw({world, system}, camera);
  for (const vec2u seen : {vec2u(15, 25), vec2u(33, 25), vec2u(31, 9)}) EXPECT_NEAR(at(seen.x, seen.y).x, 0.5, 0.01);
  EXPECT_EQ(at(17, 9).x, 0);
}

TEST_P(Sprites, ATextureStandsUprightAndAFlipbookTurns) {
  constexpr u32 red = 0xff0000bc;
  constexpr u32 green = 0xff00bc00;
  show({.size = 2, .frame = t::id.as<f32>() + 2.5, .texture = {2, 2, {red, green, 0, red}, {2, 1}}},
       {3 * t::index.as<f32>() - 1.5, 0, 0}, 2);
  EXPECT_THAT(at(12, 9), is_near(vec3f(0.5F, 0, 0), 0.02F));
  EXPECT_EQ(at(12, 22), vec3f());
  EXPECT_THAT(at(36, 9), is_near(vec3f(0, 0.5F, 0), 0.02F));
  EXPECT_THAT(at(36, 22), is_near(vec3f(0.5F, 0, 0), 0.02F));
}

TEST_P(Sprites, ARibbonHasNoGapsAndNoOverlaps) {
  show({.color = dim_red, .size = 0.6, .softness = 0, .is_ribbon = true},
       "1.5 * rotate([1, 0, 0], [0, 0, 1], 0.3 * f32(index))", 20);
  for (int i = 1; i < 55; ++i) {
    const f32 turn = 0.1F * static_cast<f32>(i);
    EXPECT_NEAR(at(static_cast<u32>(24 + 12 * cos(turn)), static_cast<u32>(16 - 12 * sin(turn))).x, 0.5, 0.01) << turn;
  }
  EXPECT_EQ(at(24, 16), vec3f());
}

TEST_P(ManySprites, AStreakTrailsBehindAndAFlatSpriteIsForeshortened) {
  show({.color = dim_red, .size = 0.5, .stretch = 1, .softness = 0}, {0, 1, 0}, 1, {2e5, 0, 0});
  EXPECT_NEAR(at(29, 8).x, 0.5, 0.01);
  EXPECT_EQ(at(20, 8).x + at(43, 8).x + at(32, 11).x, 0);
  system.remove("0");
  show({.color = dim_red, .size = 3, .facing = {0, std::sqrt(3.0), 1}, .softness = 0});
  EXPECT_NEAR(at(32, 16).x + at(24, 19).x, 1, 0.02);
  EXPECT_EQ(at(24, 22).x, 0);
}

TEST_P(ManySprites, AFlatSpriteHasPerspectiveAndALoneOneIsFramed) {
  show({.color = dim_red, .size = {2, 20}, .facing = {0, 1, 0}, .texture = {1, 1, {0xffffffff}}}, {0, -1, 0});
  EXPECT_NEAR(at(37, 31).x, 0.5, 0.01);
  EXPECT_EQ(at(31, 22).x, 0);
  system.remove("0");
  show({.color = dim_red, .size = 30, .softness = 0});
  picture = renderer.draw(system);
  EXPECT_NEAR(at(24, 16).x, 0.5, 0.01);
  EXPECT_EQ(at(2, 16).x, 0);
}

TEST_P(Sprites, AnAngleTurnsAStretchedSprite) {
  // The texture's top half is red. Its streak runs to the right, from x = 0 to 1.
  const effects::Texture top_half{1, 8, {~0U, ~0U, ~0U, ~0U, 0, 0, 0, 0}};
  for (const vec3f facing : {vec3f(), vec3f(0, 0, 1)}) {
    show({.color = dim_red, .size = 2, .stretch = 1, .facing = facing, .texture = top_half}, 0, 1, {1e5, 0, 0});
    EXPECT_NEAR(at(38, 11).x + at(38, 21).x, 1, 0.02);
    EXPECT_EQ(at(18, 11).x + at(18, 21).x, 0);
    system.remove("0");
    show({.color = dim_red,
          .size = 2,
          .angle = std::numbers::pi / 2,
          .stretch = 1,
          .facing = facing,
          .texture = top_half},
         0, 1, {1e5, 0, 0});
    EXPECT_NEAR(at(38, 11).x + at(18, 11).x, 1, 0.02);
    EXPECT_EQ(at(38, 21).x + at(18, 21).x, 0);
    system.remove("0");
  }
}

TEST_P(Sprites, ARibbonLiesFlatOrTwistsWithNoGapsAndNoOverlaps) {
  const Expr<vec3f> line = "vec3(0.5 * f32(index) - 2.5, 0, 0)";
  // Each leans 60 degrees from the eye, and so is half as wide.
  for (const Look& look : {Look{.facing = {0, std::sqrt(3.0), 1}}, Look{.angle = std::numbers::pi / 3}}) {
    show({.color = dim_red, .size = 3, .angle = look.angle, .facing = look.facing, .softness = 0, .is_ribbon = true},
         line, 11);
    for (u32 x = 8; x < 40; ++x) {
      EXPECT_NEAR(at(x, 13).x + at(x, 18).x, 1, 0.02) << x;
      EXPECT_EQ(at(x, 8).x + at(x, 23).x, 0) << x;
    }
    system.remove("0");
  }
  show({.color = dim_red, .size = 0.6, .facing = {0, 0, 1}, .softness = 0, .is_ribbon = true},
       "1.5 * rotate([1, 0, 0], [0, 0, 1], 0.3 * f32(index))", 20);
  for (int i = 1; i < 55; ++i) {
    const f32 turn = 0.1F * static_cast<f32>(i);
    EXPECT_NEAR(at(static_cast<u32>(24 + 12 * cos(turn)), static_cast<u32>(16 - 12 * sin(turn))).x, 0.5, 0.01) << turn;
  }
}

TEST_P(ManySprites, WhatReachesPastTheEyeIsDrawnAsFarAsItIsInFront) {
  // Each is 1 m wide and 1 m below the eye, and runs from z = 0 to 60.
  const auto expect_road = [&] {
    EXPECT_NEAR(at(24, 26).x + at(29, 31).x, 1, 0.02);
    EXPECT_EQ(at(24, 22).x + at(33, 26).x, 0);
    system.remove("0");
  };
  show({.color = dim_red, .size = {1, 60}, .facing = {0, 1, 0}, .texture = {1, 1, {~0U}}}, {0, -1, 30});
  expect_road();
  show({.color = dim_red, .size = 1, .facing = {0, 1, 0}, .softness = 0, .is_ribbon = true},
       "vec3(0, -1, 60 * f32(index))", 2);
  expect_road();
  show({.color = dim_red, .size = 0.2, .stretch = 1, .texture = {1, 1, {~0U}}}, {0, -1, 0}, 1, {0, 0, 6e6});
  EXPECT_NEAR(at(24, 29).x, 0.5, 0.01);
  EXPECT_EQ(at(24, 18).x, 0);
}

TEST_P(ManySprites, LightGoesByAreaBelowAPixelTooAndNoneIsLostInACrowd) {
  const Expr<vec3f> scattered{t::uniform(-1, 1), t::uniform(-1, 1), 0};
  show({.color = dim_red, .size = 2});
  const f32 of_one = all_red();
  system.remove("0");
  show({.color = dim_red, .size = 0.005}, scattered, 160'000);
  EXPECT_NEAR(all_red(), of_one, 5e-3F * of_one);
  system.remove("0");
  show({.color = vec4f(4e-6F, 0, 0, 1), .size = 0.6, .softness = 0}, 0, 100'000);
  EXPECT_NEAR(at(24, 16).x, 0.4, 0.01);
}

TEST_P(ManySprites, OnlyWhatIsBrighterThanWhiteBlooms) {
  settings.bloom = 0.3F;
  renderer = Renderer(device, settings);
  show({.color = dim_red, .size = 1});
  EXPECT_EQ(at(29, 16).x, 0);
  show({.color = vec4f(50, 0, 0, 1), .size = 1});
  EXPECT_GT(at(29, 16).x, at(33, 16).x);
  EXPECT_GT(at(33, 16).x, 0);
}

TEST_P(ManySprites, WhatIsNotFiniteOrIsBehindTheEyeIsLeftOut) {
  show({.color = dim_red, .size = 1}, "vec3(0, 0, index == 0 ? 25 : exp(100 * f32(index)))", 2);
  show({.color = "sqrt(-1 - age)", .size = 1});
  EXPECT_EQ(all_red(), 0);
  picture = renderer.draw(system);
  EXPECT_GT(all_red(), 0) << "a framing camera finds the one that is finite";
}

std::vector<std::string> devices_but_checked() {
  std::vector<std::string> names = test::device_names();
  std::erase(names, "checked");
  return names;
}

WEFT_TEST_ON(Sprites, test::device_names());
WEFT_TEST_ON(ManySprites, devices_but_checked());

}  // namespace
}  // namespace weft::render
