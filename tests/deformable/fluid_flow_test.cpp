// Flows whose right values are known. The tests of `FluidReference` are the full-sized ones, and are slow.
#include <numbers>

#include "deformable/fluid_test.hpp"

namespace weft::deformable::fluid_test {
namespace {

using FluidFlow = test::OnDevice;
WEFT_TEST_ON(FluidFlow, test::fast_device_names());
using FluidReference = test::OnDevice;
WEFT_TEST_ON(FluidReference, test::fast_device_names());

void expect_tank_at_rest(const Device& device, f32 spacing, f32 rate, double seconds) {
  World world(device, {.time_step = 1 / rate});
  add_plane_tank(world, 8 * spacing, 6 * spacing);
  System system(world);
  const Id id = system.add(water_block({8 * spacing, 0.5F, 6 * spacing}, spacing));
  // The lattice that it starts as gives way in the first second.
  run_for(world, 1.5);
  EXPECT_LT(top_speed(system.read(id)), 0.15F);
  run_for(world, seconds - 1.5);
  const Vertices now = system.read(id);
  ASSERT_EQ(std::lround(48 * 0.5F / spacing), now.positions.size());
  EXPECT_EQ(outside_tank(now.positions, 8 * spacing, 6 * spacing), 0);
  const std::string at = " at " + testing::PrintToString(rate);
  EXPECT_NEAR(measured("level" + at, 2 * mean_of(now.positions).y), 0.5F, 0.005F);
  vec2f sum;
  for (std::size_t i = 0; i < now.positions.size(); ++i) {
    if (abs(now.positions[i].y - 0.1F) < 0.05F)
      sum += vec2f(now.pressures[i] + 1000 * g * (now.positions[i].y - 0.1F), 1);
  }
  EXPECT_NEAR(measured("pressure" + at, sum.x / sum.y), 3924, 0.03F * 3924);
  EXPECT_LT(measured("speed" + at, top_speed(now)), 0.08F);
}

TEST_P(FluidFlow, RestsInATankAtAnyStepRate) {
  for (const f32 rate : {30.0F, 240.0F}) expect_tank_at_rest(device, 0.5F / 15, rate, 3);
}

TEST_P(FluidReference, RestsInATank) { expect_tank_at_rest(device, 0.01F, 60, 10); }

/// The fronts are from figure 3 of Martin and Moyce, 1952. A gate that vanishes at once runs ahead of theirs.
void expect_dam_break(const Device& device, f32 particles_across) {
  constexpr f32 a = 0.05715F;
  const f32 spacing = a / particles_across;
  World world(device);
  add_plane_tank(world, 6 * a, 4 * spacing);
  System system(world);
  const Id id = system.add(water_block({a, 2 * a, 4 * spacing}, spacing));
  for (const vec2f point :
       {vec2f(1.219F, 1.474F), vec2f(1.997F, 2.292F), vec2f(2.547F, 2.995F), vec2f(3.345F, 4.134F)}) {
    world.step(point.x / sqrt(2 * g / a) - static_cast<f32>(world.time()));
    const f32 front = (highest(system.read(id).positions).x + spacing / 2) / a;
    EXPECT_NEAR(measured(testing::PrintToString(point.x), front) / point.y, 1.075F, 0.125F);
  }
}

TEST_P(FluidFlow, BreaksADamAsMartinAndMoyceSaw) { expect_dam_break(device, 10); }
TEST_P(FluidReference, BreaksADamAsMartinAndMoyceSaw) { expect_dam_break(device, 40); }

/// A sideways gravity for half a period raises a wave of 2 cm. It returns the mean of the next two periods, and the
/// share of its height that the wave loses in each.
vec2f sloshing(const Device& device, f32 spacing) {
  World world(device);
  add_plane_tank(world, 1, 4 * spacing);
  System system(world);
  const Id id = system.add(water_block({1, 0.5F, 4 * spacing}, spacing));
  world.set_gravity({0.24F, -g, 0});
  run_for(world, 0.6);
  world.set_gravity({0, -g, 0});
  std::vector<f32> crossings;
  std::array<f32, 6> heights{};
  for (f32 last = 1; crossings.size() < 5 && world.time() < 4;) {
    world.step();
    const f32 shift = mean_of(system.read(id).positions).x - 0.5F;
    if (shift * last < 0) crossings.push_back(static_cast<f32>(world.time()) - shift / (shift - last) / 60);
    heights[crossings.size()] = max(heights[crossings.size()], abs(shift));
    last = shift;
  }
  if (crossings.size() < 5) return {};
  return {measured("period", (crossings[4] - crossings[0]) / 2),
          measured("loss", 1 - (heights[3] + heights[4]) / (heights[1] + heights[2]))};
}

TEST_P(FluidFlow, SloshesWithItsPeriodAndLasts) {
  const vec2f wave = sloshing(device, 0.05F);
  EXPECT_NEAR(wave.x, 1.182F, 0.04F * 1.182F);
  EXPECT_LT(wave.y, 0.22F);
}

TEST_P(FluidReference, SloshesWithItsPeriodAndLasts) {
  const vec2f wave = sloshing(device, 0.02F);
  EXPECT_NEAR(wave.x, 1.182F, 0.02F * 1.182F);
  EXPECT_LT(wave.y, 0.1F);
}

TEST_P(FluidFlow, HoneyRunsBetweenPlatesAsPoiseuilleFound) {
  constexpr f32 gap = 0.016F;
  World world(device, {.gravity = {g, 0, 0}});
  add_ground(world);
  add_fixed(world, rigid::Plane{{0, -1, 0}}, {0, gap, 0});
  System system(world);
  FluidDef honey = water_block({0.064F, gap, 0.024F}, 0.002F);
  honey.density = 1400;
  honey.viscosity = 10;
  const Id id = system.add(honey);
  world.step(0.02F);
  // The free edges run faster.
  const Vertices now = system.read(id);
  vec2f sum;
  for (std::size_t i = 0; i < now.positions.size(); ++i) {
    if (distance(now.positions[i].xz(), vec2f(0.032F, 0.012F)) < 0.004F) sum += vec2f(now.velocities[i].x, 1);
  }
  const f32 right = 1400 * g * gap * gap / (12 * 10);
  EXPECT_NEAR(measured("speed", sum.x / sum.y / right), 1, 0.06F);
}

TEST_P(FluidFlow, ADropBecomesRoundWithLaplacesPressure) {
  World world(device, {.gravity = {}});
  System system(world);
  const Id id = system.add(FluidDef{
      .shape = rigid::Box{{0.012F, 0.009F, 0.009F}}, .spacing = 0.001F, .viscosity = 0.02F, .surface_tension = 0.072F});
  run_for(world, 0.3);
  const Vertices now = system.read(id);
  const f32 radius = 0.001F * std::cbrt(972 * 0.75F / std::numbers::pi_v<f32>);
  vec2f sum;
  for (std::size_t i = 0; i < now.positions.size(); ++i) {
    EXPECT_LT(length(now.positions[i]), 1.05F * radius);
    if (length(now.positions[i]) < 0.5F * radius) sum += vec2f(now.pressures[i], 1);
  }
  EXPECT_NEAR(measured("pressure", sum.x / sum.y / (2 * 0.072F / radius)), 1, 0.15F);
  EXPECT_LT(length(mean_of(now.velocities)), 1e-5F);
}

TEST_P(FluidFlow, OilLeavesTheFloorAndRisesThroughWater) {
  World world(device);
  add_plane_tank(world, 0.48F, 0.16F);
  System system(world);
  FluidDef oil = water_block({0.32F, 0.12F, 0.16F}, 0.04F);
  oil.density = 700;
  const Id oil_id = system.add(oil);
  const Id water_id = system.add(water_block({0.48F, 0.4F, 0.16F}, 0.04F));
  EXPECT_EQ(system.read(water_id).positions.size(), 480 - 96);
  run_for(world, 5);
  // A layer of oil on top has its middle at 0.36 m. Of its particles, 32 began on the floor.
  const std::vector<vec3f> now = system.read(oil_id).positions;
  EXPECT_GT(measured("oil", mean_of(now).y), 0.335F);
  EXPECT_LE(std::ranges::count_if(now, [](vec3f point) { return point.y < 0.04F; }), 2);
}

TEST_P(FluidFlow, FluidsOfTwoSpacingsKeepTheirVolumes) {
  World world(device);
  add_plane_tank(world, 0.24F, 0.16F);
  System system(world);
  const Id water = system.add(water_block({0.24F, 0.24F, 0.16F}, 0.04F));
  FluidDef oil = water_block({0.24F, 0.08F, 0.16F}, 0.02F, {0, 0.24F, 0});
  oil.density = 800;
  const Id oil_id = system.add(oil);
  run_for(world, 1);
  EXPECT_NEAR(mean_of(system.read(water).positions).y, 0.12F, 0.005F);
  EXPECT_NEAR(mean_of(system.read(oil_id).positions).y, 0.28F, 0.01F);
}

}  // namespace
}  // namespace weft::deformable::fluid_test
