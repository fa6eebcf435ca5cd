// The reference problems of docs/characters.md, and what else a character promises.
#include "agent_test.hpp"

namespace weft::rigid {
namespace {

/// Returns a box as triangles, with `cuts` strips along x on each of its long faces.
Mesh seamed_box(vec3f size, u32 cuts) {
  Mesh mesh;
  for (u32 i = 0; i <= cuts; ++i) {
    const f32 x = size.x * (static_cast<f32>(i) / static_cast<f32>(cuts) - 0.5F);
    for (const vec2f corner : {vec2f(-1, -1), vec2f(1, -1), vec2f(1, 1), vec2f(-1, 1)})
      mesh.vertices.push_back({x, corner.x * size.y / 2, corner.y * size.z / 2});
    for (u32 k = 0; i > 0 && k < 4; ++k) {
      const u32 here = 4 * i + k;
      const u32 next = 4 * i + (k + 1) % 4;
      mesh.triangles.insert(mesh.triangles.end(), {{here - 4, next - 4, next}, {here - 4, next, here}});
    }
  }
  const u32 end = 4 * cuts;
  mesh.triangles.insert(mesh.triangles.end(), {{0, 2, 1}, {0, 3, 2}, {end, end + 1, end + 2}, {end, end + 2, end + 3}});
  return mesh;
}

class Walkers : public InWorld {
 protected:
  CharacterId start(int rate, const CharacterDef& def, const BodyDef& ground = fixed(Plane())) {
    world = World(device, settings_at(rate));
    world.add(ground);
    return world.add_character(def);
  }

  vec3f feet(CharacterId character) { return world.read(character).position; }

  /// Returns where a character is after it has walked for 4 m toward a step that begins at 2 m.
  vec3f after_step(int rate, const CharacterDef& def, f32 height, bool is_mesh = false) {
    const CharacterId walker = start(rate, def);
    const vec3f size(20, height, 40);
    world.add(fixed(is_mesh ? Shape(seamed_box(size, 3)) : Shape(Box{size}), {12, height / 2, 0}));
    run_for(world, 4 / def.velocity.x);
    return feet(walker);
  }

