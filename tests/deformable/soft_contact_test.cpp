// Soft bodies against bodies, cloths, each other and themselves.
#include "deformable/solid_test.hpp"

namespace weft::deformable::solid_test {
namespace {

using SoftContact = test::OnDevice;
WEFT_TEST_ON(SoftContact, test::fast_device_names());

/// A cube of 8 kg.
SoftBodyDef jelly_at(vec3f position, f32 damping = 0) {
  return {.shape = rigid::Box{vec3f(0.2F)}, .cell = 0.05F, .position = position, .damping = damping};
}

TEST_P(SoftContact, ComesToRestOnTheGround) {
  for (const rigid::Shape& shape : {rigid::Shape(rigid::Box{vec3f(0.2F)}), rigid::Shape(rigid::Sphere{0.1F})}) {
    World world(device);
    System system(world);
    add_ground(world);
    const Id id = system.add(SoftBodyDef{.shape = shape, .cell = 0.04F, .position = {0, 0.6F, 0}, .damping = 6});
    run_for(world, 2);
    const Vertices now = system.read(id);
    EXPECT_NEAR(lowest(now.positions).y, 0, 2e-4F);
    EXPECT_NEAR(highest(now.positions).y, 0.192F, 0.008F);
    EXPECT_LT(measured("speed", top_speed(now)), 0.06F);
  }
}

TEST_P(SoftContact, DoesNotSlipUnderAWallThatStandsOnTheGround) {
  for (const rigid::Shape& shape : {rigid::Shape(rigid::Box{vec3f(0.1F)}), rigid::Shape(rigid::Cone{0.08F, 0.1F})}) {
    World world(device, {.gravity = {g, -g, 0}});
    System system(world);
    add_fixed(world, rigid::Box{{1, 0.1F, 1}}, {0, -0.05F, 0});
    add_fixed(world, rigid::Box{{0.01F, 0.3F, 1}}, {0.155F, 0.15F, 0});
    const Id id = system.add(SoftBodyDef{.shape = shape,
                                         .cell = 0.025F,
                                         .position = {0, 0.06F, 0},
                                         .youngs_modulus = 2e4F,
                                         .damping = 1,
                                         .friction = 0});
    run_for(world, 0.6);
    EXPECT_NEAR(measured("reach", highest(system.read(id).positions).x), 0.15F, 5e-4F) << shape.form().index();
  }
}

TEST_P(SoftContact, KeepsMomentumWhenItStrikesABodyOfAnyMass) {
  for (const f32 mass : {0.01F, 8.0F, 1000.0F}) {
    World world(device, {.gravity = {}});
    System system(world);
    const BodyId ball = world.add(BodyDef{.colliders = {Collider{rigid::Sphere{0.07F}}},
                                          .position = {0.3F, 0.02F, 0.01F},
                                          .mass = mass,
                                          .starts_asleep = true});
    SoftBodyDef jelly = jelly_at({});
    jelly.velocity = {2, 0, 0};
    const Id id = system.add(jelly);
    const Vertices rest = system.read(id);
    run_for(world, 0.4);
    const vec3f own = volume_mean(rest, system.read(id).velocities).xyz();
    const vec3f given = world.read(ball).velocity;
    EXPECT_LT(measured(testing::PrintToString(mass), distance(8 * own + mass * given, vec3f(16, 0, 0))), 0.016F);
    EXPECT_GT(given.x, own.x - 1e-3F);
    EXPECT_LT(8 * dot(own, own) + mass * dot(given, given), 32.01F);
  }
}

TEST_P(SoftContact, BearsALightBallAndAHeavyCrate) {
  for (const f32 mass : {0.01F, 20.0F}) {
    World world(device);
    System system(world);
    add_ground(world);
    SoftBodyDef jelly = jelly_at({0, 0.1F, 0}, 20);
    jelly.poisson_ratio = 0;
    system.add(jelly);
    const rigid::Shape shape = mass < 1 ? rigid::Shape(rigid::Sphere{0.02F}) : rigid::Box{{0.3F, 0.04F, 0.3F}};
    const BodyId body = add_body(world, shape, mass, {0, 0.225F, 0});
    run_for(world, 2);
    const f32 sunk = 0.2F * g * (4 + mass) / (0.04F * 1e5F);
    EXPECT_NEAR(measured(testing::PrintToString(mass), 0.22F - world.read(body).position.y), sunk,
                0.06F * sunk + 2e-4F);
    EXPECT_LT(abs(world.read(body).velocity.y), 0.01F);
  }
}

TEST_P(SoftContact, RestsOnAStackOfLightCrates) {
  for (const u32 crates : {1U, 2U}) {
    World world(device);
    System system(world);
    add_ground(world);
    BodyId top;
    for (u32 i = 0; i < crates; ++i)
      top = add_body(world, rigid::Box{{0.3F, 0.1F, 0.3F}}, 0.1F, {0, 0.05F + 0.1F * static_cast<f32>(i), 0});
    const vec3f start = world.read(top).position;
    const Id id = system.add(jelly_at({0.02F, start.y + 0.35F, 0}, 3));
    f32 stray = 0;
    for (u32 step = 0; step < 120; ++step) {
      world.step();
      stray = max(stray, distance(world.read(top).position, start));
    }
    EXPECT_LT(measured("stray " + std::to_string(crates), stray), 0.005F);
    EXPECT_NEAR(lowest(system.read(id).positions).y, start.y + 0.05F, 0.002F);
    EXPECT_LT(measured("speed " + std::to_string(crates), top_speed(system.read(id))), 0.02F);
  }
}

TEST_P(SoftContact, WeighsOnAPlankThatAJointHolds) {
  for (const f32 mass : {0.2F, 20.0F}) {
    World world(device);
    System system(world);
    const BodyId plank = add_body(world, rigid::Box{{1, 0.04F, 0.4F}}, mass, {0, -0.02F, 0});
    const rigid::JointId joint = world.add(rigid::fixed_joint({}, plank, {-0.5F, -0.02F, 0}));
    const Id id = system.add(jelly_at({0.2F, 0.1F, 0}, 10));
    run_for(world, 2);
    const std::string name = testing::PrintToString(mass);
    EXPECT_NEAR(measured("force " + name, length(world.read(joint).force)), (8 + mass) * g, 2);
    EXPECT_NEAR(measured("height " + name, lowest(system.read(id).positions).y), 0, 0.003F);
    EXPECT_LT(measured("speed " + name, top_speed(system.read(id))), 0.02F);
  }
}

TEST_P(SoftContact, TurnsAHeavyWheelThroughALightLeverAndGears) {
  World world(device);
  System system(world);
  const BodyId lever = add_body(world, rigid::Box{{1, 0.04F, 0.4F}}, 0.2F, {0, -0.02F, 0});
  const BodyId wheel = world.add(BodyDef{.position = {0, -2, 0}, .mass = 100, .inertia = vec3f(50)});
  world.add(rigid::hinge_joint({}, lever, {0, -0.02F, 0}, {0, 0, 1}));
  world.add(rigid::hinge_joint({}, wheel, {0, -2, 0}, {0, 0, 1}));
  world.add(rigid::gear_joint(lever, wheel, {0, 0, 1}, {0, 0, 1}, 0.5F));
  system.add(jelly_at({0.3F, 0.1F, 0}));
  run_for(world, 0.5);
  const f32 inertia = 4 * 50 + 8 * 0.11F;
  EXPECT_NEAR(measured("spin", abs(world.read(lever).angular_velocity.z)), 8 * g * 0.3F * 0.5F / inertia, 0.003F);
}

TEST_P(SoftContact, StandsInAStack) {
  World world(device);
  System system(world);
  add_ground(world);
  std::vector<Id> ids;
  for (const f32 level : {0.0F, 1.0F, 2.0F}) {
    SoftBodyDef jelly = jelly_at({0, 0.1F + 0.22F * level, 0}, 8);
    jelly.youngs_modulus = 3e5F;
    jelly.rotation = rigid::rotation_by({0, level == 2 ? 0.6F : 0, 0});
    ids.push_back(system.add(jelly));
  }
  run_for(world, 1.5);
  const Vertices top = system.read(ids[2]);
  EXPECT_NEAR(measured("top", highest(top.positions).y), 0.6F - 1000 * g * 0.36F / 6e5F, 0.003F);
  EXPECT_LT(measured("drift", length(volume_mean(top, top.positions).xyz() * vec3f(1, 0, 1))), 0.003F);
  EXPECT_LT(measured("speed", top_speed(top)), 0.01F);
}

TEST_P(SoftContact, ReboundsFromAnotherAndFromACloth) {
  World world(device, {.gravity = {}});
  System system(world);
  SoftBodyDef jelly = jelly_at({0.03F, 0.8F, 0.02F});
  jelly.rotation = rigid::rotation_by({0.5F, 0.2F, 0.3F});
  jelly.velocity = {0, -6, 0};
  const Id upper = system.add(jelly);
  const Id lower = system.add(jelly_at({0, 0.4F, 0}));
  const Id net =
      system.add(ClothDef{.mesh = cloth_grid({1.5F, 1.5F}, {11, 11}), .pins = {pin_up_to(-0.75F), pin_from(0.75F)}});
  run_for(world, 0.5);
  const f32 sag = lowest(system.read(net).positions).y;
  EXPECT_GT(lowest(system.read(lower).positions).y, sag);
  EXPECT_GT(lowest(system.read(upper).positions).y, sag);
  EXPECT_EQ(crossings(system.read(upper), system.read(lower)), 0U);
  EXPECT_EQ(crossings(system.read(lower), system.read(net)), 0U);
}

TEST_P(SoftContact, KeepsItsTetrahedraRightSideOutUnderASharpLoad) {
  World world(device);
  System system(world);
  add_ground(world);
  const Id id = system.add(jelly_at({0, 0.1F, 0}, 5));
  const BodyId punch = world.add(
      BodyDef{.motion = Motion::kinematic, .colliders = {Collider{rigid::Sphere{0.02F}}}, .position = {0, 0.22F, 0}});
  world.set_velocity(punch, {0, -0.3F, 0});
  f32 least = far;
  for (u32 step = 0; step < 25; ++step) {
    world.step();
    const Vertices now = system.read(id);
    const std::vector<vec3f>& x = now.positions;
    for (const auto& [a, b, c, d] : now.tetrahedra)
      least = min(least, dot(cross(x[b] - x[a], x[c] - x[a]), x[d] - x[a]) / (0.05F * 0.05F * 0.05F));
  }
  EXPECT_GT(measured("least", least), -0.1F);
  EXPECT_LT(least, 0.1F);
}

TEST_P(SoftContact, LiesOnItselfWhenFolded) {
  // The strip's first half is held in the air. The other hangs down, swings under it, and is then pressed up against
  // it.
  World world(device);
  System system(world);
  const Id id = system.add(SoftBodyDef{.shape = rigid::Box{{0.6F, 0.04F, 0.08F}},
                                       .cell = 0.02F,
                                       .youngs_modulus = 3e4F,
                                       .damping = 10,
                                       .pins = {pin_up_to(0)}});
  const std::vector<vec3f> starts = system.read(id).positions;
  for (const vec3f gravity : {vec3f(0, -g, 0), vec3f(-g, 0, 0), vec3f(-g, g, 0)}) {
    world.set_gravity(gravity);
    run_for(world, 0.5);
  }
  const std::vector<vec3f> now = system.read(id).positions;
  f32 top = -far;
  for (std::size_t i = 0; i < now.size(); ++i)
    if (starts[i].x > 0.1F && now[i].x > -0.28F) top = max(top, now[i].y);
  EXPECT_NEAR(measured("top", top), -0.02F, 0.001F);
}

using SolidState = test::OnDevice;
WEFT_TEST_ON(SolidState, test::device_names());

TEST_P(SolidState, RunsAndRestoresToTheSameBits) {
  World world(device, {.time_step = 1.0F / 480});
  System system(world);
  add_ground(world);
  const BodyId crate = add_body(world, rigid::Box{{0.3F, 0.1F, 0.3F}}, 1, {0, 0.05F, 0});
  const Id jelly = system.add(SoftBodyDef{.shape = rigid::Box{vec3f(0.2F)}, .cell = 0.2F, .position = {0, 0.2F, 0}});
  const Id sheet = system.add(ClothDef{.mesh = cloth_grid({0.3F, 0.3F}, {3, 3}),
                                       .position = {0.01F, 0.305F, 0},
                                       .velocity = {0, -1, 0},
                                       .stretch_stiffness = 100,
                                       .wind = vec3f(1, 0, 0),
                                       .pins = {pin_up_to(-0.1F, crate)}});
  const auto run = [&] {
    run_for(world, 2.0 / 480);
    return std::tuple(system.read(jelly).positions, system.read(sheet).positions, world.read(crate).velocity);
  };
  run();
  const rigid::Snapshot snapshot = world.snapshot();
  const auto first = run();
  EXPECT_GT(std::get<1>(first)[4].y, 0.3F);
  system.remove(jelly);
  world.restore(snapshot);
  EXPECT_EQ(run(), first);
}

}  // namespace
}  // namespace weft::deformable::solid_test
