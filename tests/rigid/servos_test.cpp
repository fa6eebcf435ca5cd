#include "rigid_test.hpp"

namespace weft::rigid {
namespace {

class Driven : public InWorld {
 protected:
  /// A ball with a moment of a tenth of its mass about every axis.
  BodyId ball(vec3f position, f32 mass = 1, vec3f spin = {}) {
    return world.add(weighing(moving(body(Sphere{0.5F}, position), {}, spin), mass));
  }

  struct Move {
    f32 overshoot = 0;
    f32 top_speed = 0;
    f32 top_force = 0;
  };

  Move watch(JointId joint, f32 target, f32 seconds) {
    const f32 way = sign(target - world.read(joint).position);
    Move move;
    for (long step = std::lround(seconds / dt); step > 0; --step) {
      world.step();
      const JointState state = world.read(joint);
      move = {max(move.overshoot, way * (state.position - target)), max(move.top_speed, abs(state.rate)),
              max(move.top_force, abs(state.drive_force))};
    }
    return move;
  }
};

TEST_P(Driven, AHingeCountsItsTurnsAtAnySpeed) {
  for (const f32 spin : {-7.0F, 500.0F}) {
    world = World(device, {.gravity = {}});
    const JointId plain = world.add(hinge_joint({}, ball({}, 1, {0, spin, 0}), {}, {0, 1, 0}));
    const JointId driven = world.add(hinge_joint({}, ball({3, 0, 0}), {3, 0, 0}, {0, 0, 1}, {.drives = {motor(spin)}}));
    run(world, 1);
    for (const JointId joint : {plain, driven}) {
      const JointState state = world.read(joint);
      EXPECT_NEAR(state.position, spin, 1e-4F * abs(spin));
      EXPECT_NEAR(state.rate, spin, 1e-5F * abs(spin));
      ASSERT_EQ(state.axes.size(), 1U);
      EXPECT_EQ(state.axes[0].axes, Axes::about_x);
    }
  }
}

TEST_P(Driven, AStateHasEachFreeAxisAndItsDrivesForce) {
  const JointId slider = world.add(slider_joint({}, ball({}, 2), {}, {0, 1, 0}, {.drives = {spring(200, 40)}}));
  const JointId rope = world.add(distance_joint({}, ball({3, 0, 0}), {3, 1, 0}, {3, 0, 0}, FreeAxis{.upper = 2}));
  const JointId socket = world.add(ball_joint({}, ball({6, 0, 0}, 1, {0, 0.25F, 0}), {6, 0, 0}));
  const JointId weld = world.add(fixed_joint({}, ball({9, 0, 0}), {9, 0, 0}));
  EXPECT_EQ(world.read(rope).position, 1);
  run(world, 2);
  const std::vector<JointState> states = world.read(std::array{slider, rope, socket, weld});
  EXPECT_NEAR(states[0].position, -2 * g / 200, 1e-4);
  EXPECT_NEAR(states[0].drive_force, 2 * g, 0.02);
  EXPECT_EQ(states[0].position, world.read(slider).position);
  ASSERT_EQ(states[1].axes.size(), 1U);
  EXPECT_NEAR(states[1].position, 2, 1e-3);
  EXPECT_NEAR(states[1].force.y, g, 0.01);
  EXPECT_EQ(states[1].drive_force, 0);
  ASSERT_EQ(states[2].axes.size(), 3U);
  EXPECT_NEAR(states[2].axes[1].position, 0.5, 1e-4);
  EXPECT_NEAR(states[2].axes[1].rate, 0.25, 1e-4);
  EXPECT_TRUE(states[3].axes.empty());
}

TEST_P(Driven, ASpringYieldsAboveItsGreatestForce) {
  const JointId joint = world.add(slider_joint({}, ball({}), {}, {0, 1, 0}, {.drives = {spring(1e5F, 0, 0, g / 2)}}));
  run(world, 1);
  EXPECT_NEAR(world.read(joint).drive_force, g / 2, 1e-4);
  EXPECT_NEAR(world.read(joint).rate, -g / 2, 0.05);
}

TEST_P(Driven, AServoArrivesWithoutOvershootAtAnyMassAndLoad) {
  for (const auto& [mass, target, speed, strength] : std::vector<std::array<f32, 4>>{{1, 1, 1, infinity},
                                                                                     {1, -1, infinity, infinity},
                                                                                     {1e-3F, 0.002F, 0.01F, 5},
                                                                                     {1e3F, 2, 3, 2},
                                                                                     {1, -2, infinity, 3},
                                                                                     {5, -1, 1, 1.2F}}) {
    SCOPED_TRACE(testing::Message() << mass << " kg to " << target);
    world = World(device);
    const f32 force = strength * mass * g;
    const JointId joint =
        world.add(slider_joint({}, ball({}, mass), {}, {0, 1, 0}, {.drives = {servo(target, speed, force)}}));
    const Move move = watch(joint, target, 2);
    EXPECT_LE(move.overshoot, 1e-5F * abs(target));
    EXPECT_LE(move.top_speed, 1.0001F * speed);
    EXPECT_LE(move.top_force, 1.0001F * force);
    EXPECT_NEAR(world.read(joint).position, target, 1e-4F * abs(target));
    EXPECT_NEAR(world.read(joint).drive_force, mass * g, 0.01F * mass * g);
  }
}

TEST_P(Driven, AServoBrakesForAPayloadThatItsJointDoesNotSee) {
  for (const f32 force : {20.0F, 200.0F, 2000.0F}) {
    SCOPED_TRACE(force);
    world = World(device, {.gravity = {}});
    const BodyId carriage = ball({});
    world.add(fixed_joint(carriage, ball({1, 0, 0}, 9), {}));
    const JointId joint = world.add(slider_joint({}, carriage, {}, {1, 0, 0}, {.drives = {servo(1, 1, force)}}));
    EXPECT_LE(watch(joint, 1, 2.5F).overshoot, 1e-4F);
    EXPECT_NEAR(world.read(joint).position, 1, 1e-4F);
  }
}

TEST_P(Driven, AnArmOfServosComesToRestUnderItsLoad) {
  for (const f32 strength : {1.0F, infinity}) {
    world = World(device);
    const Box link{{0.4F, 0.05F, 0.05F}};
    const BodyId upper = world.add(body(link, {0.2F, 0, 0}));
    const BodyId lower = world.add(body(link, {0.6F, 0, 0}));
    world.add(fixed_joint(lower, world.add(weighing(body(cube(0.1F), {0.85F, 0, 0}), 2)), {0.8F, 0, 0}));
    const std::array joints{
        world.add(hinge_joint({}, upper, {}, {0, 0, 1}, {.drives = {servo(1, 2, 40 * strength)}})),
        world.add(hinge_joint(upper, lower, {0.4F, 0, 0}, {0, 0, 1}, {.drives = {servo(-1, 2, 25 * strength)}}))};
    run(world, 3);
    const std::vector<JointState> states = world.read(joints);
    EXPECT_NEAR(states[0].position, 1, 5e-4F);
    EXPECT_NEAR(states[1].position, -1, 5e-4F);
    EXPECT_NEAR(states[1].drive_force, (0.2F + 2 * 0.45F) * g, 0.2F);
    EXPECT_TRUE(world.read(lower).is_asleep);
  }
}

TEST_P(Driven, AServoCountsTheTurnsThatAMotorMadeAndStaysWithinTheLimits) {
  const JointId joint = world.add(hinge_joint({}, ball({}), {}, {0, 1, 0}, {-1, infinity, {motor(20)}}));
  run(world, 1);
  world.set_drive(joint, 0, servo(3, 30));
  run(world, 1);
  EXPECT_NEAR(world.read(joint).position, 3, 1e-4F);
  world.set_drive(joint, 0, servo(-5, 30));
  run(world, 0.5F);
  EXPECT_NEAR(world.read(joint).position, -1, 1e-4F);
  EXPECT_NEAR(world.read(joint).drive_force, 0, 0.01F);
}

TEST_P(Driven, AServoKeepsUpWithATargetThatMoves) {
  Drive drive = servo(0, infinity, 50);
  drive.velocity = 0.5F;
  const JointId joint = world.add(slider_joint({}, ball({}), {}, {0, 1, 0}, {.drives = {drive}}));
  run(world, 1);
  EXPECT_NEAR(world.read(joint).position, 0.5F, 1e-5F);
  EXPECT_NEAR(world.read(joint).rate, 0.5F, 1e-4F);
}

TEST_P(Driven, ABlockedServoPressesWithItsGreatestForceAndComesBack) {
  world = World(device, {.gravity = {}});
  world.add(fixed(cube(), {1.2F, 0, 0}));
  const JointId joint = world.add(slider_joint({}, ball({}), {}, {1, 0, 0}, {.drives = {servo(1, 1, 30)}}));
  run(world, 1);
  EXPECT_NEAR(world.read(joint).position, 0.2F, 2e-3F);
  EXPECT_NEAR(world.read(joint).drive_force, 30, 1e-3F);
  world.set_drive(joint, 0, servo(0, 1, 30));
  run(world, 0.6F);
  EXPECT_NEAR(world.read(joint).position, 0, 1e-4F);
}

TEST_P(Driven, OnlyAChangeOrAServoOnItsWayKeepsBodiesAwake) {
  const BodyId slow = ball({});
  const BodyId held = ball({3, 0, 0});
  world.add(slider_joint({}, slow, {}, {1, 0, 0}, {.drives = {servo(1, 1e-4F)}}));
  const JointId joint = world.add(slider_joint({}, held, {3, 0, 0}, {0, 1, 0}, {.drives = {servo(0)}}));
  for (int step = 0; step < 90; ++step) {
    world.set_drive(joint, 0, servo(0.1F, 1, 50));
    world.step();
  }
  EXPECT_NEAR(world.read(slow).position.x, 1.5e-4F, 1e-7F);
  EXPECT_TRUE(world.read(held).is_asleep);
  world.set_drive(joint, 0, servo(0.2F, 1, 50));
  run(world, 0.5F);
  EXPECT_NEAR(world.read(joint).position, 0.2F, 1e-4F);
}

TEST_P(Driven, ASnapshotKeepsTurnsAndAServosMove) {
  const JointId joint = world.add(hinge_joint({}, ball({1, 0, 0}), {}, {0, 1, 0}, {.drives = {servo(20, 15, 30)}}));
  run(world, 1);
  World other(device);
  other.restore(world.snapshot());
  run(world, 0.7F);
  run(other, 0.7F);
  EXPECT_GT(world.read(joint).position, 4 * pi);
  EXPECT_EQ(other.read(joint).position, world.read(joint).position);
  EXPECT_EQ(other.read(joint).drive_force, world.read(joint).drive_force);
}

TEST_P(Driven, AKinematicBodyMovesToAPoseInOneStep) {
  const BodyId id =
      world.add({.motion = Motion::kinematic, .colliders = {{cube(), {{2, 0, 0}}}}, .position = {1, 2, 3}});
  const Pose target{{-4, 0.5F, 30}, rotation_by({1, -2, 0.5F})};
  world.move_to(id, target);
  world.step();
  EXPECT_THAT(world.read(id).position, is_near(target.position, 2e-5F));
  EXPECT_THAT(world.read(id).rotation * vec3f(1, 0, 0), is_near(target.rotation * vec3f(1, 0, 0), 5e-6F));
  world.move_to(id, {}, 0.1F);
  world.step(0.1F);
  EXPECT_THAT(world.read(id).position, is_near(vec3f(), 2e-5F));
}

TEST_P(Driven, AKinematicBodyCarriesItsLoadAndLetsItSleep) {
  const BodyId tray = world.add({.motion = Motion::kinematic, .colliders = {{Box{{4, 1, 4}}}}, .position = {7, 0, 0}});
  const BodyId crate = world.add(body(cube(), {7, 1, 0}));
  for (int step = 1; step <= 120; ++step) {
    const f32 share = smoothstep(0.0F, 60.0F, static_cast<f32>(step));
    world.move_to(tray, {{7 + 0.3F * share, 0.2F * share, 0}, rotation_by({0, 0.4F * share, 0})});
    world.step();
  }
  EXPECT_THAT(world.read(crate).position, is_near(vec3f(7.3F, 1.2F, 0), 5e-3F));
  EXPECT_TRUE(world.read(crate).is_asleep);
}

TEST_P(Driven, WhatCannotBeDrivenIsRefused) {
  const BodyId id = ball({});
  EXPECT_THROW(world.move_to(id, {}), InputError);
  const BodyId tray = world.add({.motion = Motion::kinematic, .colliders = {{cube()}}});
  EXPECT_THROW(world.move_to(tray, {{NAN, 0, 0}}), InputError);
  EXPECT_THROW(world.move_to(tray, {}, 0), InputError);
  for (const Drive& drive : {servo(infinity), servo(0, -1), servo(0, 1, NAN), Drive{.stiffness = 1, .max_speed = 1}})
    EXPECT_THROW(world.add(hinge_joint({}, id, {}, {0, 1, 0}, {.drives = {drive}})), InputError);
}

WEFT_TEST_ON(Driven, test::fast_device_names());

}  // namespace
}  // namespace weft::rigid
