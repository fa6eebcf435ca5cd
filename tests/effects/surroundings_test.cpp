// Maps, cameras and pictures of depths.
#include <weft/graphics.hpp>

#include "effects_test.hpp"

namespace weft::effects {
namespace {

using Surroundings = WithSystem;
WEFT_TEST_ON(Surroundings, test::device_names());

TEST_P(Surroundings, ALinearFieldIsSampledExactlyAndHoldsOutside) {
  Map wind{.name = "wind", .size = {4, 3, 5}, .low = {-2, 0, 0}, .high = {2, 6, 5}};
  for (u32 i = 0; i < 60; ++i) wind.values.emplace_back(vec3f(vec3u(i % 4, i / 4 % 3, i / 12)), 1);
  const Map stripes{.name = "stripes", .size = {2, 1, 1}, .values = {vec4f(0), vec4f(8)}, .repeats = true};
  const Effect child{.name = "b", .spawn = {OnDeath{}}, .init = {{t::size, "sample(stripes, [-1.125, 7]).x"}}};
  play({.name = "a",
        .spawn = {Burst{50}, Burst{1}},
        .init = {{t::position, t::uniform<vec3f>(-3, 7)},
                 {t::color, t::sample("wind", t::position)},
                 {t::lifetime, "id == 50 ? 0.001 : 9"}},
        .children = {child},
        .maps = {stripes, wind}});
  run(1);
  const std::vector<vec4f> sampled = values("a", t::color);
  for (size_t i = 0; const Particle& each : system.read("a")) {
    const vec3f cell = clamp((each.position - wind.low) / vec3f(1, 2, 1) - 0.5F, vec3f(), vec3f(3, 2, 4));
    ASSERT_THAT(sampled[i++].xyz(), is_near(cell, 1e-5F));
  }
  EXPECT_THAT(values("b", t::size), testing::ElementsAre(6));
  EXPECT_FAILS(system.add({.name = "c", .init = {{t::color, "sample(wnd, position)"}}, .maps = {wind}}),
               "Did you mean 'wind'");
  EXPECT_FAILS(system.add({.name = "c", .init = {{t::color, "sample(wind, [0, 0])"}}, .maps = {wind}}), "three axes");
  wind.values[17].y = NAN;
  EXPECT_FAILS(system.add({.name = "c", .maps = {wind}}), "not finite at (1, 1, 1)");
}

TEST_P(Surroundings, ExpressionsSeeTheCameraAndNeedOne) {
  play({.name = "a",
        .spawn = {Burst{1}},
        .init = {{t::position, t::camera.position + 2 * t::camera.forward + t::camera.up}}});
  EXPECT_FAILS(system.step(), "go by the camera, and there is none");
  system.set_cameras({{look_at({1, 2, 3}, {9, 2, 3}), perspective(1, 1, 0.1F)}});
  play({.name = "own",
        .properties = {{"camera", vec3f(4, 5, 6)}},
        .spawn = {Burst{1}},
        .init = {{t::position, "camera.zyx"}}});
  run(1);
  EXPECT_THAT(system.read("a").at(0).position, is_near(vec3f(3, 3, 3), 1e-5F));
  EXPECT_EQ(system.read("own").at(0).position, vec3f(6, 5, 4));
}

TEST_P(Surroundings, AnInstanceThatNoCameraSeesWaits) {
  system.add({.name = "a", .spawn = {Rate{60}}, .visible_radius = 1});
  for (const vec3f place : {vec3f(0, 0, -5), vec3f(6.3F, 0, -5), vec3f(6.5F, 0, -5), vec3f(0, 0, 5)})
    system.start("a", {{place}});
  const Viewpoint ahead{.projection = perspective(rigid::pi / 2, 1, 0.1F)};
  system.set_cameras({ahead});
  run(3);
  system.set_cameras({ahead, {look_at({}, {0, 0, 1}), ahead.projection}});
  run(1);
  const std::vector<u32> instances = values("a", t::instance);
  for (const auto& [slot, count] : {std::pair{0U, 4}, {1U, 4}, {2U, 0}, {3U, 1}})
    EXPECT_EQ(std::ranges::count(instances, slot), count);
}

TEST_P(Surroundings, ParticlesLandOnWhatAPictureOfDepthsShows) {
  // The picture shows the half of the floor y = 0 on which x is negative. One camera has its depths reversed.
  for (const mat4x4f& projection :
       {perspective(0.9F, 1.5F, 0.5F, 50), perspective(0.9F, 1.5F, 50, 0.5F), orthographic(9, 6, 0, 20)}) {
    const Viewpoint camera{look_at({0, 5, 5}, {}), projection};
    const mat4x4f to_clip = camera.projection * camera.view;
    std::vector<f32> depths;
    for (u32 i = 0; i < 96 * 64; ++i) {
      const vec2f clip = (vec2f(vec2u(i % 96, i / 96)) + 0.5F) / vec2f(48, -32) + vec2f(-1, 1);
      const auto height_at = [&](f32 depth) { return (inverse(to_clip) * vec4f(clip, depth, 1)).y; };
      depths.push_back(i % 96 < 48 ? height_at(0) / (height_at(0) - height_at(1)) : 1);
    }
    system = System(device);
    system.set_cameras({camera});
    system.set_depth(commands, Buffer(device, depths), {96, 64});
    commands.submit();
    play({.name = "a",
          .spawn = {Burst{3}},
          .init = {{t::position, "vec3(index == 1 ? 1 : -1, index == 2 ? -1 : 0.5, 0)"}},
          .update = {gravity, CollideWithDepth{.bounce = 0, .radius = 0.1}}});
    run(30);
    const std::vector<Particle> all = system.read("a");
    EXPECT_THAT(all[0].position, is_near(vec3f(-1, 0.1F, 0), 2e-3F));
    EXPECT_NEAR(all[1].velocity.y, -4.905, 1e-3);
    EXPECT_NEAR(all[2].velocity.y, -4.905, 1e-3);
  }
}

TEST_P(Surroundings, ADepthTextureStopsParticles) {
  const weft::Texture<Depth32> picture(device, {8, 8});
  clear(commands, picture, 0.5F);
  EXPECT_FAILS(system.set_depth(commands, picture), "set_cameras");
  system.set_cameras({{.projection = orthographic(4, 4, 0, 2)}});
  system.set_depth(commands, picture);
  commands.submit();
  play({.name = "a",
        .spawn = {Burst{1}},
        .init = {{t::velocity, {0, 0, -90}}},
        .update = {CollideWithDepth{.bounce = 1}}});
  run(1);
  EXPECT_THAT(system.read("a").at(0).position, is_near(vec3f(0, 0, -0.5F), 1e-4F));
}

TEST_P(Surroundings, AConeHasTwoRadiiAndAnAxis) {
  for (const bool on_side : {false, true}) {
    for (const f32 start : {1.0F, 2.0F, 5.0F}) {
      system = System(device);
      play({.name = "a",
            .spawn = {Burst{2000}},
            .emit = {.shape = Emitter::Shape::cone,
                     .on_surface = on_side,
                     .radius = 2,
                     .height = 3,
                     .start_radius = start,
                     .axis = {-4, 0, 0}}});
      run(1);
      double mean = 0;
      for (const Particle& each : system.read("a")) {
        const f32 radius = mix(start, 2.0F, -each.position.x / 3);
        ASSERT_LE(length(each.position.yz()), radius + 1e-4F);
        ASSERT_GE(length(each.position.yz()), on_side ? radius - 1e-4F : 0);
        mean -= each.position.x / 2000;
      }
      const f32 centroid = on_side ? (start + 4) / (start + 2)
                                   : 0.75F * (start * start + 4 * start + 12) / (start * start + 2 * start + 4);
      EXPECT_NEAR(mean, centroid, 0.06) << start;
    }
  }
}

}  // namespace
}  // namespace weft::effects
