// A cloth's own forces against their known values.
#include "deformable/solid_test.hpp"

namespace weft::deformable::solid_test {
namespace {

using Cloth = test::OnDevice;
WEFT_TEST_ON(Cloth, test::fast_device_names());

TEST_P(Cloth, FallsWithTheWorldsGravityAsItChanges) {
  World world(device);
  System system(world);
  const Id id = system.add(ClothDef{.mesh = cloth_grid({1, 1}, {3, 3}), .velocity = {1, 0, 0}});
  run_for(world, 0.5);
  world.set_gravity({0, 0, 2});
  run_for(world, 0.5);
  const Vertices now = system.read(id);
  EXPECT_LT(distance(now.velocities[4], vec3f(1, -0.5F * g, 1)), 2e-3F);
  EXPECT_LT(distance(now.positions[4], vec3f(1, -0.375F * g, 0.25F)), 3e-3F);
}

TEST_P(Cloth, HangsInACatenary) {
  for (const f32 rate : {60.0F, 240.0F}) {
    // The strip starts as a V of the right length, whose ends are 2 m apart.
    Mesh strip = cloth_grid({2.4F, 0.2F}, {49, 3});
    for (auto& [x, y, z] : strip.vertices) {
      y = (std::abs(x) - 1.2) * std::sqrt(1.44 - 1) / 1.2;
      x /= 1.2;
    }
    World world(device, {.time_step = 1 / rate});
    System system(world);
    const Id id =
        system.add(ClothDef{.mesh = strip, .bend_stiffness = 0, .damping = 6, .pins = {pin_up_to(-1), pin_from(1)}});
    run_for(world, 2.5);
    const std::vector<vec3f> now = system.read(id).positions;
    EXPECT_NEAR(measured(testing::PrintToString(rate), -lowest(now).y), 0.5847F, 0.002F);
    // Each end bears half of the weight, along the strip. The first segment's middle has one 48th less of that.
    const vec3f first = now[50] - now[49];
    EXPECT_NEAR(measured("pull", 0.2F * 0.2F * 1.2F * g * 47 / 48 * first.x / -first.y), 0.3685F, 0.005F);
  }
}

/// Returns the tip of a strip that is clamped at the origin, and stands out by 0.1 m in so many segments.
vec3f elastica_tip(const Device& device, u32 segments, f32 rate) {
  const f32 segment = 0.1F / static_cast<f32>(segments);
  World world(device, {.time_step = 1 / rate});
  System system(world);
  const Id id = system.add(ClothDef{.mesh = cloth_grid({0.1F + segment, 2 * segment}, {segments + 2, 3}),
                                    .position = {0.05F - segment / 2, 0, 0},
                                    .bend_stiffness = 2.5e-4F,
                                    .damping = 25,
                                    .pins = {pin_up_to(0)}});
  const std::vector<vec3f> starts = system.read(id).positions;
  run_for(world, 0.6);
  return mean_at_tip(starts, system.read(id).positions);
}

TEST_P(Cloth, BendsAsTheHeavyElastica) {
  for (const auto& [segments, rate] : {std::pair(20U, 60.0F), std::pair(20U, 240.0F), std::pair(40U, 60.0F)}) {
    const vec3f tip = elastica_tip(device, segments, rate);
    const std::string name = testing::PrintToString(std::pair(segments, rate));
    EXPECT_NEAR(measured("down " + name, -tip.y), 0.0635F, 0.001F);
    EXPECT_NEAR(measured("out " + name, tip.x), 0.0730F, 0.001F);
  }
}

TEST_P(Cloth, StretchesByItsTensionOverItsStiffness) {
  for (const f32 stiffness : {20.0F, 2e4F}) {
    World world(device, {.gravity = {g, 0, 0}});
    System system(world);
    const Id id = system.add(ClothDef{.mesh = cloth_grid({1, 0.2F}, {11, 3}),
                                      .stretch_stiffness = stiffness,
                                      .damping = 30,
                                      .pins = {pin_up_to(-0.5F)}});
    run_for(world, 1);
    const f32 expected = 0.2F * g / (2 * stiffness);
    EXPECT_NEAR(highest(system.read(id).positions).x - 0.5F, expected, 0.01F * expected);
  }
}

TEST_P(Cloth, SinksThroughStillAirAtItsTerminalSpeedAndGlidesWhenTilted) {
  World world(device);
  System system(world);
  ClothDef plate{.mesh = cloth_grid({1, 1}, {3, 3}), .bend_stiffness = 1, .wind = vec3f()};
  const Id level = system.add(plate);
  plate.position = {0, 0, 5};
  plate.rotation = rigid::rotation_by({0, 0, -0.3F});
  const Id tilted = system.add(plate);
  run_for(world, 1);
  EXPECT_NEAR(system.read(level).velocities[4].y, -sqrt(2 * 0.2F * g / (1.204F * 1.17F)), 0.01F);
  EXPECT_GT(system.read(tilted).velocities[4].x, 1);
}

TEST_P(Cloth, TearsWhereItsStrainPassesTheLimit) {
  // The strain at the top is 0.2 g / 100, or 2%.
  for (const f32 limit : {0.015F, 0.025F}) {
    World world(device, {.gravity = {g, 0, 0}});
    System system(world);
    const Id id = system.add(ClothDef{.mesh = cloth_grid({1, 0.2F}, {11, 3}),
                                      .stretch_stiffness = 100,
                                      .damping = 80,
                                      .tear_strain = limit,
                                      .pins = {pin_up_to(-0.5F)}});
    run_for(world, 1);
    const Vertices now = system.read(id);
    EXPECT_EQ(now.triangles.size() < 40, limit < 0.02F);
    EXPECT_EQ(highest(now.positions).x > 0.55F, limit < 0.02F);
    EXPECT_GE(now.triangles.size(), 32U);
  }
}

TEST_P(Cloth, PartsAlongOneLineWhenItIsEvenlyStretched) {
  for (const auto& [speed, limit] : {std::pair(0.5F, 0.1F), std::pair(3.0F, 0.3F)}) {
    World world(device, {.gravity = {}});
    System system(world);
    const BodyId hand = world.add(BodyDef{.motion = Motion::kinematic, .position = {-0.5F, 0, 0}});
    const Id id = system.add(ClothDef{.mesh = cloth_grid({1, 0.2F}, {21, 5}),
                                      .tear_strain = limit,
                                      .pins = {pin_up_to(-0.5F, hand), pin_from(0.5F)}});
    world.set_velocity(hand, {-speed, 0, 0});
    run_for(world, 1.5F * limit / speed);
    const auto lost = static_cast<f32>(160 - system.read(id).triangles.size());
    EXPECT_GE(measured(testing::PrintToString(speed), lost), 8);
    EXPECT_LE(lost, 32);
  }
}

TEST_P(Cloth, WeldsVerticesAtOnePointAndKeepsItsCurvedShape) {
  Mesh soup;
  const Mesh ball = rigid::Shape(rigid::Box{vec3f(0.3F)}).surface();
  for (const auto& triangle : ball.triangles) {
    const auto first = static_cast<u32>(soup.vertices.size());
    for (const u32 vertex : triangle) soup.vertices.push_back(ball.vertices[vertex]);
    soup.triangles.push_back({first, first + 1, first + 2});
  }
  World world(device, {.gravity = {}});
  System system(world);
  const Id id = system.add(ClothDef{.mesh = soup, .bend_stiffness = 1});
  run_for(world, 0.25);
  EXPECT_EQ(system.read(id).positions.size(), 8U);
  EXPECT_LT(top_speed(system.read(id)), 1e-4F);
}

TEST_P(Cloth, IsRefusedByNameAndChangesNothing) {
  World world(device);
  System system(world);
  const ClothDef good{.name = "flag", .mesh = cloth_grid({1, 1}, {3, 3})};
  const auto add_with = [&](const auto& change) {
    ClothDef cloth = good;
    change(cloth);
    system.add(cloth);
  };
  EXPECT_FAILS(add_with([](ClothDef& c) { c.mesh = {}; }), "the cloth 'flag'", "no triangles");
  EXPECT_FAILS(add_with([](ClothDef& c) { c.mesh.triangles[1] = {0, 1, 2}; }), "triangle 1 is degenerate");
  EXPECT_FAILS(add_with([](ClothDef& c) { c.mesh.triangles[1][0] = 9; }), "triangle 1 has the vertex 9");
  EXPECT_FAILS(add_with([](ClothDef& c) { c.mesh.triangles[1] = c.mesh.triangles[0]; }), "the same vertices");
  EXPECT_FAILS(add_with([](ClothDef& c) { c.mesh.vertices[2][1] = NAN; }), "vertex 2", "finite");
  EXPECT_FAILS(add_with([](ClothDef& c) { c.density = 0; }), "its density is 0");
  EXPECT_FAILS(add_with([](ClothDef& c) { c.stretch_stiffness = -1; }), "its stretch stiffness is -1");
  EXPECT_FAILS(add_with([](ClothDef& c) { c.thickness = 2; }), "its thickness is 2 m", "1.41 m across");
  EXPECT_FAILS(add_with([](ClothDef& c) { c.stretch_stiffness = 0.01F; }), "its own weight", "0.01 N/m");
  EXPECT_FAILS(add_with([](ClothDef& c) { c.mesh = cloth_grid({1e-4F, 1e-4F}, {3, 3}); }), "too stiff");
  EXPECT_FAILS(add_with([](ClothDef& c) { c.pins = {pin_up_to(0), pin_from(1)}; }), "pin 1 holds no vertex");
  EXPECT_FAILS(add_with([](ClothDef& c) { c.pins = {pin_up_to(0, {3, 3})}; }), "the body of its pin 0");
  EXPECT_TRUE(system.ids().empty());
}

TEST_P(Cloth, SaysWhichVertexStoppedBeingFiniteAndWhen) {
  World world(device);
  System system(world);
  system.add(ClothDef{.name = "calm", .mesh = cloth_grid({1, 1}, {2, 2}), .position = {9, 0, 0}});
  run_for(world, 0.05);
  system.add(
      ClothDef{.name = "wild", .mesh = cloth_grid({1, 1}, {2, 2}), .velocity = vec3f(1e15F), .pins = {pin_from(0)}});
  run_for(world, 0.05);
  EXPECT_FAILS(system.wait(), "vertex 0 of the cloth 'wild' is no longer finite in step 4");
}

}  // namespace
}  // namespace weft::deformable::solid_test
