// A soft body's own forces against their known values.
#include "deformable/solid_test.hpp"

namespace weft::deformable::solid_test {
namespace {

using SoftBody = test::OnDevice;
WEFT_TEST_ON(SoftBody, test::fast_device_names());

/// Lets a cantilever of 1 × 0.1 × 0.1 m go under its own weight, and checks its first swing down and back.
void swing_cantilever(const Device& device, std::optional<f32> cell, f32 ratio, f32 rate) {
  World world(device, {.time_step = 1 / rate});
  System system(world);
  const SoftBodyDef beam{.shape = rigid::Box{{1, 0.1F, 0.1F}},
                         .cell = cell,
                         .youngs_modulus = 1e8F,
                         .poisson_ratio = ratio,
                         .pins = {pin_up_to(-0.5F)}};
  const Id id = system.add(beam);
  const std::vector<vec3f> starts = system.read(id).positions;
  std::vector<f32> drops{0};
  while (world.time() < 0.17) {
    world.step();
    drops.push_back(-mean_at_tip(starts, system.read(id).positions).y);
  }

  // The drop is d (1 − cos ω t), but for the 1.3% of it that is in the higher modes. Each ω gives one best d.
  vec3f best(0, 0, far);
  for (u32 trial = 3000; trial < 8000; trial += 2) {
    const f32 frequency = 1e-3F * static_cast<f32>(trial);
    vec3f sums;
    for (std::size_t i = 0; i < drops.size(); ++i) {
      const f32 shape = 1 - 1.013F * cos(2 * std::numbers::pi_v<f32> * frequency * static_cast<f32>(i) / rate);
      sums += vec3f(shape * drops[i], shape * shape, drops[i] * drops[i]);
    }
    const f32 error = sums.z - sums.x * sums.x / sums.y;
    if (error < best.z) best = {sums.x / sums.y, frequency, error};
  }
  const std::string name = testing::PrintToString(std::tuple(cell.value_or(0), ratio, rate));
  EXPECT_NEAR(measured("tip " + name, best.x), 0.0148F, 0.05F * 0.0148F) << name;
  EXPECT_NEAR(measured("mode " + name, best.y), 5.1F, 0.03F * 5.1F) << name;
}

TEST_P(SoftBody, SwingsAsACantilever) {
  swing_cantilever(device, {}, 0.3F, 60);
  swing_cantilever(device, 0.05F, 0.3F, 240);
}

TEST_P(SoftBody, SwingsAsACantileverOfAnyCellAndPoissonsRatio) {
  for (const f32 ratio : {0.0F, 0.45F}) swing_cantilever(device, {}, ratio, 240);
  for (const f32 cell : {0.1F / 3, 0.1F / 6}) swing_cantilever(device, cell, 0.3F, 240);
}

TEST_P(SoftBody, LengthensUnderItsOwnWeightAndNarrowsByPoissonsRatio) {
  for (const auto& [ratio, rate] : {std::pair(0.0F, 60.0F), std::pair(0.0F, 240.0F), std::pair(0.4F, 60.0F)}) {
    World world(device, {.gravity = {g, 0, 0}, .time_step = 1 / rate});
    System system(world);
    const Id id = system.add(SoftBodyDef{.shape = rigid::Box{{1, 0.1F, 0.1F}},
                                         .cell = 0.05F,
                                         .youngs_modulus = 1e6F,
                                         .poisson_ratio = ratio,
                                         .damping = 80,
                                         .pins = {pin_up_to(-0.5F)}});
    const std::vector<vec3f> starts = system.read(id).positions;
    run_for(world, 0.3);
    const std::vector<vec3f> now = system.read(id).positions;
    const f32 longer = mean_at_tip(starts, now).x - 0.5F;
    EXPECT_NEAR(measured(testing::PrintToString(std::pair(ratio, rate)), longer), 4.905e-3F, ratio > 0 ? 2e-4F : 5e-5F);
    const auto middle = std::ranges::min_element(starts, {}, [](vec3f p) { return distance(p, vec3f(0, 0.05F, 0)); });
    const f32 narrower = 1 - now[static_cast<std::size_t>(middle - starts.begin())].y / 0.05F;
    EXPECT_NEAR(narrower, ratio * 4.905e-3F, 1e-4F);
  }
}

TEST_P(SoftBody, RegainsItsVolumeAfterBeingPressedFlat) {
  for (const f32 left : {0.02F, 0.0F}) {
    World world(device, {.gravity = {}});
    System system(world);
    add_ground(world);
    const BodyId press = world.add(BodyDef{
        .motion = Motion::kinematic, .colliders = {Collider{rigid::Box{{2, 0.2F, 2}}}}, .position = {0, 0.3F, 0}});
    const Id id = system.add(SoftBodyDef{.shape = rigid::Box{vec3f(0.2F)},
                                         .cell = 0.04F,
                                         .position = {0, 0.1F, 0},
                                         .poisson_ratio = 0.45F,
                                         .damping = 10});
    world.set_velocity(press, {0, 4 * (left - 0.2F), 0});
    run_for(world, 0.25);
    world.set_velocity(press, {});
    run_for(world, 0.1);
    EXPECT_LT(measured("pressed", highest(system.read(id).positions).y), left + 0.005F);
    world.remove(press);
    run_for(world, 1);
    const Vertices now = system.read(id);
    EXPECT_NEAR(measured(testing::PrintToString(left), volume_mean(now, now.positions).w / 0.008F), 1, 0.01F);
  }
}

TEST_P(SoftBody, RecoversFromBeingTurnedInsideOut) {
  World world(device, {.gravity = {}});
  System system(world);
  const Id id =
      system.add(SoftBodyDef{.shape = rigid::Box{vec3f(0.2F)}, .cell = 0.05F, .poisson_ratio = 0.45F, .damping = 10});
  const View<vec4f> positions = system.surfaces().positions;
  std::vector<vec4f> mirrored = positions.read();
  for (vec4f& position : mirrored) position.y *= -0.7F;
  positions.write(mirrored);
  run_for(world, 2.5);
  const Vertices now = system.read(id);
  EXPECT_NEAR(measured("volume", volume_mean(now, now.positions).w / 0.008F), 1, 0.01F);
}

TEST_P(SoftBody, IsRefusedByNameAndChangesNothing) {
  World world(device);
  System system(world);
  const rigid::Box box{vec3f(0.1F)};
  EXPECT_FAILS(system.add(SoftBodyDef{.name = "jelly", .shape = box, .poisson_ratio = 0.5F}), "the soft body 'jelly'",
               "Poisson's ratio is 0.5");
  EXPECT_FAILS(system.add(SoftBodyDef{.shape = box, .youngs_modulus = 0}), "Young's modulus is 0");
  EXPECT_FAILS(system.add(SoftBodyDef{.shape = box, .youngs_modulus = 1}), "its own weight", "only 1 Pa");
  EXPECT_FAILS(system.add(SoftBodyDef{.shape = box, .youngs_modulus = 1e14F}), "too stiff");
  EXPECT_FAILS(system.add(SoftBodyDef{.name = "jelly", .shape = box, .cell = -1}), "the soft body 'jelly'", "cell");
  EXPECT_FAILS(system.add(SoftBodyDef{.name = "jelly", .shape = rigid::Plane()}), "the soft body 'jelly'");
  EXPECT_TRUE(system.ids().empty());
}

}  // namespace
}  // namespace weft::deformable::solid_test
