#include "effects_test.hpp"
#include "rigid/sample_meshes.hpp"
#include "support/pipelines_made.hpp"

namespace weft::effects {
namespace {

using rigid::body;
using rigid::cube;
using rigid::fixed;

class AmongBodies : public WithSystem {
 protected:
  AmongBodies() { system = System(world); }

  rigid::World world{device};
};
using BesideAWorld = AmongBodies;

TEST_P(AmongBodies, NothingPassesThroughAndAllComesToRestOnTop) {
  world.add(fixed(rigid::flat_field(8, 40)));
  world.add(fixed(rigid::Box{{2, 0.01F, 2}}, {0, 1, 0}));
  world.add(body(cube(), {3, 0.5F, 0}));
  play({.name = "a",
        .spawn = {Burst{500}},
        .init = {{t::position, {t::uniform(-3, 5), 2, t::uniform(-0.4, 0.4)}},
                 {t::velocity, {0, t::uniform(-100, 0), 0}}},
        .update = {gravity, CollideWithBodies{0.05, 1}, Kill{t::position.y() < -0.1}}});
  run(120);
  ASSERT_EQ(alive("a"), 500);
  for (const Particle& each : system.read("a")) {
    const f32 top = abs(each.position.x) < 1 ? 1.005F : abs(each.position.x - 3) < 0.5F ? 1 : 0;
    ASSERT_NEAR(each.position.y, top, 8e-5) << each.position.x;
  }
}

TEST_P(AmongBodies, ARisingBowlHoldsParticlesWhetherItIsSolidOrASheet) {
  for (const f32 x : {-2.0F, 2.0F}) {
    rigid::BodyDef bowl = rigid::moving(body(test::bowl_mesh(1, x < 0 ? 0 : 0.05), {x, 0, 0}), {0, 0.5F, 0});
    bowl.motion = rigid::Motion::kinematic;
    world.add(bowl);
    play({.name = std::to_string(x),
          .spawn = {Burst{200}},
          .init = {{t::position, {t::uniform(x - 0.5, x + 0.5), 0, t::uniform(-0.5, 0.5)}}},
          .update = {gravity, CollideWithBodies{0.3, 0.5}}});
  }
  run(120);
  for (const f32 x : {-2.0F, 2.0F}) {
    for (const Particle& each : system.read(std::to_string(x)))
      ASSERT_NEAR(distance(each.position, vec3f(x, 1, 0)), x < 0 ? 0.985 : 0.945, 0.015) << x;
  }
}

TEST_P(AmongBodies, AMovingBodyStrikesStillParticlesButNotOtherGroups) {
  rigid::BodyDef bat = rigid::moving(body(cube(), {}), {6, 0, 0});
  bat.motion = rigid::Motion::kinematic;
  world.add(bat);
  for (const u32 groups : {1U, 2U}) {
    play({.name = std::to_string(groups),
          .spawn = {Burst{20}},
          .init = {{t::position, {t::uniform(1, 2), 0, 0}}},
          .update = {CollideWithBodies{.bounce = 0.5, .groups = groups}}});
  }
  run(30);
  EXPECT_THAT(values("1", t::velocity), testing::Each(is_near(vec3f(9, 0, 0), 1e-5F)));
  EXPECT_THAT(values("2", t::velocity), testing::Each(vec3f()));
}

TEST_P(AmongBodies, WhatLiesOnABodyRidesWithIt) {
  rigid::BodyDef lift = rigid::moving(body(rigid::Box{{4, 1, 4}}, {}), {1, 1, 0}, {0, 0.5F, 0});
  lift.motion = rigid::Motion::kinematic;
  const rigid::BodyId id = world.add(lift);
  play({.name = "a",
        .spawn = {Burst{50}},
        .init = {{t::position, t::in_circle() + vec3f(0, 0.6F, 0)}},
        .update = {gravity, CollideWithBodies{0, 1}}});
  run(120);
  const rigid::Body carrier = world.read(id);
  for (const Particle& each : system.read("a")) {
    EXPECT_NEAR(each.position.y, 2.5, 6e-5);
    EXPECT_THAT(each.velocity, is_near(carrier.velocity_at(each.position), 6e-5F));
  }
}

TEST_P(BesideAWorld, ContactsSparkOnceEvenIfTheirStepRunsAgain) {
  const u32 balls = GetParam() == "checked" ? 6 : 300;
  std::vector<std::vector<Particle>> runs;
  for (const u32 room : {1U, 1000U}) {
    world = rigid::World(device, {.substeps = 2, .contact_capacity = room});
    system = System(world);
    world.add(fixed(rigid::Plane()));
    for (u32 i = 0; i < balls; ++i)
      world.add(
          rigid::moving(body(rigid::Sphere{0.25F}, vec3f(i, 0.35F + 0.1F * static_cast<f32>(i % 2), 0)), {0, -5, 0}));
    play({.name = "sparks",
          .spawn = {OnContact{3}},
          .init = {{t::size, t::contact.speed}, {t::velocity, t::contact.normal}},
          .update = {CollideWithBodies{.groups = 2}}});
    play({.name = "steady", .spawn = {Rate{600}}});
    for (int step = 0; step < 5; ++step) world.step();
    EXPECT_EQ(alive("steady"), 50);
    ASSERT_EQ(alive("sparks"), 3 * balls);
    EXPECT_THAT(values("sparks", t::size), testing::Each(testing::FloatNear(5.3F, 0.35F)));
    EXPECT_THAT(values("sparks", t::velocity), testing::Each(is_near(vec3f(0, 1, 0), 1e-6F)));
    if (room == 1) {
      EXPECT_GT(world.statistics().repeated_steps, 0);
    }
    runs.push_back(system.read("sparks"));
  }
  EXPECT_EQ(runs[0], runs[1]);
  EXPECT_FAILS(system.start("sparks"), "one instance");
}

TEST_P(AmongBodies, NoStepCompilesAfterTheSystemHas) {
  for (const bool has_world : {false, true}) {
    std::vector<std::vector<Particle>> runs;
    for (const bool compiles : {true, false}) {
      const Device own = open_new();
      world = rigid::World(own);
      world.add(fixed(rigid::Plane()));
      world.add(body(rigid::Sphere{0.25F}, {0, 0.5F, 0}));
      system = has_world ? System(world) : System(own);
      Effect rain{.name = "rain", .spawn = {Rate{600}}, .init = {{t::lifetime, 0.1}}, .update = {gravity}};
      rain.children = {{.name = "splash", .spawn = {OnDeath{2}}}};
      if (has_world) rain.update.emplace_back(CollideWithBodies{});
      system.add(rain);
      if (has_world) system.add({.name = "sparks", .spawn = {OnContact{3}}});
      if (compiles) system.compile();
      const std::uint64_t made = test::pipelines_made(own);
      system.start("rain", {.pose = {{0, 1, 0}}});
      if (has_world) system.start("sparks");
      run(20);
      runs.push_back(system.read("splash"));
      EXPECT_EQ(test::pipelines_made(own) == made, compiles) << has_world;
    }
    EXPECT_FALSE(runs[0].empty());
    EXPECT_EQ(runs[0], runs[1]);
  }
}

TEST_P(AmongBodies, EitherMayGoFirst) {
  play({.name = "a", .spawn = {Rate{60}}});
  world = rigid::World(device);
  run(3);
  EXPECT_EQ(alive("a"), 3);
  System(world).add({.name = "a"});
  world.step();
  EXPECT_EQ(world.steps(), 1);
}

WEFT_TEST_ON(AmongBodies, std::vector{test::fast_device_names().front()});
WEFT_TEST_ON(BesideAWorld, test::device_names());

}  // namespace
}  // namespace weft::effects
