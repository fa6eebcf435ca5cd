// Fluids stay on their own side of colliders, cloths and soft bodies.
#include "deformable/fluid_test.hpp"

namespace weft::deformable::fluid_test {
namespace {

using FluidWalls = test::OnDevice;
WEFT_TEST_ON(FluidWalls, test::fast_device_names());

/// Returns the tank of `tank_boxes` with walls of no thickness, and with so many cells along each edge.
Mesh tank_mesh(vec3f room, u32 cells) {
  Mesh mesh;
  for (const vec3f out : {vec3f(0, -1, 0), vec3f(1, 0, 0), vec3f(0, 0, 1), vec3f(-1, 0, 0), vec3f(0, 0, -1)}) {
    const Mesh face = cloth_grid({1, 1}, {cells + 1, cells + 1});
    const auto first = static_cast<u32>(mesh.vertices.size());
    for (const auto& [u, y, v] : face.vertices) {
      const vec3f p =
          room * (0.5F + 0.5F * out + static_cast<f32>(u) * abs(out).yzx() + static_cast<f32>(v) * abs(out).zxy());
      mesh.vertices.push_back({p.x, p.y, p.z});
    }
    for (const auto& [a, b, c] : face.triangles) mesh.triangles.push_back({first + a, first + b, first + c});
  }
  return mesh;
}

TEST_P(FluidWalls, TanksOfBoxesAndOfMeshesHoldTheSameLevel) {
  const vec3f room(0.21F, 0.6F, 0.15F);
  for (const std::vector<Collider>& tank : {tank_boxes(room, 0.001F), {Collider{tank_mesh(room, 5)}}}) {
    World world(device);
    world.add(BodyDef{.motion = Motion::fixed, .colliders = tank});
    System system(world);
    const Id id = system.add(water_block({0.21F, 0.36F, 0.15F}, 0.03F));
    run_for(world, 1);
    const std::vector<vec3f> now = system.read(id).positions;
    EXPECT_EQ(now.size(), 420);
    EXPECT_EQ(outside_tank(now, room.x, room.z), 0);
    EXPECT_NEAR(measured(testing::PrintToString(tank.size()), 2 * mean_of(now).y), 0.36F, 0.0036F);
  }
}

/// Returns a vessel around the y axis, 0.14 m high, with these radii at its base and at its rim.
Mesh cup_mesh(u32 sides, double base, double rim) {
  Mesh mesh{{{0, 0, 0}}, {}};
  for (u32 side = 0; side < sides; ++side) {
    const double angle = 2 * std::numbers::pi * side / sides;
    mesh.vertices.push_back({base * std::cos(angle), 0, base * std::sin(angle)});
    mesh.vertices.push_back({rim * std::cos(angle), 0.14, rim * std::sin(angle)});
    const u32 low = 1 + 2 * side;
    const u32 next = 1 + 2 * ((side + 1) % sides);
    mesh.triangles.push_back({low, next + 1, low + 1});
    if (base > 0) mesh.triangles.insert(mesh.triangles.end(), {{low, next, next + 1}, {0, next, low}});
  }
  return mesh;
}

TEST_P(FluidWalls, WhatIsPouredIntoARoundCupOrAFunnelStaysAndCalmsDown) {
  for (const auto& [sides, base, rim] : {std::tuple(16U, 0.04, 0.04), {32U, 0.04, 0.04}, {16U, 0.0, 0.06}}) {
    SCOPED_TRACE(testing::Message() << sides << " sides, base " << base);
    World world(device);
    add_fixed(world, cup_mesh(sides, base, rim));
    System system(world);
    const Id id = system.add(FluidDef{.spacing = 0.008F, .emitters = {{{0, 0.12F, 0}, {0, -0.6F, 0}, 0.01F, 0, 0.6F}}});
    run_for(world, 1.5);
    const Vertices now = system.read(id);
    const auto count = static_cast<double>(now.positions.size());
    const double volume = count * std::pow(0.008, 3);
    const double area = sides / 2.0 * std::sin(2 * std::numbers::pi / sides) * rim * rim;
    const double center = base > 0 ? volume / area / 2 : 0.75 * std::cbrt(3 * volume * 0.14 * 0.14 / area);
    EXPECT_NEAR(mean_of(now.positions).y, center, 0.002);
    run_for(world, 1);
    EXPECT_LT(measured(testing::PrintToString(sides + base), top_speed(system.read(id))), 0.04F);
  }
}

TEST_P(FluidWalls, WaterCalmsDownInALightCupThatCanMove) {
  World world(device);
  add_fixed(world, rigid::Plane{}, {0, -0.001F, 0});
  const BodyId cup = add_body(world, cup_mesh(16, 0.04, 0.04), 0.02F, {});
  System system(world);
  const Id id = system.add(FluidDef{.spacing = 0.008F, .emitters = {{{0, 0.12F, 0}, {0, -0.6F, 0}, 0.01F, 0, 0.6F}}});
  run_for(world, 3);
  EXPECT_LT(measured("speed", top_speed(system.read(id))), 0.06F);
  EXPECT_LT(length(world.read(cup).position), 0.004F);
}

TEST_P(FluidWalls, ATrickleInSingleFileSpreadsOverTheFloor) {
  World world(device);
  add_fixed(world, rigid::Plane{});
  System system(world);
  const Id id = system.add(FluidDef{.spacing = 0.008F, .emitters = {{{0, 0.15F, 0}, {0, -0.6F, 0}, 0.005F, 0, 0.5F}}});
  run_for(world, 1.5);
  const vec3f farthest = highest(system.read(id).positions);
  EXPECT_LT(farthest.y, 0.016F);
  EXPECT_GT(min(farthest.x, farthest.z), 0.016F);
}

TEST_P(FluidWalls, AShapeIsFilledOnlyOutsideBodiesWhicheverComesFirst) {
  for (const bool is_fluid_first : {false, true}) {
    World world(device);
    System system(world);
    const FluidDef water = water_block({0.3F, 0.2F, 0.3F}, 0.025F, vec3f(-0.05F));
    Id id = is_fluid_first ? system.add(water) : Id();
    world.add(BodyDef{.motion = Motion::fixed, .colliders = tank_boxes({0.2F, 0.4F, 0.2F}, 0.1F)});
    if (!id) id = system.add(water);
    world.step();
    EXPECT_EQ(system.read(id).positions.size(), 8 * 6 * 8);
    EXPECT_LT(top_speed(system.read(id)), 0.3F);
  }
}

TEST_P(FluidWalls, AFastBlockStaysInATankOfNoThickness) {
  const vec3f room(0.4F, 40, 0.3F);
  World world(device);
  add_fixed(world, tank_mesh(room, 1));
  System system(world);
  FluidDef water = water_block(vec3f(0.15F), 0.03F, vec3f(0.1F));
  water.velocity = {20, -25, -15};
  const Id id = system.add(water);
  run_for(world, 0.15);
  EXPECT_EQ(outside_tank(system.read(id).positions, room.x, room.z), 0);
}

TEST_P(FluidWalls, AThinTankThatIsFlungAboutKeepsItsWater) {
  const vec3f room(0.2F, 30, 0.12F);
  World world(device);
  const BodyId tank = world.add(BodyDef{.motion = Motion::kinematic, .colliders = tank_boxes(room, 0.002F)});
  System system(world);
  const Id id = system.add(water_block({0.2F, 0.16F, 0.12F}, 0.04F));
  for (const vec3f velocity : {vec3f(), vec3f(15, 0, 0), vec3f(-10, 5, 10), vec3f()}) {
    world.set_velocity(tank, velocity, {0, velocity.z, 0});
    run_for(world, 0.1);
    EXPECT_EQ(outside_tank(system.read(id).positions, room.x, room.z, world.read(tank).pose()), 0);
  }
}

TEST_P(FluidWalls, RunsOverRoundShapesIntoAHeightField) {
  World world(device);
  rigid::HeightField bowl{.columns = 21, .size = {2, 2}};
  const auto height_at = [](f32 x, f32 z) { return 1.5F * (x * x + z * z); };
  for (int i = 0; i < 21 * 21; ++i) {
    const vec2i cell(i % 21 - 10, i / 21 - 10);
    bowl.heights.push_back(height_at(0.1F * static_cast<f32>(cell.x), 0.1F * static_cast<f32>(cell.y)));
  }
  add_fixed(world, bowl);
  add_fixed(world, rigid::Sphere{0.08F}, {0.1F, 0.1F, 0});
  add_fixed(world, rigid::Cone{0.08F, 0.2F}, {-0.1F, 0.1F, 0});
  add_fixed(world, rigid::Hull{{{0, 0, 0}, {0.1F, 0, 0}, {0, 0.1F, 0}, {0, 0, 0.1F}}}, {0, 0.05F, 0.05F});
  System system(world);
  // The block's lower part is under the ground.
  const Id id = system.add(water_block({0.32F, 0.6F, 0.16F}, 0.04F, {-0.16F, -0.2F, -0.08F}));
  for (int part = 0; part < 5; ++part) {
    run_for(world, 0.15);
    for (const vec3f point : system.read(id).positions) {
      ASSERT_GT(point.y, height_at(point.x, point.z));
      ASSERT_GT(distance(point, vec3f(0.1F, 0.1F, 0)), 0.08F);
    }
  }
}

TEST_P(FluidWalls, HonoursFiltersSensorsAndOneSidedColliders) {
  const auto height_after = [&](Collider sheet, f32 start, f32 velocity) {
    World world(device, {.gravity = {}});
    world.add(BodyDef{.motion = Motion::fixed, .colliders = {std::move(sheet)}});
    System system(world);
    const Id id = system.add(FluidDef{.shape = rigid::Box{vec3f(0.1F)},
                                      .position = {0, start, 0},
                                      .velocity = {0, velocity, 0},
                                      .spacing = 0.05F,
                                      .filter = {2, 1}});
    run_for(world, 0.4);
    return mean_of(system.read(id).positions).y;
  };
  const rigid::Box slab{{2, 0.02F, 2}};
  EXPECT_GT(height_after({slab}, 0.2F, -1), 0);
  EXPECT_NEAR(height_after({.shape = slab, .filter = {2, ~0U}}, 0.2F, -1), -0.2F, 1e-3F);
  EXPECT_NEAR(height_after({.shape = slab, .filter = {1, 1}}, 0.2F, -1), -0.2F, 1e-3F);
  EXPECT_NEAR(height_after({.shape = slab, .is_sensor = true}, 0.2F, -1), -0.2F, 1e-3F);
  const Collider valve{.shape = cloth_grid({2, 2}, {2, 2}), .is_one_sided = true};
  EXPECT_GT(height_after(valve, 0.2F, -1), 0);
  EXPECT_GT(height_after(valve, -0.2F, 1), 0.19F);
}

TEST_P(FluidWalls, AClothHoldsWaterAndSagsUnderIt) {
  World world(device);
  System system(world);
  const Id cloth = system.add(ClothDef{
      .mesh = cloth_grid({1, 1}, {11, 11}),
      .stretch_stiffness = 1000,
      .pins = {
          pin_up_to(-0.49F), pin_from(0.49F), {vec3f(-far), {far, far, -0.49F}}, {{-far, -far, 0.49F}, vec3f(far)}}});
  const Id water = system.add(water_block({0.32F, 0.12F, 0.32F}, 0.04F, {-0.16F, 0.01F, -0.16F}));
  run_for(world, 1.5);
  const f32 bottom = lowest(system.read(cloth).positions).y;
  EXPECT_LT(measured("sag", bottom), -0.08F);
  int held = 0;
  for (const vec3f point : system.read(water).positions) {
    if (max(abs(point.x), abs(point.z)) > 0.45F) continue;
    EXPECT_GT(point.y, bottom);
    ++held;
  }
  EXPECT_GT(held, 150);
}

TEST_P(FluidWalls, ASpillDoesNotFlingAClothThatFlapsIntoIt) {
  World world(device);
  add_ground(world);
  add_fixed(world, rigid::Sphere{0.4F}, {0, 0.5F, 0});
  System system(world);
  const Id cloth = system.add(ClothDef{.mesh = cloth_grid({1.8F, 1.8F}, {20, 20}), .position = {0, 1.1F, 0}});
  system.add(water_block(vec3f(0.6F), 0.075F, {0.3F, 0, 1}));
  run_for(world, 1.2);
  EXPECT_LT(length(mean_of(system.read(cloth).positions).xz()), 0.08F);
}

TEST_P(FluidWalls, ASoftBodyFloats) {
  World world(device);
  add_plane_tank(world, 0.5F, 0.4F);
  System system(world);
  const Id jelly = system.add(SoftBodyDef{.shape = rigid::Box{{0.3F, 0.2F, 0.3F}},
                                          .cell = 0.1F,
                                          .position = {0.25F, 0.28F, 0.2F},
                                          .density = 500,
                                          .youngs_modulus = 1e5F});
  const Id water = system.add(water_block({0.5F, 0.25F, 0.4F}, 0.05F));
  const f32 volume = static_cast<f32>((world.step(), system.read(water).positions.size())) * 0.05F * 0.05F * 0.05F;
  EXPECT_LT(volume, 0.048F);
  run_for(world, 3);
  // Half of it is under water, so its middle is at the level.
  EXPECT_NEAR(measured("height", mean_of(system.read(jelly).positions).y), (volume + 0.009F) / 0.2F, 0.0125F);
}

TEST_P(FluidWalls, ALightSoftBodyLeavesTheFloorWhenItIsFlooded) {
  World world(device);
  add_plane_tank(world, 0.5F, 0.4F);
  System system(world);
  const Id jelly = system.add(SoftBodyDef{.shape = rigid::Box{{0.3F, 0.2F, 0.2F}},
                                          .cell = 0.1F,
                                          .position = {0.25F, 0.1F, 0.2F},
                                          .density = 500,
                                          .youngs_modulus = 1e5F});
  system.add(water_block({0.5F, 0.4F, 0.4F}, 0.05F));
  run_for(world, 1.5);
  // The level is at 0.37 m once it floats.
  EXPECT_NEAR(measured("height", mean_of(system.read(jelly).positions).y), 0.37F, 0.05F);
}

TEST_P(FluidWalls, ASplashOnAFreeSoftBodyOrClothKeepsMomentum) {
  for (const auto& [density, rate] : {std::pair(500.0F, 60.0F), {100.0F, 30.0F}, {2000.0F, 240.0F}, {0.0F, 60.0F}}) {
    SCOPED_TRACE(density);
    World world(device, {.gravity = {}, .time_step = 1 / rate});
    System system(world);
    const bool is_cloth = density == 0;
    const Id solid =
        is_cloth ? system.add(ClothDef{.mesh = cloth_grid({0.3F, 0.3F}, {9, 9}), .position = {0.06F, 0.16F, 0.06F}})
                 : system.add(SoftBodyDef{.shape = rigid::Box{{0.2F, 0.1F, 0.2F}},
                                          .cell = 0.05F,
                                          .position = {0.08F, 0.2F, 0.06F},
                                          .density = density,
                                          .youngs_modulus = 1e5F});
    FluidDef water = water_block(vec3f(0.12F), 0.02F);
    water.velocity = {0, 2, 0};
    const Id id = system.add(water);
    run_for(world, 0.6);
    const Vertices now = system.read(solid);
    const vec3f taken = is_cloth ? 0.09F * ClothDef().density * mean_of(now.velocities)
                                 : 0.004F * density * volume_mean(now, now.velocities).xyz();
    EXPECT_GT(mean_of(now.velocities).y, 0.1F);
    const vec3f momentum = 1.728F * mean_of(system.read(id).velocities) + taken;
    EXPECT_LT(measured(testing::PrintToString(density), distance(momentum, 1.728F * water.velocity) / 3.456F),
              is_cloth ? 0.15F : 0.01F);
  }
}

}  // namespace
}  // namespace weft::deformable::fluid_test
