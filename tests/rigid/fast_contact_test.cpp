// Contacts that come and go within a step: bats, near misses, seams, impacts and crushes.
#include "long_run.hpp"

namespace weft::rigid {
namespace {

constexpr Material elastic{.friction = 0, .restitution = 1};

class FastContact : public InWorld {};

TEST_P(FastContact, ABatSendsTheBallTheSameWayAtAnyPhase) {
  for (const auto& [scale, spin] : {std::pair{1.0F, 30.0F}, {0.07F, 60.0F}, {10.0F, 5.0F}}) {
    f32 worst = 0;
    for (int phase = 0; phase < 12; ++phase) {
      world = World(device, {.gravity = {}});
      BodyDef bat = kinematic(body(Box{scale * vec3f(1, 0.04F, 0.2F)}, {}, elastic), {}, {0, 0, spin});
      bat.colliders[0].pose.position = {0.5F * scale, 0, 0};
      bat.center_of_mass = vec3f();
      world.add(turned(bat, rotation_by({0, 0, -0.2F - spin * dt * static_cast<f32>(phase) / 12})));
      const BodyId ball = world.add(body(Sphere{0.04F * scale}, scale * vec3f(0.8F, 0.06F, 0), elastic));
      run(world, 0.1F);
      worst = max(worst, distance(world.read(ball).velocity / (1.6F * scale * spin), vec3f(0, 1, 0)));
    }
    expect_figure(named("relative error of a ball off a bat, at rad/s", spin), worst, 0, 0.01);
  }
}

TEST_P(FastContact, NothingIsKickedByAShelfThatItMisses) {
  for (const f32 scale : {0.1F, 1.0F, 30.0F}) {
    for (const Shape& shape : {Shape(Sphere{0.01F * scale}), Shape(Capsule{0.01F * scale, 0.02F * scale}),
                               Shape(Cylinder{0.01F * scale, 0.02F * scale}), cube(0.02F * scale)}) {
      for (const f32 clearance : {0.005F, 0.001F}) {
        world = World(device);
        world.add(fixed(Box{scale * vec3f(0.2F, 0.02F, 6)}, scale * vec3f(-0.1F, 0, 0)));
        for (u32 i = 0; i < 24; ++i)
          world.add(body(
              shape, scale * (vec3f(0.01F + clearance, 0.5F, -1) + static_cast<f32>(i) * vec3f(0, 0.002175F, 0.08F))));
        run(world, 0.5F * std::sqrt(scale));
        for (const Body& each : world.bodies().read())
          EXPECT_EQ(each.velocity.x, 0) << scale << ' ' << shape.form().index();
      }
    }
  }
}

TEST_P(FastContact, ASeamBetweenBoxesIsNotFelt) {
  const Quat on_its_side = rotation_by({pi / 2, 0, 0});
  for (const f32 speed : {0.3F, 3.0F, 30.0F}) {
    for (const Shape& shape : {Shape(Sphere{0.1F}), cube(0.2F), Shape(Capsule{0.1F, 0.2F}), Shape(Cylinder{0.1F, 0.2F}),
                               Shape(hull_of_box(vec3f(0.2F)))}) {
      const bool rolls = !std::holds_alternative<Box>(shape.form()) && !std::holds_alternative<Hull>(shape.form());
      const Material material = rolls ? rough : slick;
      world = World(device);
      for (int i = -2; i < 10; ++i)
        world.add(fixed(Box{{0.37F * speed, 1, 4}}, {0.37F * speed * static_cast<f32>(i), -0.5F, 0}, material));
      const BodyId id = world.add(moving(turned(body(shape, {0, 0.1F, 0}, material), on_its_side), {speed, 0, 0},
                                         {0, 0, rolls ? -10 * speed : 0}));
      f32 hop = 0;
      run_watching(world, 2, [&](const auto& all) { hop = max(hop, abs(all[id.index].position.y - 0.1F)); });
      EXPECT_LT(hop, 2e-4F) << speed << ' ' << shape.form().index();
      EXPECT_NEAR(world.read(id).velocity.x / speed, 1, 2e-3) << speed << ' ' << shape.form().index();
    }
  }
}

TEST_P(FastContact, NewtonsCradlePassesTheSpeedOn) {
  for (const auto& [count, radius, gap] : {std::tuple{5U, 0.02F, 0.0F}, {5U, 0.5F, 1e-3F}, {12U, 0.02F, 1e-5F}}) {
    for (const bool hangs : {false, true}) {
      world = World(device, {.gravity = {0, hangs ? -g : 0, 0}});
      std::vector<BodyId> balls;
      for (u32 i = 0; i < count; ++i) {
        const vec3f place(static_cast<f32>(i) * (2 * radius + gap) - (i == 0 ? 0.003F : 0), 0, 0);
        balls.push_back(world.add(moving(body(Sphere{radius}, place, elastic), {i == 0 ? 1.0F : 0, 0, 0})));
        if (hangs) world.add(distance_joint({}, balls.back(), place + vec3f(0, 2, 0), place));
      }
      run(world, 2 * dt);
      expect_figure("the last ball's share of the speed", world.read(balls.back()).velocity.x, 1, 0.01);
      for (u32 i = 0; i + 1 < count; ++i) EXPECT_NEAR(world.read(balls[i]).velocity.x, 0, 0.01);
    }
  }
}

TEST_P(FastContact, ABreakOnABilliardTableKeepsItsEnergy) {
  constexpr f32 radius = 0.028F;
  world.add(fixed(Plane(), {}, slick));
  world.add(moving(body(Sphere{radius}, {-0.5F, radius, 0}, elastic), {8, 0, 0}));
  for (int row = 0; row < 5; ++row) {
    for (int i = 0; i <= row; ++i)
      world.add(body(Sphere{radius}, 1.0001F * radius * vec3f(std::sqrt(3.0F) * static_cast<f32>(row), 1, 2 * i - row),
                     elastic));
  }
  const double before = energy_of(world.bodies().read());
  run(world, 0.2F);
  expect_figure("the energy that is left after a break", energy_of(world.bodies().read()) / before, 1, 0.01);
}

TEST_P(FastContact, ATopStaysUp) {
  for (const bool is_jointed : {false, true}) {
    world = World(device);
    const Quat tilt = rotation_by({0, 0, 0.25F});
    const vec3f axis = tilt * vec3f(0, 1, 0);
    const BodyId top =
        world.add({.colliders = {{Cylinder{0.04F, 0.01F}, {}, slick}, {Sphere{0.005F}, {{0, -0.04F, 0}}, slick}},
                   .position = 0.04F * axis + vec3f(0, 0.005F, 0),
                   .rotation = tilt,
                   .angular_velocity = 300 * axis});
    if (is_jointed) {
      world.add(ball_joint({}, top, {0, 0.005F, 0}));
    } else {
      world.add(fixed(Plane(), {}, slick));
    }
    run(world, 5);
    expect_figure("a top's tilt after 5 s", std::acos((world.read(top).rotation * vec3f(0, 1, 0)).y), 0.25, 0.02);
  }
}

TEST_P(FastContact, ABallBouncesOffARestingBoxAsOffTheFloor) {
  world.add(fixed(Plane()));
  const Material material{.restitution = 0.8F};
  world.add(body(cube(), {0, 0.5F, 0}, material));
  const BodyId ball = world.add(body(Sphere{0.1F}, {0, 3.1F, 0}, material));
  run(world, 0.7F);
  f32 highest = 0;
  run_watching(world, 0.8F, [&](const auto& all) { highest = max(highest, all[ball.index].position.y - 1.1F); });
  EXPECT_NEAR(highest, 1.28, 0.02);
}

TEST_P(FastContact, ATumblingElasticBodyGainsNoEnergy) {
  for (const Shape& shape : {cube(), Shape(Box{{0.1F, 0.02F, 0.3F}}), Shape(Capsule{0.1F, 0.8F})}) {
    for (const f32 friction : {0.0F, 0.6F}) {
      const Material material{.friction = friction, .restitution = 1};
      world = World(device);
      world.add(fixed(Plane(), {}, material));
      world.add(moving(body(shape, {0, 2, 0}, material), {}, {3, 1, 2}));
      const double start = energy_of(world.bodies().read());
      double most = 0;
      run_watching(world, 60, [&](const auto& all) { most = std::max(most, energy_of(all) / start - 1); });
      expect_figure(named("energy gained in 60 s of tumbling, friction", friction), most, 0, 2e-3);
    }
  }
}

TEST_P(FastContact, ASpinningPlateThatGrazesTheFloorGainsNoEnergy) {
  const Material material{.friction = 0, .restitution = 1};
  // A graze is rare. On `host`, each of these two starts leads to one at over 100 rad/s.
  for (const f32 offset : {3.0F, 10.0F}) {
    world = World(device);
    world.add(fixed(Plane(), {}, material));
    world.add(moving(body(Box{{0.1F, 0.02F, 0.3F}}, {0, 2, 0}, material), {}, {3 + 1e-3F * offset, 1, 2}));
    const double start = energy_of(world.bodies().read());
    double most = 0;
    run_watching(world, 20, [&](const auto& all) { most = std::max(most, energy_of(all) / start - 1); });
    EXPECT_LT(most, 2e-3) << offset;
  }
}

TEST_P(FastContact, AStruckBodyDoesNotCrossAThinMovingOne) {
  for (const f32 speed : {30.0F, 200.0F}) {
    for (const f32 restitution : {0.0F, 1.0F}) {
      for (int phase = 0; phase < 8; ++phase) {
        const Material material{.friction = 0, .restitution = restitution};
        const f32 travel = speed * dt;
        world = World(device, {.gravity = {}});
        const BodyId hammer = world.add(
            moving(weighing(body(Sphere{0.05F}, {-0.1F - travel * static_cast<f32>(phase) / 8, 0, 0}, material), 5),
                   {speed, 0, 0}));
        const BodyId ball = world.add(body(Sphere{0.05F}, {}, material));
        const BodyId plate = world.add(
            moving(weighing(body(Box{{0.005F, 2, 2}}, {0.1F + 0.4F * travel, 0, 0}, material), 50), {-1, 0, 0}));
        run_watching(world, 0.2F, [&](const auto& all) {
          EXPECT_LT(all[ball.index].position.x, all[plate.index].position.x)
              << speed << ' ' << restitution << ' ' << phase;
          EXPECT_LT(all[hammer.index].position.x, all[ball.index].position.x)
              << speed << ' ' << restitution << ' ' << phase;
        });
      }
    }
  }
}

TEST_P(FastContact, ACrushedBodyNeverComesOutOnTheFarSide) {
  for (const f32 speed : {0.1F, 1.0F, 20.0F}) {
    for (const Shape& shape : {cube(0.2F), Shape(Sphere{0.1F})}) {
      for (const u32 count : {1U, 3U}) {
        world = World(device);
        world.add(fixed(Box{{40, 0.01F, 40}}, {0, -0.005F, 0}));
        for (u32 i = 0; i < count; ++i) world.add(body(shape, {0, 0.1F + 0.2F * static_cast<f32>(i), 0}));
        const f32 height = 0.2F * static_cast<f32>(count);
        world.add(kinematic(body(cube(), {0, height + 0.51F, 0}), {0, -speed, 0}));
        f32 lowest = 1;
        run_watching(world, (height + 0.7F) / speed + 0.2F, [&](const auto& all) {
          for (u32 i = 1; i <= count; ++i)
            lowest = max(abs(all[i].position.x), abs(all[i].position.z)) < 20 ? min(lowest, all[i].position.y) : lowest;
        });
        EXPECT_GT(lowest, 0) << speed << ' ' << shape.form().index() << ' ' << count;
        if (count == 1 && speed < 2) {
          EXPECT_TRUE(world.statistics().worst_contact.has_value());
        }
      }
    }
  }
}

WEFT_TEST_ON(FastContact, test::fast_device_names());

}  // namespace
}  // namespace weft::rigid
