// Fluids and rigid bodies push each other.
#include "deformable/fluid_test.hpp"

namespace weft::deformable::fluid_test {
namespace {

using FluidBodies = test::OnDevice;
WEFT_TEST_ON(FluidBodies, test::fast_device_names());

/// Returns the mean draft of a slab of 0.4 × 0.2 × 0.4 m through the last second of `seconds`, from the water's volume.
f32 slab_draft(const Device& device, f32 density, f32 spacing, f32 rate, double seconds) {
  constexpr f32 side = 0.6F;
  World world(device, {.time_step = 1 / rate});
  add_plane_tank(world, side, side);
  const BodyId slab = add_crate(world, {0.4F, 0.2F, 0.4F}, density, {0.3F, 0.3F, 0.3F});
  System system(world);
  const Id id = system.add(water_block({side, 0.2F, side}, spacing));
  const f32 depth = static_cast<f32>(system.read(id).positions.size()) * spacing * spacing * spacing / (side * side);
  run_for(world, seconds - 1);
  f32 bottom = 0;
  for (int part = 0; part < 10; ++part) {
    run_for(world, 0.1);
    bottom += (world.read(slab).position.y - 0.1F) / 10;
    EXPECT_LT(length(world.read(slab).velocity), 0.15F);
  }
  return measured(testing::PrintToString(density), (depth - bottom) / (1 - 0.16F / (side * side)));
}

TEST_P(FluidBodies, ASlabFloatsAtItsDraft) {
  EXPECT_NEAR(slab_draft(device, 500, 0.05F, 60, 3), 0.1F, 0.008F);
  EXPECT_NEAR(slab_draft(device, 50, 0.05F, 30, 2), 0.01F, 0.008F);
}

TEST_P(FluidBodies, ASlabFloatsAtItsDraftInFineWater) {
  EXPECT_NEAR(slab_draft(device, 500, 0.025F, 120, 4), 0.1F, 0.004F);
}

TEST_P(FluidBodies, ALightCrateLeavesTheFloorAndAHeavyOneSinksToIt) {
  World world(device);
  add_plane_tank(world, 0.64F, 0.28F);
  const BodyId light = add_crate(world, {0.2F, 0.12F, 0.12F}, 400, {0.18F, 0.06F, 0.14F});
  const BodyId heavy = add_crate(world, vec3f(0.12F), 2500, {0.46F, 0.18F, 0.14F});
  world.sleep(light);
  System system(world);
  system.add(water_block({0.64F, 0.24F, 0.28F}, 0.04F));
  run_for(world, 2);
  EXPECT_GT(measured("light", world.read(light).position.y), 0.19F);
  EXPECT_NEAR(measured("heavy", world.read(heavy).position.y), 0.06F, 0.002F);
}

TEST_P(FluidBodies, AThinPlateSinksToTheFloorOrLeavesIt) {
  for (const f32 density : {2000.0F, 600.0F}) {
    World world(device);
    add_plane_tank(world, 0.36F, 0.36F);
    const bool is_heavy = density > 1000;
    const BodyId plate = add_crate(world, {0.2F, 0.04F, 0.2F}, density, {0.18F, is_heavy ? 0.22F : 0.02F, 0.18F});
    System system(world);
    system.add(water_block({0.36F, 0.2F, 0.36F}, 0.04F));
    run_for(world, 2.5);
    const f32 height = measured(testing::PrintToString(density), world.read(plate).position.y);
    // The light one would float at 0.19 m, but may stay awash by up to a spacing.
    EXPECT_NEAR(height, is_heavy ? 0.02F : 0.19F, is_heavy ? 0.004F : 0.04F);
  }
}

TEST_P(FluidBodies, APlateThatIsThinnerThanAParticleComesToRestOnTheFloor) {
  for (const auto& [thickness, rate] : {std::pair(0.004F, 60.0F), std::pair(0.008F, 240.0F)}) {
    World world(device, {.time_step = 1 / rate});
    add_plane_tank(world, 0.2F, 0.2F);
    const BodyId plate = add_crate(world, {0.12F, thickness, 0.12F}, 7850, {0.103F, 0.04F, 0.1F});
    System system(world);
    const Id id = system.add(water_block({0.2F, 0.12F, 0.2F}, 0.02F));
    run_for(world, 1.5);
    for (int part = 0; part < 10; ++part) {
      run_for(world, 0.05);
      ASSERT_NEAR(world.read(plate).position.y, thickness / 2, 0.0005F);
      ASSERT_LT(top_speed(system.read(id)), 0.5F);
    }
  }
}

TEST_P(FluidBodies, ALightPlateThatIsThinnerThanAParticleLeavesTheFloor) {
  World world(device);
  add_plane_tank(world, 0.2F, 0.2F);
  const BodyId plate = add_crate(world, {0.12F, 0.01F, 0.12F}, 500, {0.103F, 0.005F, 0.1F});
  System system(world);
  system.add(water_block({0.2F, 0.12F, 0.2F}, 0.02F));
  run_for(world, 3);
  EXPECT_GT(world.read(plate).position.y, 0.06F);
}

TEST_P(FluidBodies, CratesThatAreSmallerThanParticlesFlingNothing) {
  World world(device);
  add_plane_tank(world, 0.3F, 0.2F);
  std::vector crates{add_crate(world, vec3f(0.1F), 300, {0.1F, 0.15F, 0.1F})};
  for (int i = 0; i < 12; ++i) {
    const vec3f place(vec3i(i % 3, i / 3, i % 2));
    const f32 edge = 0.01F + 0.004F * static_cast<f32>(i);
    crates.push_back(
        add_crate(world, {edge, 0.03F, edge}, i % 4 == 0 ? 50 : 3000, vec3f(0.06F, 0.24F, 0.07F) + 0.07F * place));
  }
  System system(world);
  const Id id = system.add(water_block({0.3F, 0.15F, 0.2F}, 0.05F));
  for (int step = 0; step < 60; ++step) {
    world.step();
    // The highest crate lands at under 3 m/s, and may squirt a particle out at a few times that.
    ASSERT_LT(top_speed(system.read(id)), 10);
    for (const BodyId crate : crates) ASSERT_LT(length(world.read(crate).velocity), 4);
  }
}

TEST_P(FluidBodies, ASplashKeepsMomentumAndWakesWhatItHits) {
  for (const f32 density : {150.0F, 3000.0F}) {
    World world(device, {.gravity = {}});
    const BodyId crate = add_crate(world, {0.1F, 0.2F, 0.2F}, density, {0.2F, 0.08F, 0.06F});
    world.sleep(crate);
    System system(world);
    FluidDef water = water_block(vec3f(0.12F), 0.02F);
    water.velocity = {2, 0, 0};
    const Id id = system.add(water);
    run_for(world, 0.2);
    const vec3f velocity = world.read(crate).velocity;
    EXPECT_GT(velocity.x, 0.1F);
    const vec3f momentum = 1.728F * mean_of(system.read(id).velocities) + 0.004F * density * velocity;
    EXPECT_LT(measured(testing::PrintToString(density), distance(momentum, 1.728F * water.velocity) / 3.456F), 2e-3F);
  }
}

TEST_P(FluidBodies, ALightBucketStandsStillUnderItsWater) {
  World world(device);
  add_fixed(world, rigid::Plane(), {0, -0.01F, 0});
  const BodyId bucket = world.add(BodyDef{.colliders = tank_boxes({0.2F, 0.4F, 0.2F}, 0.01F), .mass = 0.5F});
  System system(world);
  const Id id = system.add(water_block({0.2F, 0.28F, 0.2F}, 0.04F));
  run_for(world, 2);
  const rigid::Body now = world.read(bucket);
  EXPECT_LT(measured("shift", length(now.position)), 0.005F);
  EXPECT_LT(measured("speed", length(now.velocity)), 0.03F);
  EXPECT_EQ(outside_tank(system.read(id).positions, 0.2F, 0.2F, now.pose()), 0);
}

TEST_P(FluidBodies, ATetherBearsTheBuoyancyOfABall) {
  for (const f32 relative_density : {0.05F, 0.5F}) {
    World world(device);
    add_plane_tank(world, 0.36F, 0.36F);
    const vec3f center(0.18F, 0.18F, 0.18F);
    const f32 displaced = 4188.8F * 0.1F * 0.1F * 0.1F;
    const BodyId ball = add_body(world, rigid::Sphere{0.1F}, relative_density * displaced, center);
    const rigid::JointId tether = world.add(rigid::ball_joint({}, ball, center));
    System system(world);
    system.add(water_block({0.36F, 0.4F, 0.36F}, 0.04F));
    run_for(world, 1);
    f32 pull = 0;
    for (int step = 0; step < 30; ++step) {
      world.step();
      pull += abs(world.read(tether).force.y) / 30;
      EXPECT_LT(distance(world.read(ball).position, center), 0.001F);
    }
    const f32 buoyancy = pull / (displaced * g) + relative_density;
    EXPECT_NEAR(measured(testing::PrintToString(relative_density), buoyancy), 1, 0.08F);
  }
}

TEST_P(FluidBodies, APistonBearsTheWaterAboveIt) {
  World world(device);
  add_plane_tank(world, 0.2F, 0.2F);
  const BodyId piston = add_crate(world, {0.198F, 0.08F, 0.198F}, 5000, {0.1F, 0.26F, 0.1F});
  const rigid::JointId rod = world.add(rigid::fixed_joint({}, piston, {0.1F, 0.26F, 0.1F}));
  System system(world);
  system.add(water_block({0.2F, 0.32F, 0.2F}, 0.04F, {0, 0.3F, 0}));
  run_for(world, 1);
  f32 mass = -5000 * 0.198F * 0.08F * 0.198F;
  for (int step = 0; step < 30; ++step) {
    world.step();
    mass += abs(world.read(rod).force.y) / (30 * g);
  }
  EXPECT_NEAR(measured("mass", mass), 12.8F, 0.4F);
}

TEST_P(FluidBodies, AFloatFallsOnceItsWaterIsRemoved) {
  World world(device);
  add_plane_tank(world, 0.3F, 0.3F);
  const BodyId crate = add_crate(world, {0.2F, 0.1F, 0.2F}, 500, {0.15F, 0.25F, 0.15F});
  System system(world);
  const Id id = system.add(water_block({0.3F, 0.2F, 0.3F}, 0.05F));
  run_for(world, 0.5);
  world.sleep(crate);
  system.remove(id);
  run_for(world, 0.7);
  EXPECT_NEAR(world.read(crate).position.y, 0.05F, 0.002F);
}

}  // namespace
}  // namespace weft::deformable::fluid_test
