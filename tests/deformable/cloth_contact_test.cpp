// Cloths against bodies, each other and themselves.
#include "deformable/solid_test.hpp"

namespace weft::deformable::solid_test {
namespace {

using ClothContact = test::OnDevice;
WEFT_TEST_ON(ClothContact, test::fast_device_names());

f32 greatest_stretch(const Vertices& rest, const Vertices& now) {
  f32 most = 0;
  for (const auto& triangle : now.triangles) {
    for (u32 k = 0; k < 3; ++k) {
      const u32 a = triangle[k];
      const u32 b = triangle[(k + 1) % 3];
      most =
          max(most, distance(now.positions[a], now.positions[b]) / distance(rest.positions[a], rest.positions[b]) - 1);
    }
  }
  return most;
}

/// A square metre at y = 0 that is held along its whole border.
ClothDef taut_square(u32 resolution, f32 damping) {
  return {
      .mesh = cloth_grid({1, 1}, {resolution, resolution}),
      .damping = damping,
      .pins = {pin_up_to(-0.5F), pin_from(0.5F), {vec3f(-far), {far, far, -0.5F}}, {{-far, -far, 0.5F}, vec3f(far)}}};
}

void drape_over_sphere(const Device& device, u32 resolution, f32 rate, u32 tenths) {
  World world(device, {.time_step = 1 / rate});
  System system(world);
  add_fixed(world, rigid::Sphere{0.4F});
  const Id id = system.add(ClothDef{.mesh = cloth_grid({2, 2}, {resolution, resolution}), .position = {0, 1.4F, 0}});
  const Vertices rest = system.read(id);
  f32 stretch = 0;
  f32 nearest = far;
  u32 crossed = 0;
  for (u32 tenth = 0; tenth < tenths; ++tenth) {
    run_for(world, 0.1);
    const Vertices now = system.read(id);
    stretch = max(stretch, greatest_stretch(rest, now));
    crossed = max(crossed, crossings(now, now));
    for (const auto& [a, b, c] : now.triangles)
      nearest = min(nearest,
                    min(length(now.positions[a]), length(now.positions[a] + now.positions[b] + now.positions[c]) / 3));
  }
  EXPECT_LT(measured("stretch", stretch), 0.02F);
  EXPECT_GT(measured("nearest", nearest), 0.4F);
  EXPECT_EQ(crossed, 0U);
  EXPECT_GT(highest(system.read(id).positions).y, 0.4F);
}

TEST_P(ClothContact, DrapesOverASphere) { drape_over_sphere(device, 21, 60, 15); }
TEST_P(ClothContact, DrapesOverASphereWhenFine) { drape_over_sphere(device, 41, 240, 25); }

TEST_P(ClothContact, SticksOrSlidesByCoulombsLaw) {
  // The mean of the two frictions is 0.55.
  for (const f32 slope : {0.5F, 0.7F}) {
    const vec3f gravity = g * normalize(vec3f(slope, -1, 0));
    World world(device, {.gravity = gravity});
    System system(world);
    add_ground(world);
    const Id id = system.add(ClothDef{.mesh = cloth_grid({0.4F, 0.4F}, {5, 5}), .position = {0, 0.005F, 0}});
    run_for(world, 1);
    const f32 expected = max(gravity.x + 0.55F * gravity.y, 0.0F) / 2;
    EXPECT_NEAR(system.read(id).positions[12].x, expected, 0.01F * expected + 1e-5F);
  }
}

TEST_P(ClothContact, SlidesOverTheSeamsOfAMesh) {
  World world(device);
  System system(world);
  add_fixed(world, cloth_grid({4, 1}, {28, 8}));
  const Id id = system.add(
      ClothDef{.mesh = cloth_grid({0.2F, 0.2F}, {3, 3}), .position = {-1.5F, 0.005F, 0}, .velocity = {4, 0, 0}});
  run_for(world, 1);
  EXPECT_NEAR(measured("slide", system.read(id).positions[4].x + 1.5F), 16 / (2 * 0.55F * g), 0.01F);
}

TEST_P(ClothContact, IsHeldByWhatIsThinnerThanItsTriangles) {
  const rigid::Quat along_z = rigid::rotation_by({std::numbers::pi_v<f32> / 2, 0, 0});
  const std::array<std::pair<rigid::Shape, rigid::Quat>, 3> holders{
      {{rigid::Capsule{0.002F, 3}, along_z}, {rigid::Box{{0.002F, 0.2F, 3}}, {}}, {rigid::Cone{0.05F, 0.4F}, {}}}};
  for (const auto& [shape, rotation] : holders) {
    World world(device);
    System system(world);
    add_fixed(world, shape, {0.013F, 0, 0.021F}, rotation);
    const Id id = system.add(
        ClothDef{.mesh = cloth_grid({1, 1}, {10, 10}), .position = {0, 0.5F, 0}, .damping = 1, .friction = 1});
    run_for(world, 1);
    EXPECT_GT(highest(system.read(id).positions).y, 0) << shape.form().index();
  }
}

TEST_P(ClothContact, StopsASmallFastBall) {
  for (const f32 speed : {10.0F, 100.0F}) {
    World world(device);
    System system(world);
    system.add(taut_square(11, 0));
    const BodyId ball = add_body(world, rigid::Sphere{0.005F}, 0.01F, {0.031F, 0.5F, 0.012F}, {0, -speed, 0});
    run_for(world, 0.25);
    EXPECT_GT(world.read(ball).position.y, 0) << speed;
    EXPECT_LT(length(world.read(ball).velocity), speed);
  }
}

TEST_P(ClothContact, BearsCratesOfAnyMassAndLetsThemFallWhenRemoved) {
  for (const auto& [mass, rate] : {std::pair(10.0F, 60.0F), std::pair(10.0F, 240.0F), std::pair(0.002F, 60.0F)}) {
    World world(device, {.time_step = 1 / rate});
    System system(world);
    const Id id = system.add(taut_square(9, 5));
    const BodyId crate = world.add(BodyDef{.colliders = {Collider{rigid::Box{vec3f(0.3F)}}},
                                           .position = {0, 0.2F, 0},
                                           .mass = mass,
                                           .linear_damping = 5,
                                           .angular_damping = 5});
    run_for(world, 4);
    const rigid::Body rest = world.read(crate);
    const f32 bottom = measured(testing::PrintToString(std::pair(mass, rate)), rest.position.y - 0.15F);
    EXPECT_NEAR(bottom, lowest(system.read(id).positions).y + 0.005F, 0.015F);
    EXPECT_GT(bottom, -0.1F);
    EXPECT_TRUE(rest.is_asleep) << mass;
    system.remove(id);
    run_for(world, 0.2);
    EXPECT_LT(world.read(crate).position.y, rest.position.y - 0.1F);
  }
}

/// Returns how far a body moves up and down in the next second.
f32 swing_of(World& world, BodyId body) {
  std::vector<vec3f> path;
  for (u32 step = 0; step < 60; ++step) {
    world.step();
    path.push_back(world.read(body).position);
  }
  return highest(path).y - lowest(path).y;
}

TEST_P(ClothContact, CalmsAHeavyBodyThatItBearsThroughALightOne) {
  for (const bool is_hung : {false, true}) {
    World world(device);
    System system(world);
    const BodyId light = add_body(world, rigid::Box{{0.3F, 0.1F, 0.3F}}, 0.2F, {0, is_hung ? -0.05F : 0.055F, 0});
    const BodyId heavy = world.add(BodyDef{.colliders = {Collider{rigid::Box{vec3f(0.2F)}}},
                                           .position = {0, is_hung ? -0.4F : 0.205F, 0},
                                           .mass = 10,
                                           .linear_damping = 2});
    ClothDef net = taut_square(7, 2);
    if (is_hung) {
      world.add(rigid::ball_joint(light, heavy, {0, -0.05F, 0}));
      net.pins.push_back({vec3f(-0.2F), vec3f(0.2F), light});
    }
    system.add(net);
    const f32 first = swing_of(world, heavy);
    run_for(world, 1);
    // A damping of 2 /s leaves e⁻² of the swing after 2 s, and the spring is not linear.
    EXPECT_LT(measured(is_hung ? "hung" : "stacked", swing_of(world, heavy) / first), 0.2F);
  }
}

TEST_P(ClothContact, PullsOnTheBodyThatItIsPinnedToUntilThatIsRemoved) {
  World world(device);
  System system(world);
  const BodyId pole = add_body(world, rigid::Box{{0.02F, 0.02F, 1}}, 0.05F, {-0.5F, 0, 0});
  const rigid::JointId joint = world.add(rigid::fixed_joint({}, pole, {-0.5F, 0, 0}));
  const Id id =
      system.add(ClothDef{.mesh = cloth_grid({1, 1}, {5, 5}), .damping = 6, .pins = {pin_up_to(-0.5F, pole)}});
  run_for(world, 3);
  EXPECT_NEAR(measured("pull", length(world.read(joint).force)), 0.25F * g, 0.02F);
  EXPECT_NEAR(highest(system.read(id).positions).y, 0, 1e-3F);
  world.remove(pole);
  run_for(world, 0.25);
  EXPECT_LT(highest(system.read(id).positions).y, -0.1F);
}

TEST_P(ClothContact, DragsACrateThatLiesOnIt) {
  World world(device);
  System system(world);
  add_ground(world);
  const BodyId hand = world.add(BodyDef{
      .motion = Motion::kinematic, .colliders = {Collider{rigid::Sphere{0.01F}}}, .position = {-0.5F, 0.05F, 0}});
  system.add(
      ClothDef{.mesh = cloth_grid({1, 0.5F}, {11, 6}), .position = {0, 0.005F, 0}, .pins = {pin_up_to(-0.5F, hand)}});
  const BodyId crate = add_body(world, rigid::Box{vec3f(0.2F)}, 2, {0.23F, 0.11F, 0});
  run_for(world, 0.2);
  world.set_velocity(hand, {-0.3F, 0, 0});
  run_for(world, 1);
  // It slips until friction has brought it up to speed.
  EXPECT_NEAR(measured("dragged", 0.23F - world.read(crate).position.x), 0.3F - 0.09F / (2 * 0.55F * g), 0.01F);
}

TEST_P(ClothContact, HoldsAWeightThatIsPinnedToIt) {
  World world(device, {.gravity = {g, 0, 0}});
  System system(world);
  const BodyId weight = world.add(BodyDef{.colliders = {Collider{rigid::Box{{0.1F, 0.1F, 0.2F}}}},
                                          .position = {0.55F, 0, 0},
                                          .mass = 5,
                                          .linear_damping = 15});
  system.add(ClothDef{.mesh = cloth_grid({1, 0.2F}, {6, 3}),
                      .stretch_stiffness = 1e4F,
                      .pins = {pin_up_to(-0.5F), {{0.5F, -far, -far}, vec3f(far), weight}}});
  run_for(world, 1.5);
  EXPECT_NEAR(measured("stretch", world.read(weight).position.x - 0.55F), 5.02F * g / 2e3F, 5e-4F);
}

TEST_P(ClothContact, PilesUpWithoutCrossingItself) {
  World world(device);
  System system(world);
  add_ground(world);
  const Id id = system.add(ClothDef{.mesh = cloth_grid({1.5F, 0.3F}, {31, 7}),
                                    .position = {0, 1, 0},
                                    .rotation = rigid::rotation_by({0.05F, 0.1F, 1.55F})});
  u32 crossed = 0;
  for (u32 tenth = 0; tenth < 15; ++tenth) {
    run_for(world, 0.1);
    const Vertices now = system.read(id);
    crossed = max(crossed, crossings(now, now));
  }
  EXPECT_EQ(crossed, 0U);
  EXPECT_GT(measured("lowest", lowest(system.read(id).positions).y), 0.004F);
  run_for(world, 1);
  EXPECT_LT(measured("speed", top_speed(system.read(id))), 0.02F);
}

/// Adds cloths that lie on each other and on the ground, each turned against the last.
std::vector<Id> add_layers(System& system, ClothDef cloth, u32 count) {
  std::vector<Id> ids;
  for (u32 layer = 0; layer < count; ++layer) {
    cloth.position.y = cloth.thickness.value() * (0.5F + static_cast<f32>(layer));
    cloth.rotation = rigid::rotation_by({0, 0.4F * static_cast<f32>(layer), 0});
    ids.push_back(system.add(cloth));
  }
  return ids;
}

u32 crossings_among(System& system, const std::vector<Id>& ids) {
  u32 count = 0;
  for (const Id first : ids)
    for (const Id second : ids) count += crossings(system.read(first), system.read(second));
  return count;
}

TEST_P(ClothContact, BearsAHeavyCrateInLayersOnTheGround) {
  for (const auto& [layers, mass] : {std::pair(1U, 1.0F), std::pair(1U, 30.0F), std::pair(3U, 30.0F)}) {
    World world(device);
    System system(world);
    add_ground(world);
    const std::vector<Id> ids =
        add_layers(system, {.mesh = cloth_grid({0.6F, 0.6F}, {7, 7}), .thickness = 0.01F}, layers);
    const BodyId crate = add_body(world, rigid::Box{vec3f(0.3F)}, mass, {0.02F, 0.25F, 0.01F});
    u32 crossed = 0;
    for (u32 step = 0; step < 45; ++step) {
      world.step();
      crossed += crossings_among(system, ids);
    }
    const std::string name = testing::PrintToString(std::pair(layers, mass));
    EXPECT_EQ(crossed, 0U) << name;
    EXPECT_LT(measured("swing " + name, swing_of(world, crate)), 0.002F * static_cast<f32>(layers)) << name;
    const f32 height = (world.read(crate).position.y - 0.15F) / (0.01F * static_cast<f32>(layers));
    EXPECT_NEAR(measured("height " + name, height), 1, 0.15F) << name;
  }
}

TEST_P(ClothContact, StopsAFastBallInLayersAndGivesItNoEnergy) {
  for (const auto& [mass, speed] : {std::pair(0.01F, 100.0F), std::pair(0.4F, 30.0F), std::pair(7.0F, 8.0F)}) {
    World world(device, {.gravity = {}});
    System system(world);
    ClothDef sheet = taut_square(9, 0);
    std::vector<Id> ids;
    for (const f32 height : {0.0F, 0.012F, 0.024F}) {
      sheet.position.y = height;
      ids.push_back(system.add(sheet));
    }
    const BodyId ball = add_body(world, rigid::Sphere{0.05F}, mass, {0.031F, 0.2F, 0.012F}, {0, -speed, 0});
    run_for(world, 0.2);
    const std::string name = testing::PrintToString(mass);
    EXPECT_GT(world.read(ball).position.y, 0) << name;
    EXPECT_LT(measured("rebound " + name, length(world.read(ball).velocity) / speed), 1) << name;
    EXPECT_EQ(measured("crossed " + name, static_cast<f32>(crossings_among(system, ids))), 0) << name;
  }
}

TEST_P(ClothContact, HangsOnTheBorderOfACoarserCloth) {
  for (const f32 thickness : {0.008F, 0.001F}) {
    World world(device);
    System system(world);
    const Id blade = system.add(ClothDef{.mesh = cloth_grid({2, 1}, {2, 2}),
                                         .position = {0, -0.5F, 0.013F},
                                         .rotation = rigid::rotation_by({std::numbers::pi_v<f32> / 2, 0, 0}),
                                         .friction = 1,
                                         .thickness = thickness,
                                         .pins = {pin_up_to(far)}});
    const Id id = system.add(ClothDef{.mesh = cloth_grid({0.6F, 0.6F}, {13, 13}),
                                      .position = {0, 0.3F, 0},
                                      .rotation = rigid::rotation_by({0, 0.2F, 0}),
                                      .stretch_stiffness = 3e3F,
                                      .damping = 2,
                                      .friction = 1,
                                      .thickness = thickness});
    run_for(world, 1);
    EXPECT_GT(highest(system.read(id).positions).y, 0) << thickness;
    EXPECT_EQ(crossings_among(system, {blade, id}), 0U) << thickness;
  }
}

TEST_P(ClothContact, EndsUntangledWhenItIsThinAndHurledOrFlapsInAGale) {
  ClothDef hurled{.mesh = cloth_grid({1, 0.4F}, {21, 9}),
                  .position = {0, 0.55F, 0},
                  .rotation = rigid::rotation_by({0.22F, 0.2F, 1.5F}),
                  .stretch_stiffness = 3e3F};
  ClothDef flag = hurled;
  hurled.velocity = {0, -4, 0};
  hurled.thickness = 0.001F;
  flag.position.y = 3;
  flag.rotation = rigid::rotation_by({1.8F, 0, 0});
  flag.wind = vec3f(25, 0, 1);
  flag.pins = {pin_up_to(-0.49F)};
  for (const ClothDef& cloth : {hurled, flag}) {
    World world(device);
    System system(world);
    add_ground(world);
    const Id id = system.add(cloth);
    run_for(world, 1.2);
    EXPECT_EQ(crossings_among(system, {id}), 0U) << cloth.wind.has_value();
  }
}

TEST_P(ClothContact, CatchesAnotherClothUnlessAFilterForbidsIt) {
  for (const u32 mask : {~0U, 2U}) {
    World world(device);
    System system(world);
    const Id net = system.add(taut_square(7, 1));
    const Id id = system.add(ClothDef{.mesh = cloth_grid({0.4F, 0.4F}, {6, 6}),
                                      .position = {0, 0.5F, 0},
                                      .rotation = rigid::rotation_by({0.1F, 0.4F, 0}),
                                      .velocity = {0, -8, 0},
                                      .filter = {.mask = mask}});
    run_for(world, 0.5);
    EXPECT_EQ(lowest(system.read(id).positions).y > -0.05F, mask == ~0U);
    EXPECT_EQ(crossings(system.read(id), system.read(net)), 0U);
  }
}

TEST_P(ClothContact, PassesSensorsAndOneSidedCollidersFromBehind) {
  World world(device);
  System system(world);
  const rigid::Box slab{{2, 0.02F, 2}};
  world.add(BodyDef{.motion = Motion::fixed, .colliders = {Collider{.shape = slab, .is_one_sided = true}}});
  world.add(BodyDef{
      .motion = Motion::fixed, .colliders = {Collider{.shape = slab, .is_sensor = true}}, .position = {0, 0.1F, 0}});
  const Id id =
      system.add(ClothDef{.mesh = cloth_grid({0.4F, 0.4F}, {3, 3}), .position = {0, -0.2F, 0}, .velocity = {0, 3, 0}});
  run_for(world, 0.3);
  EXPECT_NEAR(system.read(id).positions[4].y, 0.7F - 0.045F * g, 2e-3F);
  run_for(world, 0.5);
  EXPECT_NEAR(system.read(id).positions[4].y, 0.015F, 1e-3F);
}

}  // namespace
}  // namespace weft::deformable::solid_test