  /// Returns the height of the feet that just touch a slope above the origin.
  static f32 lift_on(f32 degrees) { return 0.3F * (1 / cos(radians(degrees)) - 1); }
};
WEFT_TEST_ON(Walkers, test::fast_device_names());

TEST_P(Walkers, ClimbAStepUpToTheLimitAndNoHigher) {
  for (const int rate : agent_rates) {
    for (const bool is_mesh : {false, true}) {
      const vec3f over = after_step(rate, {.velocity = {3, 0, 0}}, 0.28F, is_mesh);
      EXPECT_THAT(over, is_near(vec3f(4, 0.28F, 0), 0.01F)) << rate << is_mesh;
      EXPECT_EQ(world.statistics().overloaded_steps, 0U);
      EXPECT_THAT(after_step(rate, {.velocity = {3, 0, 0}}, 0.32F, is_mesh), is_near(vec3f(1.7F, 0, 0), 2e-3F))
          << rate << is_mesh;
    }
  }
}

TEST_P(Walkers, KeepTheStepLimitAtOtherSizesSpeedsAndAngles) {
  const std::vector<CharacterDef> defs{{.radius = 0.5F, .height = 2, .velocity = {3, 0, 0}, .step_height = 0.1F},
                                       {.radius = 0.2F, .velocity = {2, 0, 0}, .step_height = 0.5F},
                                       {.radius = 0.05F, .height = 0.3F, .velocity = {1, 0, 0}},
                                       {.radius = 1, .height = 6, .velocity = {8, 0, 0}},
                                       {.velocity = {0.5F, 0, 0}},
                                       {.velocity = {12, 0, 0}},
                                       {.velocity = {1, 0, 3}}};
  for (const CharacterDef& def : defs) {
    const f32 limit = def.step_height.value_or(def.height / 6);
    for (const bool is_mesh : {false, true}) {
      SCOPED_TRACE(named("radius", def.radius) + named(", speed", def.velocity.x) + named(", mesh", is_mesh));
      const vec3f over = after_step(60, def, 0.97F * limit, is_mesh);
      EXPECT_NEAR(over.x, 4, 0.1);
      EXPECT_NEAR(over.y, 0.97F * limit, 0.01 * limit);
      const vec3f stopped = after_step(60, def, 1.04F * limit, is_mesh);
      EXPECT_LT(stopped.x, 2);
      EXPECT_NEAR(stopped.y, 0, 0.01 * limit);
    }
  }
}

TEST_P(Walkers, ClimbRandomStepsWithNoHopAndNoLossOfSpeed) {
  RandomValues random;
  for (size_t i = 0; i < 36; ++i) {
    const f32 radius = random.between(0.1F, 0.6F);
    const f32 height = radius * random.between(2.5F, 8);
    const f32 limit = height * random.between(0.03F, 0.3F);
    const vec3f size(40, limit * random.between(0.3F, 0.98F), 60);
    const vec3f velocity = random.between(1, 8) * (rotation_by({0, random.between(-1.1F, 1.1F), 0}) * vec3f(1, 0, 0));
    const f32 edge = radius + random.between(0, 0.5F);
    const CharacterId walker =
        start(agent_rates[i % 3], {.radius = radius, .height = height, .velocity = velocity, .step_height = limit});
    const std::array<Shape, 3> shapes{Box{size}, seamed_box(size, 1), hull_of_box(size)};
    world.add(fixed(shapes[i / 3 % 3], {edge + 20, size.y / 2, 0}));
    while (world.time() < (edge + radius) / velocity.x + 0.3F) {
      world.step();
      ASSERT_LT(feet(walker).y, size.y + 0.01F) << i;
    }
    EXPECT_THAT(feet(walker), is_near(static_cast<f32>(world.time()) * velocity + vec3f(0, size.y, 0), 0.03F)) << i;
  }
}

TEST_P(Walkers, CrossRoughGroundAndStopAtAHeightFieldThatIsTooSteep) {
  RandomValues random;
  HeightField rough_ground = flat_field(40, 12);
  HeightField hill = rough_ground;
  for (f32& height : rough_ground.heights) height = random.between(-0.14F, 0);
  for (size_t i = 0; i < hill.heights.size(); ++i)
    hill.heights[i] = max(0.3F * static_cast<f32>(i % 41) - 6, 0.0F) * tan(radians(49.0F));
  for (const int rate : agent_rates) {
    const CharacterId walker = start(rate, {.position = {-3, 0, -1}, .velocity = {4, 0, 1.5F}}, fixed(rough_ground));
    run_for(world, 0.2F);
    for (int step = 0; step < rate; ++step) {
      world.step();
      ASSERT_TRUE(world.read(walker).is_grounded) << rate;
    }
    EXPECT_LT(distance(feet(walker).xz(), vec2f(1.8F, 0.8F)), 0.01F) << rate;

    const CharacterId climber = start(rate, {.position = {-1, 0, -1}, .velocity = {4, 0, 1.5F}}, fixed(hill));
    for (int step = 0; step < rate; ++step) {
      world.step();
      ASSERT_LT(feet(climber).y, 5e-3F) << rate;
    }
  }
}

TEST_P(Walkers, DoNotStepUnderALowCeilingOrThroughAThinWall) {
  for (const BodyDef& obstacle : {fixed(Box{{4, 0.2F, 4}}, {4, 2, 0}), fixed(Box{{0.002F, 3, 4}}, {2.03F, 1.5F, 0})}) {
    const CharacterId walker = start(60, {.velocity = {3, 0, 0}});
    world.add(fixed(Box{{4, 0.2F, 4}}, {4, 0.1F, 0}));
    world.add(obstacle);
    run_for(world, 2);
    EXPECT_LT(feet(walker).x, 1.95F);
  }
  const CharacterId runner = start(30, {.velocity = {100, 0, 0}});
  world.add(fixed(seamed_box({1e-3F, 6, 6}, 1), {2, 0, 0}));
  run_for(world, 1);
  EXPECT_THAT(feet(runner), is_near(vec3f(1.7F, 0, 0), 0.01F));
}

TEST_P(Walkers, KeepToStairsUpAndDown) {
  for (const int rate : agent_rates) {
    const CharacterId walker = start(rate, {.velocity = {3, 0, 0}});
    for (const f32 level : {0.0F, 1.0F, 2.0F, 3.0F, 4.0F, 5.0F, 6.0F, 7.0F})
      world.add(fixed(Box{{6 - 0.6F * level, 0.2F, 4}}, {4, 0.1F + 0.2F * level, 0}));
    f32 highest = 0;
    for (int step = 0; step < 3 * rate; ++step) {
      world.step();
      ASSERT_TRUE(world.read(walker).is_grounded) << rate << " Hz, at " << feet(walker).x;
      highest = max(highest, feet(walker).y);
    }
    EXPECT_NEAR(highest, 1.6, 0.01) << rate;
    EXPECT_THAT(feet(walker), is_near(vec3f(9, 0, 0), 0.03F)) << rate;
  }
}

TEST_P(Walkers, WalkUpASlopeToTheLimitAndNoSteeper) {
  for (const int rate : agent_rates) {
    for (const f32 degrees : {43.0F, 47.0F}) {
      const CharacterId walker = start(rate, {.position = {-1, 0, 0}, .velocity = {3, 0, 0}});
      world.add(slope_of(degrees));
      run_for(world, 2);
      if (degrees > 45) {
        EXPECT_THAT(feet(walker), is_near(vec3f(-0.3F * tan(radians(degrees / 2)), 0, 0), 2e-3F)) << rate;
        continue;
      }
      expect_figure(at_rate("Level way up 43 degrees", rate), feet(walker).x + 1, 6, 0.03);
      EXPECT_NEAR(feet(walker).y, feet(walker).x * tan(radians(degrees)) + lift_on(degrees), 2e-3);
      world.walk(walker, {-3, 0, 0});
      for (int step = 0; step < 2 * rate; ++step) {
        world.step();
        ASSERT_TRUE(world.read(walker).is_grounded) << rate;
      }
      EXPECT_THAT(feet(walker), is_near(vec3f(-1, 0, 0), 0.1F)) << rate;
    }
  }
}

TEST_P(Walkers, StandStillOnASlopeAndSlideDownOneThatIsTooSteep) {
  for (const int rate : agent_rates) {
    world = World(device, settings_at(rate, /*sleeps=*/false));
    world.add(slope_of(43));
    const CharacterId walker = world.add_character({.position = {0, lift_on(43), 0}});
    run_for(world, 10);
    expect_figure(at_rate("Drift in 10 s on 43 degrees", rate), distance(feet(walker), {0, lift_on(43), 0}), 0, 1e-3);

    const CharacterId climber = start(rate, {.position = {0, lift_on(47), 0}, .velocity = {3, 0, 0}}, slope_of(47));
    run_for(world, 1);
    EXPECT_TRUE(world.read(climber).is_sliding);
    EXPECT_NEAR(length(vec3f(world.read(climber).velocity)), g * sin(radians(47.0F)), 0.1) << rate;
  }
  const CharacterId sunk = start(60, {}, slope_of(43));
  run_for(world, 2);
  EXPECT_THAT(feet(sunk), is_near(vec3f(0, lift_on(43), 0), 2e-3F));
  EXPECT_TRUE(world.read(sunk.body).is_asleep);
}

TEST_P(Walkers, SlideAlongAWallAndOverItsSeams) {
  const vec3f size(40, 4, 1);
  for (const int rate : agent_rates) {
    for (const bool is_mesh : {false, true}) {
      const CharacterId walker =
          start(rate, {.velocity = {3 * cos(pi / 6), 0, 1.5F}}, is_mesh ? fixed(flat_field(40, 30)) : fixed(Plane()));
      world.add(fixed(is_mesh ? Shape(seamed_box(size, 80)) : Shape(Box{size}), {0, 1, 1}));
      run_for(world, 0.5F);
      f32 worst = 2.598076F;
      for (int step = 0; step < 2 * rate; ++step) {
        world.step();
        const f32 speed = world.read(walker).velocity.x;
        if (abs(speed - 2.598076F) > abs(worst - 2.598076F)) worst = speed;
      }
      expect_figure(at_rate(is_mesh ? "Worst speed along a mesh" : "Worst speed along a wall", rate), worst, 2.598,
                    0.026);
      EXPECT_THAT(feet(walker), is_near(vec3f(2.5F * 2.598F, 0, 0.2F), 0.01F));
    }
  }
}

TEST_P(Walkers, JumpToTheBallisticHeightAndOnlyFromTheGround) {
  for (const int rate : agent_rates) {
    const CharacterId walker = start(rate, {});
    run_for(world, 1);
    f32 highest = 0;
    for (int step = 0; step < 1.2 * rate; ++step) {
      if (step < rate / 2) world.jump(walker, 5);
      world.step();
      highest = max(highest, feet(walker).y);
    }
    expect_figure(at_rate("Height of a jump", rate), highest, 1.274, 0.0127);
    EXPECT_TRUE(world.read(walker).is_grounded);
    EXPECT_NEAR(feet(walker).y, 0, 1e-3);
  }
}

TEST_P(Walkers, FallOffALedgeAndAreThrownByAnImpulse) {
  const CharacterId walker = start(60, {.velocity = {3, 0, 0}}, fixed(Box{{6, 1, 6}}, {0, -0.5F, 0}));
  run_for(world, 2);
  EXPECT_THAT(feet(walker), is_near(vec3f(6, -g / 2, 0), 0.35F));

  const CharacterId thrown = start(60, {});
  run_for(world, 0.2F);
  world.apply_impulse(thrown.body, {0, 80 * 4, 0});
  run_for(world, 0.4F);
  EXPECT_NEAR(feet(thrown).y, 8 / g, 0.02);
}

TEST_P(Walkers, RideATurntableAndALift) {
  const BodyDef table = body(Cylinder{4, 1}, {0, -0.5F, 0});
  for (const int rate : agent_rates) {
    const CharacterId rider = start(rate, {.position = {2, 0, 0}}, kinematic(table, {}, {0, 1, 0}));
    run_for(world, 2 * pi);
    const vec3f place = rotation_by({0, static_cast<f32>(world.time()), 0}) * vec3f(2, 0, 0);
    expect_figure(at_rate("Drift in a turn of a table", rate), distance(feet(rider), place), 0, 0.02);

    for (const vec3f velocity : {vec3f(2, 3, 0), vec3f(-1, -4, 1)}) {
      const CharacterId passenger = start(rate, {}, kinematic(table, {}));
      run_for(world, 1);
      world.set_velocity(world.read(passenger).ground, velocity);
      run_for(world, 1);
      EXPECT_THAT(feet(passenger), is_near(velocity, 0.01F)) << rate;

      const CharacterId newcomer = start(rate, {}, kinematic(table, velocity));
      run_for(world, 1);
      EXPECT_THAT(feet(newcomer), is_near(velocity, 0.01F)) << rate;
    }
  }
}

TEST_P(Walkers, PushWhatIsLightAndAreStoppedByWhatIsHeavy) {
  for (const int rate : agent_rates) {
    for (const f32 mass : {0.5F, 20.0F, 2000.0F}) {
      const CharacterId walker = start(rate, {.velocity = {2, 0, 0}});
      const BodyId crate = world.add(weighing(body(Box{{1.5F, 0.8F, 1.5F}}, {1.5F, 0.4F, 0}), mass));
      run_for(world, 3);
      SCOPED_TRACE(at_rate(named("mass", mass), rate));
      EXPECT_NEAR(world.read(crate).position.x, feet(walker).x + 1.05F, 0.01);
      EXPECT_NEAR(world.read(walker).velocity.x, mass < 100 ? 2 : 0, 0.01);
      if (mass > 100) {
        EXPECT_NEAR(world.read(crate).position.x, 1.5, 5e-3);
      }
    }
  }
}

TEST_P(Walkers, WeighOnWhatTheyStandOnAndMakeARaftRecoil) {
  const CarSize size;
  world.add(fixed(Plane()));
  const VehicleId car = add_car(world);
  world.drive(car, {.brake = 1});
  world.add_character({.position = {0, size.height() + 0.2F, 0}, .mass = 100});
  run_for(world, 4);
  EXPECT_NEAR(size.height() - world.read(car.body).position.y, 100 * g / (4 * size.stiffness), 2e-4);

  const CharacterId walker = start(60, {.position = {0, 0.2F, 0}}, fixed(Plane(), {}, slick));
  const BodyId raft = world.add(weighing(body(Box{{8, 0.2F, 2}}, {0, 0.1F, 0}, slick), 240));
  run_for(world, 0.2F);
  world.walk(walker, {2, 0, 0});
  run_for(world, 1);
  EXPECT_NEAR(world.read(raft).velocity.x, -0.5, 0.01);
  EXPECT_NEAR(world.read(walker).velocity.x, 1.5, 0.01);
}

TEST_P(Walkers, KeepTheirPlaceOnACarThatSpeedsUpAndTurns) {
  for (const int rate : {20, 60, 500}) {
    const CharacterId rider = start(rate, {.position = {0, CarSize().height() + 0.2F, 0}});
    const VehicleId car = add_car(world);
    run_for(world, 1);
    world.drive(car, {.throttle = 0.5F, .steer = 0.05F});
    run_for(world, 4);
    EXPECT_GT(world.read(car).speed, 8);
    const Body chassis = world.read(car.body);
    const vec3f place = inverse(chassis.rotation) * (feet(rider) - chassis.position);
    expect_figure(at_rate("Drift on a car", rate), length(place.xz()), 0, 0.02);
  }
}

TEST_P(Walkers, ArePushedByACarAndByAKinematicBody) {
  const CharacterId walker = start(60, {.position = {4, 0, 0}});
  const VehicleId car = add_car(world, {5, 0, 0});
  run_for(world, 1);
  EXPECT_NEAR(feet(walker).x, world.read(car.body).position.x + 2.3F, 0.03);
  // They share the car's momentum after 0.34 s, and the character then resists with twice its weight.
  EXPECT_NEAR(world.read(car).speed, (1224 * 5 - 2 * 80 * g * 0.66) / 1304, 0.05);

  const CharacterId other = start(60, {.position = {2, 0, 0}, .velocity = {-1, 0, 0}});
  world.add(kinematic(body(Box{{1, 2, 4}}, {0, 1, 0}), {2, 0, 0}));
  run_for(world, 2);
  EXPECT_THAT(feet(other), is_near(vec3f(4.8F, 0, 0), 0.01F));
}

TEST_P(Walkers, DoNotPassThroughOneAnotherInACrush) {
  world.add(fixed(Plane()));
  RandomValues random;
  for (int i = 0; i < 49; ++i) {
    const vec3f place = vec3f(i % 7 - 3, 0, i / 7 - 3) + vec3f(1, 0, 1) * random.point(0.15F);
    world.add_character({.position = place, .velocity = -3 * normalize(place)});
  }
  f32 nearest = 1;
  run_watching(world, 2, [&](const std::vector<Body>& all) {
    for (size_t i = 1; i < all.size(); ++i) {
      ASSERT_NEAR(all[i].position.y, 0, 5e-3);
      for (size_t k = 1; k < i; ++k) nearest = min(nearest, distance(all[i].position, all[k].position));
    }
  });
  expect_figure("Nearest axes in a crush", nearest, 0.6, 0.03);
}

TEST_P(Walkers, StandAgainstAnyGravityAndAreMetByRays) {
  world = World(device, {.gravity = {0, 0, -3.7F}});
  world.add(fixed(Plane{{0, 0, 1}}));
  world.add(fixed(Box{{4, 4, 0.4F}}, {3, 0, 0}));
  const CharacterId walker = world.add_character({.velocity = {2, 0, 0}});
  run_for(world, 1);
  EXPECT_THAT(feet(walker), is_near(vec3f(2, 0, 0.2F), 5e-3F));
  const Hit hit = world.cast(std::array{Ray{{2, 0, 5}, {0, 0, -5}}})[0];
  EXPECT_EQ(world.find_character(hit.body), walker);
  EXPECT_NEAR(hit.point.z, 2, 5e-3);
}

}  // namespace
}  // namespace weft::rigid
