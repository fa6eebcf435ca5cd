// Emitters, drains, refusals and snapshots of fluids.
#include <numbers>
#include <numeric>

#include "deformable/fluid_test.hpp"

namespace weft::deformable::fluid_test {
namespace {

using FluidSystem = test::OnDevice;
WEFT_TEST_ON(FluidSystem, test::fast_device_names());
using FluidKernels = test::OnDevice;
WEFT_TEST_ON(FluidKernels, test::device_names());

TEST_P(FluidSystem, FallsWithTheWorldsGravityAsItChanges) {
  World world(device);
  System system(world);
  const Id id = system.add(FluidDef{.shape = rigid::Box{vec3f(0.1F)}, .velocity = {1, 0, 0}, .spacing = 0.02F});
  run_for(world, 0.5);
  world.set_gravity({0, 0, 2});
  run_for(world, 0.5);
  const Vertices now = system.read(id);
  for (const vec3f velocity : now.velocities) EXPECT_LT(distance(velocity, vec3f(1, -0.5F * g, 1)), 5e-3F);
  EXPECT_LT(distance(mean_of(now.positions), vec3f(1, -0.375F * g, 0.25F)), 5e-3F);
}

TEST_P(FluidSystem, AnEmitterGivesItsFlowAndADrainTakesIt) {
  for (const f32 rate : {20.0F, 240.0F}) {
    World world(device, {.gravity = {}, .time_step = 1 / rate});
    System system(world);
    const Id id =
        system.add(FluidDef{.spacing = 0.02F,
                            .emitters = {{.velocity = {1, 0, 0}, .radius = 0.035F, .start = 0.1F, .stop = 0.7F}},
                            .drains = {{{1, -far, -far}, {1.001F, far, far}}}});
    run_for(world, 0.1);
    EXPECT_TRUE(system.read(id).positions.empty());
    run_for(world, 0.9);
    const Vertices jet = system.read(id);
    const f32 volume = std::numbers::pi_v<f32> * 0.035F * 0.035F * 0.6F;
    EXPECT_NEAR(static_cast<f32>(jet.positions.size()) * 8e-6F, volume, 0.02F * volume);
    EXPECT_LT(distance(mean_of(jet.positions), vec3f(0.6F, 0, 0)), 0.01F);
    EXPECT_LT(top_speed(jet), 1.1F);
    std::vector<u32> numbers(jet.indices.size());
    std::iota(numbers.begin(), numbers.end(), 0U);
    EXPECT_EQ(jet.indices, numbers);
    run_for(world, 0.4);
    EXPECT_NEAR(static_cast<f32>(system.fluids()[0].positions.size()) * 8e-6F, volume / 2, 0.05F * volume);
    EXPECT_GT(system.read(id).indices[0], 100);
  }
}

TEST_P(FluidSystem, AnEmitterUnderWaterRaisesTheLevel) {
  World world(device);
  add_plane_tank(world, 0.24F, 0.15F);
  System system(world);
  FluidDef water = water_block({0.24F, 0.18F, 0.15F}, 0.03F);
  water.emitters = {{.position = {0.05F, 0.06F, 0.075F}, .velocity = {1, 0, 0}, .radius = 0.04F, .stop = 0.7F}};
  const Id id = system.add(water);
  run_for(world, 2.5);
  const f32 level = 0.18F + std::numbers::pi_v<f32> * 0.04F * 0.04F * 0.7F / (0.24F * 0.15F);
  EXPECT_NEAR(measured("level", 2 * mean_of(system.read(id).positions).y / level), 1, 0.02F);
}

TEST_P(FluidSystem, RefusesWhatIsImpossibleByName) {
  World world(device);
  System system(world);
  const Id first = system.add(water_block(vec3f(0.1F), 0.05F));
  const auto add_with = [&](const auto& change) {
    FluidDef fluid = water_block(vec3f(0.1F), 0.05F, vec3f(1));
    fluid.name = "tea";
    change(fluid);
    system.add(fluid);
  };
  EXPECT_FAILS(add_with([](FluidDef& f) { f.spacing = 0; }), "the fluid 'tea': its spacing is 0");
  EXPECT_FAILS(add_with([](FluidDef& f) { f.spacing = 0.01F; }), "may differ by at most 4 times");
  EXPECT_FAILS(add_with([](FluidDef& f) { f.density = -1; }), "its density is -1");
  EXPECT_FAILS(add_with([](FluidDef& f) { f.viscosity = NAN; }), "its viscosity is nan");
  EXPECT_FAILS(add_with([](FluidDef& f) { f.viscosity = 1e9F; }), "substeps for its viscosity");
  EXPECT_FAILS(add_with([](FluidDef& f) { f.surface_tension = -1; }), "its surface tension is -1");
  EXPECT_FAILS(add_with([](FluidDef& f) { f.shape.reset(); }), "it needs a shape or an emitter");
  EXPECT_FAILS(add_with([](FluidDef& f) { f.shape = rigid::Plane(); }), "the fluid 'tea'");
  EXPECT_FAILS(add_with([](FluidDef& f) { f.shape = rigid::Box{vec3f(100)}; }), "this device holds at most");
  EXPECT_FAILS(add_with([](FluidDef& f) { f.position.x = 1e4F; }), "spacings of the origin");
  EXPECT_FAILS(add_with([](FluidDef& f) { f.emitters = {{.radius = 1}}; }), "the velocity of its emitter 0 is zero");
  EXPECT_FAILS(add_with([](FluidDef& f) { f.drains = {{vec3f(1), vec3f(0)}}; }), "its drain 0");
  add_fixed(world, rigid::Box{vec3f(1)}, vec3f(-3));
  EXPECT_FAILS(add_with([](FluidDef& f) { f.position = vec3f(-3); }), "the fluid 'tea': its shape lies wholly inside");
  EXPECT_EQ(system.ids(), std::vector{first});
  world.step();
  EXPECT_EQ(system.read(first).positions.size(), 8);
}

TEST_P(FluidSystem, SaysWhichParticleStoppedBeingFinite) {
  World world(device, {.gravity = {}});
  const BodyId belt = world.add(BodyDef{
      .motion = Motion::kinematic, .colliders = {Collider{rigid::Box{{100, 1, 100}}}}, .position = {0, -0.5F, 0}});
  System system(world);
  system.add(water_block(vec3f(0.1F), 0.1F));
  world.step();
  world.set_velocity(belt, {1e9F, 0, 0});
  world.step();
  EXPECT_FAILS(system.wait(), "particle 0 of the fluid 'water' stopped being finite in step 1");
}

/// Two fluids, one of which is poured, with a crate, a drain and a cloth.
std::array<Id, 2> add_busy_fluids(World& world, System& system) {
  add_plane_tank(world, 0.3F, 0.2F);
  add_crate(world, vec3f(0.1F), 300, {0.1F, 0.15F, 0.1F});
  FluidDef water = water_block({0.3F, 0.1F, 0.2F}, 0.05F);
  water.drains = {{{0.25F, 0, 0}, {0.3F, 0.05F, 0.05F}}};
  return {system.add(water), system.add(FluidDef{.spacing = 0.04F,
                                                 .density = 800,
                                                 .surface_tension = 0.03F,
                                                 .emitters = {{{0.22F, 0.16F, 0.1F}, {0, -1, 0}, 0.04F}}})};
}

TEST_P(FluidSystem, GivesTheSameBitsAfterReadsRepeatedStepsAndSnapshots) {
  const auto state_after = [&](u32 contact_capacity, bool is_interrupted) {
    World world(device, {.contact_capacity = contact_capacity});
    System system(world);
    const std::array ids = add_busy_fluids(world, system);
    system.add(ClothDef{.mesh = cloth_grid({0.1F, 0.1F}, {3, 3}), .position = {0.22F, 0.11F, 0.1F}});
    for (int i = 0; i < 4; ++i)
      add_crate(world, vec3f(0.03F), 3000, {0.03F + 0.07F * static_cast<f32>(i), 0.3F, 0.03F});
    for (int step = 0; step < 30; ++step) {
      world.step();
      if (!is_interrupted || step % 7 != 0) continue;
      system.read(ids[0]);
      const rigid::Snapshot snapshot = world.snapshot();
      world.step();
      world.restore(snapshot);
    }
    std::vector<vec3f> state = system.read(ids[0]).positions;
    for (const vec3f velocity : system.read(ids[1]).velocities) state.push_back(velocity);
    EXPECT_TRUE(contact_capacity != 1 || world.statistics().repeated_steps > 0);
    return state;
  };
  const std::vector<vec3f> plain = state_after(1000, false);
  EXPECT_EQ(plain, state_after(1, false));
  EXPECT_EQ(plain, state_after(1000, true));
}

/// The sample is of `add_busy_fluids` after 12 steps.
TEST_P(FluidSystem, OpensAStoredSnapshot) {
  const auto state_after = [&](bool is_restored) {
    World world(device);
    System system(world);
    const std::array ids = add_busy_fluids(world, system);
    if (is_restored)
      world.restore(rigid::Snapshot::load(std::filesystem::path(WEFT_SOURCE_DIR) /
                                          "tests/formats/stored/format5_fluids.snapshot"));
    for (int step = is_restored ? 12 : 0; step < 15; ++step) world.step();
    return std::pair(mean_of(system.read(ids[0]).positions), system.read(ids[1]).indices.back());
  };
  const auto [center, last_poured] = state_after(false);
  const auto [restored_center, restored_last] = state_after(true);
  EXPECT_LT(distance(restored_center, center), 0.01F);
  EXPECT_EQ(restored_last, last_poured);
}

TEST_P(FluidSystem, RemovingOneFluidLeavesTheOther) {
  World world(device);
  System system(world);
  const std::array ids = add_busy_fluids(world, system);
  run_for(world, 0.2);
  const Vertices before = system.read(ids[1]);
  system.remove(ids[0]);
  EXPECT_EQ(system.read(ids[1]).positions, before.positions);
  run_for(world, 0.2);
  EXPECT_GT(system.read(ids[1]).positions.size(), before.positions.size());
}

/// From 100,000 particles on, those with walls and those without take separate dispatches.
TEST_P(FluidSystem, ALargeFluidMovesAsASmallOneDoes) {
  const auto state_with = [&](f32 far_edge) {
    World world(device, {.gravity = {}, .time_step = 0.002F});
    add_plane_tank(world, 0.2F, 0.2F);
    System system(world);
    FluidDef water = water_block(vec3f(0.12F), 0.02F);
    water.velocity = {-3, -3, 0};
    const Id id = system.add(water);
    system.add(FluidDef{.shape = rigid::Box{{0.16F, far_edge, 0.16F}}, .position = {0.1F, 17, 0.1F}, .spacing = 0.02F});
    world.step();
    return mean_of(system.read(id).velocities);
  };
  const vec3f small = state_with(0.04F);
  EXPECT_GT(small.y, -2.5F);
  EXPECT_LT(distance(state_with(32), small), 1e-3F);
}

TEST_P(FluidKernels, AgreeWithTheHost) {
  const auto center_on = [](const Device& on) {
    World world(on, {.time_step = 1.0F / 120});
    System system(world);
    const std::array ids = add_busy_fluids(world, system);
    system.add(ClothDef{.mesh = cloth_grid({0.1F, 0.1F}, {2, 2}), .position = {0.22F, 0.11F, 0.1F}});
    run_for(world, 3.0 / 120);
    EXPECT_EQ(system.read(ids[1]).positions.size(), 3);
    return mean_of(system.read(ids[0]).positions);
  };
  EXPECT_LT(distance(center_on(device), center_on(Device::open("host"))), 1e-4F);
}

}  // namespace
}  // namespace weft::deformable::fluid_test
