// Light bodies under heavy ones and between strong ones, and stacks of every size, all at the default settings.
#include "long_run.hpp"

namespace weft::rigid {
namespace {

class MassRatio : public InWorld {
 protected:
  /// Links `length` long hang from the origin along `direction`, joined at their ends. The last is the load.
  BodyId add_chain(u32 links, f32 length, vec3f direction, const Shape& shape, f32 link_mass, f32 load_mass) {
    OptionalBody last;
    for (u32 i = 0; i < links; ++i) {
      const vec3f end = static_cast<f32>(i) * length * direction;
      const BodyId link =
          world.add(weighing(body(shape, end + 0.5F * length * direction), i + 1 < links ? link_mass : load_mass));
      world.add(ball_joint(last, link, end));
      last = link;
    }
    return *last;
  }

  BodyId add_stack(u32 count, f32 size) {
    world.add(fixed(Plane()));
    BodyId top;
    for (u32 i = 0; i < count; ++i)
      top = world.add({.colliders = {{cube(size)}}, .position = {0, (static_cast<f32>(i) + 0.5F) * size, 0}});
    return top;
  }
};

TEST_P(MassRatio, AHeavyBoxRestsOnALightOne) {
  for (const auto& [mass, tolerance] : {std::pair{100.0F, 1e-3}, {1e3F, 1e-3}, {1e4F, 1e-3}, {1e6F, 1e-2}}) {
    world = World(device, {.sleep = false});
    world.add(fixed(Plane()));
    world.add(body(cube(0.5F), {0, 0.25F, 0}));
    const BodyId heavy = world.add(weighing(body(cube(), {0, 1, 0}), mass));
    f32 farthest = 0;
    run_watching(world, 3, [&](const auto& all) {
      farthest = max(farthest, distance(all[heavy.index].position, vec3f(0, 1, 0)));
    });
    expect_figure(named("sinking on 1 kg, of kg", mass), farthest, 0, tolerance);
    expect_no_overload(world);
  }
}

TEST_P(MassRatio, AHeavyBoxLandsOnALayerOfLightOnes) {
  world.add(fixed(Plane()));
  for (u32 i = 0; i < 9; ++i)
    world.add(weighing(body(cube(0.1F), vec3f(0.3F * vec3f(i % 3, 0, i / 3)) + vec3f(-0.3F, 0.05F, -0.3F)), 0.1F));
  const BodyId heavy = world.add(weighing(body(cube(), {0, 1.6F, 0}), 500));
  run(world, 3);
  EXPECT_THAT(world.read(heavy).position, is_near(vec3f(0, 0.6F, 0), 2e-3F));
  EXPECT_TRUE(world.read(heavy).is_asleep);
}

TEST_P(MassRatio, AHangingChainDoesNotStretch) {
  for (const auto& [links, length, ratio] :
       {std::tuple{21U, 0.1F, 500.0F}, {50U, 0.1F, 1e4F}, {50U, 0.005F, 1e4F}, {200U, 2.0F, 1e3F}}) {
    world = World(device);
    const BodyId load =
        add_chain(links, length, {0, -1, 0}, Capsule{0.15F * length, 0.6F * length}, 0.1F, 0.1F * ratio);
    const f32 start = world.read(load).position.y;
    f32 stretch = 0;
    run_watching(world, 2,
                 [&](const auto& all) { stretch = max(stretch, abs(all[load.index].position.y / start - 1)); });
    expect_figure(named("stretch of " + std::to_string(links) + " links, at a ratio of", ratio), stretch, 0, 0.004);
    expect_no_overload(world);
  }
}

TEST_P(MassRatio, ASwingingChainGainsNoEnergy) {
  for (const auto& [scale, ratio] :
       {std::pair{1.0F, 300.0F}, {1.0F, 1.0F}, {1.0F, 5e4F}, {0.1F, 1e4F}, {20.0F, 3e3F}}) {
    world = World(device);
    const BodyId load = add_chain(20, 0.05F * scale, {1, 0, 0}, Sphere{0.02F * scale}, 1, ratio);
    const double fall = (ratio + 10) * g * scale;
    double highest = 0;
    f32 farthest = 0;
    double after_one_swing = 0;
    run_watching(world, 10 * std::sqrt(min(scale, 1.0F)), [&](const auto& all) {
      if (world.time() < std::sqrt(scale)) after_one_swing = energy_of(all) / fall;
      highest = std::max(highest, energy_of(all) / fall);
      farthest = max(farthest, length(all[load.index].position) / scale);
    });
    expect_figure(named("energy gained by a swinging chain, at a ratio of", ratio), highest, 0, 0.002);
    EXPECT_LT(farthest, 0.985F);
    if (ratio > 1)
      expect_figure(named("energy lost in its first swing, at a ratio of", ratio), -after_one_swing, 0, 0.01);
    expect_no_overload(world);
  }
}

TEST_P(MassRatio, AGripperHoldsWithoutSinkingIn) {
  for (const auto& [scale, force] : {std::pair{1.0F, 20.0F}, {1.0F, 70.0F}, {1.0F, 5000.0F}, {0.1F, 70.0F}}) {
    world = World(device);
    world.add(fixed(Plane()));
    const auto part = [&](vec3f size, vec3f position, f32 mass) {
      return world.add(weighing(body(Box{scale * size}, scale * position, {.friction = 0.8F}), mass));
    };
    const BodyId block = part(vec3f(0.05F), {0, 0.025F, 0}, 1);
    const BodyId hand = part({0.12F, 0.02F, 0.04F}, {0, 0.085F, 0}, 0.7F);
    world.add(slider_joint({}, hand, scale * vec3f(0, 0.085F, 0), {0, 1, 0}, {.drives = {motor(0.05F * scale, 200)}}));
    std::vector<BodyId> fingers;
    for (const f32 side : {-1.0F, 1.0F}) {
      fingers.push_back(part({0.01F, 0.06F, 0.02F}, {0.03F * side, 0.04F, 0}, 0.02F));
      world.add(slider_joint(hand, fingers.back(), scale * vec3f(0.03F * side, 0.04F, 0), {1, 0, 0},
                             {.drives = {motor(-0.1F * side * scale, force)}}));
    }
    run(world, 4);
    expect_figure(named("the fingers' distance, at N", force),
                  (world.read(fingers[1]).position.x - world.read(fingers[0]).position.x) / scale, 0.06, 1e-4);
    EXPECT_NEAR(world.read(block).position.y / scale, 0.225, 1e-3);
    expect_no_overload(world);
  }
}

TEST_P(MassRatio, AStackStandsAtAnySize) {
  for (const f32 size : {0.001F, 0.01F, 0.1F, 100.0F}) {
    world = World(device, {.sleep = false});
    const BodyId top = add_stack(10, size);
    run(world, 5);
    expect_figure(named("movement, in cubes, of ten cubes of m", size),
                  distance(world.read(top).position / size, vec3f(0, 9.5F, 0)), 0, 0.01);
    expect_no_overload(world);
  }
}

TEST_P(MassRatio, UnevenStepsDoNotShakeAStack) {
  for (const std::vector<f32>& lengths :
       {std::vector{dt, dt, 0.1F, dt, dt, dt}, {1.0F / 50, 1.0F / 144}, {dt, 1e-5F, dt}}) {
    world = World(device, {.sleep = false});
    const BodyId top = add_stack(8, 0.5F);
    run(world, 2);
    const vec3f rest = world.read(top).position;
    vec2f worst;
    for (size_t i = 0; i < 60; ++i) {
      world.step(lengths[i % lengths.size()]);
      worst = max(worst, vec2f(distance(world.read(top).position, rest), length(world.read(top).velocity)));
    }
    expect_figure("movement of a stack under uneven steps", worst.x, 0, 1e-3);
    expect_figure("its speed", worst.y, 0, 0.01);
  }
}

TEST_P(MassRatio, ADenseBlockOfLightCubesCarriesTonnes) {
  world.add(fixed(Plane()));
  for (u32 i = 0; i < 48; ++i)
    world.add(
        weighing(body(cube(0.05F), 0.05F * vec3f(i % 4, i / 16, i / 4 % 4) + vec3f(-0.075F, 0.025F, -0.075F)), 0.02F));
  const BodyId heavy = world.add(weighing(body(cube(0.5F), {0, 0.4F, 0}), 2000));
  run_watching(world, 0.5F, [&](const auto& all) {
    for (const Body& each : all) ASSERT_LT(length(each.velocity), 0.1F);
  });
  EXPECT_NEAR(world.read(heavy).position.y, 0.4, 1e-3);
}

TEST_P(MassRatio, AHeapTooLargeForTheDirectSolverIsRefined) {
  world.add(fixed(Plane()));
  for (u32 i = 0; i < 34 * 34; ++i)
    world.add(body(cube(0.5F), vec3f(0.6F * vec3f(i % 34, 0, i / 34)) + vec3f(0, 0.25F, 0)));
  const BodyId slab = world.add(weighing(body(Box{{21, 1, 21}}, {9.9F, 1, 9.9F}), 1e5F));
  run(world, 0.25F);
  EXPECT_EQ(world.statistics().direct_islands, 0U);
  EXPECT_GT(world.statistics().substeps, 8U);
  run(world, 0.25F);
  expect_figure("sinking of 100 t on 1156 boxes of 1 kg", 1 - world.read(slab).position.y, 0, 5e-3);
}

TEST_P(MassRatio, WhatGivesWayIsReported) {
  world = World(device, {.max_refinement = 1});
  world.add(fixed(Plane()));
  const BodyId light = world.add(body(cube(0.5F), {0, 0.25F, 0}));
  world.add(weighing(body(cube(), {0, 1, 0}), 1e10F));
  const BodyId link = world.add(body(Sphere{0.05F}, {5, 9.9F, 0}));
  const BodyId load = world.add(weighing(body(Sphere{0.05F}, {5, 9.7F, 0}), 1e10F));
  const JointId upper = world.add(ball_joint({}, link, {5, 10, 0}));
  const JointId lower = world.add(ball_joint(link, load, {5, 9.8F, 0}));
  run(world, 0.3F);
  const Statistics statistics = world.statistics();
  ASSERT_TRUE(statistics.worst_contact && statistics.worst_joint);
  EXPECT_GT(statistics.overloaded_steps, 3U);
  EXPECT_TRUE(statistics.worst_contact->a == light || statistics.worst_contact->b == light);
  EXPECT_GT(statistics.worst_contact->distance, 0.1F);
  EXPECT_THAT(statistics.worst_joint->joint, testing::AnyOf(upper, lower));
  const Pose link_pose = world.read(link).pose();
  const f32 opening = statistics.worst_joint->joint == upper
                          ? distance(link_pose * vec3f(0, 0.1F, 0), vec3f(5, 10, 0))
                          : distance(link_pose * vec3f(0, -0.1F, 0), world.read(load).pose() * vec3f(0, 0.1F, 0));
  EXPECT_GT(opening, 0.2F);
  EXPECT_NEAR(statistics.worst_joint->distance, opening, 1e-3F);
}

WEFT_TEST_ON(MassRatio, test::fast_device_names());

}  // namespace
}  // namespace weft::rigid
