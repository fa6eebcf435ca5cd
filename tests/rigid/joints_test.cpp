#include "rigid_test.hpp"

namespace weft::rigid {
namespace {

class Joints : public InWorld {
 protected:
  /// A ball of 1 kg, with a moment of 0.1 about every axis.
  BodyId ball(vec3f position, vec3f velocity = {}, vec3f spin = {}) {
    return world.add(moving(body(Sphere{0.5F}, position), velocity, spin));
  }

  void float_free() { world = World(device, {.gravity = {}}); }

  f32 turn_about(BodyId id, u32 axis) {
    const Quat rotation = world.read(id).rotation;
    return 2 * std::atan(rotation.xyz()[axis] / rotation.w);
  }
};

TEST_P(Joints, AFixedJointCarriesWeightAndMoment) {
  const BodyId beam = ball({2, 0, 0});
  const JointId joint = world.add(fixed_joint({}, beam, {}));
  run(world, 1);
  EXPECT_THAT(world.read(beam).position, is_near(vec3f(2, 0, 0), 5e-5F));
  EXPECT_THAT(world.read(joint).force, is_near(vec3f(0, g, 0), 1e-5F * g));
  EXPECT_THAT(world.read(joint).torque, is_near(vec3f(0, 0, 2 * g), 2e-5F * g));
}

TEST_P(Joints, AHingeTurnsAboutItsAxisAlone) {
  float_free();
  const BodyId wheel = ball({}, {1, 2, 3}, {3, 2, 1});
  world.add(hinge_joint({}, wheel, {}, {0, 1, 0}));
  run(world, 0.5F);
  EXPECT_THAT(world.read(wheel).position, is_near(vec3f(), 1e-7F));
  EXPECT_THAT(world.read(wheel).angular_velocity, is_near(vec3f(0, 2, 0), 1e-6F));
}

TEST_P(Joints, ATwistCountsWholeTurns) {
  float_free();
  const BodyId winch = ball({});
  const BodyId clock = ball({5, 0, 0}, {}, {0, 12, 0});
  world.add(hinge_joint({}, winch, {}, {0, 1, 0}, {0, 2 * pi + 1, {motor(6, 5)}}));
  world.add(hinge_joint({}, clock, {5, 0, 0}, {0, 1, 0}, {.drives = {spring(0.4F)}}));
  run(world, 94.0F / 60);
  EXPECT_NEAR(turn_about(winch, 1), 1, 2.5e-4);
  EXPECT_NEAR(world.read(clock).angular_velocity.y, -12, 1.5e-3);
}

TEST_P(Joints, LimitsStopAHingeAndASlider) {
  for (const f32 way : {-1.0F, 1.0F}) {
    float_free();
    const BodyId door = ball({}, {}, {0, 0, 20 * way});
    const BodyId drawer = ball({0, 3, 0}, {20 * way, 1, 0});
    world.add(hinge_joint({}, door, {}, {0, 0, 1}, {-0.3F, 0.8F}));
    world.add(slider_joint({}, drawer, {0, 3, 0}, {1, 0, 0}, {-0.3F, 0.8F}));
    run(world, 1);
    const f32 end = way < 0 ? -0.3F : 0.8F;
    EXPECT_NEAR(turn_about(door, 2), end, 1e-6F);
    EXPECT_THAT(world.read(drawer).position, is_near(vec3f(end, 3, 0), 1e-6F));
  }
}

TEST_P(Joints, AMotorReachesItsSpeedAsFastAsItsTorqueAllows) {
  const BodyId wheel = ball({});
  const JointId axle = world.add(hinge_joint({}, wheel, {}, {0, 0, 1}, {.drives = {motor(30, 2)}}));
  run(world, 1);
  EXPECT_NEAR(world.read(wheel).angular_velocity.z, 20, 5e-5F);
  run(world, 1);
  EXPECT_NEAR(world.read(wheel).angular_velocity.z, 30, 6e-6F);
  world.set_drive(axle, 0, motor(-0.01F));
  run(world, 2);
  EXPECT_NEAR(world.read(wheel).angular_velocity.z, -0.01F, 1e-8F);
}

TEST_P(Joints, ASpringSagsAndSwingsAsHookeSays) {
  const BodyId damped = ball({});
  const BodyId free = ball({3, 0, 0});
  const f32 stiffness = 4 * pi * pi;
  world.add(slider_joint({}, damped, {}, {0, 1, 0}, {.drives = {spring(100, 20)}}));
  world.add(distance_joint({}, free, {3, 1, 0}, {3, 0, 0}, FreeAxis{.drives = {spring(stiffness, 0, 1)}}));
  run(world, 0.5F);
  EXPECT_NEAR(world.read(free).position.y, -2 * g / stiffness, 1.2e-5F);
  run(world, 2.5F);
  EXPECT_NEAR(world.read(damped).position.y, -g / 100, 2e-6F);
}

TEST_P(Joints, ARopePullsAndDoesNotPush) {
  const BodyId bob = ball({0, -1, 0});
  world.add(distance_joint({}, bob, {}, {0, -1, 0}, FreeAxis{.upper = 3}));
  run(world, 0.5F);
  EXPECT_NEAR(world.read(bob).velocity.y, -g / 2, 2e-5F);
  run(world, 1);
  EXPECT_THAT(world.read(bob).position, is_near(vec3f(0, -3, 0), 5e-5F));
}

TEST_P(Joints, ASixAxisJointKeepsEachAxisToItsOwnRule) {
  float_free();
  const BodyId id = ball({}, {1, 1, 1}, {0, 0, 0});
  world.add({.b = id,
             .limits = {{Axes::along_x}, {Axes::along_y, -1, 0.25F}, {Axes::about_x}, {Axes::about_y}},
             .drives = {{.axes = Axes::about_z, .position = 0.5F, .stiffness = 10, .damping = 2}}});
  run(world, 2);
  EXPECT_THAT(world.read(id).position, is_near(vec3f(0, 0.25F, 2), 4e-6F));
  EXPECT_NEAR(turn_about(id, 2), 0.5F, 2e-6F);
}

TEST_P(Joints, AConeBoundsABallJointsSwing) {
  const BodyId arm = ball({1, 0, 0}, {0, 0, 1});
  JointDef joint = ball_joint({}, arm, {});
  joint.limits.push_back({Axes::about_y | Axes::about_z, 0, 0.5F});
  world.add(joint);
  f32 widest = 0;
  for (int step = 0; step < 120; ++step) {
    world.step();
    widest = max(widest, acos(normalize(world.read(arm).position).x));
  }
  EXPECT_NEAR(widest, 0.5F, 0.01F);
}

TEST_P(Joints, OnlyAnOverloadedJointBreaksAndItSaysSoOnce) {
  const auto hang = [&](f32 x, f32 force, f32 torque) {
    JointDef joint = fixed_joint({}, ball({x, 0, 0}), {x, 0, 1});
    joint.breaking_force = force;
    joint.breaking_torque = torque;
    return world.add(joint);
  };
  const JointId strong = hang(0, 3 * g, 3 * g);
  const std::array weak{hang(2, 0.8F * g, infinity), hang(4, infinity, 0.8F * g)};
  run(world, 1);
  EXPECT_FALSE(world.read(strong).is_broken);
  const std::vector<Event> events = world.take_events();
  ASSERT_EQ(events.size(), 2U);
  for (u32 i = 0; i < 2; ++i) {
    EXPECT_TRUE(world.read(weak[i]).is_broken);
    EXPECT_EQ(events[i].kind, Event::Kind::joint_broke);
    EXPECT_EQ(events[i].joint, weak[i]);
    EXPECT_LT(world.read(events[i].b).position.y, -4);
  }
}

TEST_P(Joints, JoinedBodiesCollideOnlyIfAsked) {
  for (const bool collides : {false, true}) {
    float_free();
    const BodyId a = ball({});
    const BodyId b = ball({0.5F, 0, 0});
    world.add({.a = a, .b = b, .bodies_collide = collides});
    run(world, 1);
    EXPECT_NEAR(distance(world.read(a).position, world.read(b).position), collides ? 1 : 0.5F, 1e-6F);
  }
}

TEST_P(Joints, PushingJoinedBodiesApartLeavesThemAtRest) {
  for (const f32 mass : {0.77F, 1.3F, 2.9F}) {
    float_free();
    const BodyId a = world.add(weighing(body(Sphere{0.5F}, {}), mass));
    const BodyId b = world.add(weighing(body(Sphere{0.5F}, {0.5F, 0, 0}), mass));
    world.add({.a = a, .b = b, .bodies_collide = true});
    run(world, 0.4F);
    for (const BodyId each : {a, b}) EXPECT_THAT(world.read(each).velocity, is_near(vec3f(), 1e-6F)) << mass;
  }
}

TEST_P(Joints, AChainKeepsItsLengthAndItsMomentum) {
  float_free();
  std::vector<BodyId> links{ball({}, {0, 20, 0})};
  for (int i = 1; i < 20; ++i) {
    links.push_back(ball({1.2F * static_cast<f32>(i), 0, 0}));
    world.add(ball_joint(links[links.size() - 2], links.back(), {1.2F * static_cast<f32>(i) - 0.6F, 0, 0}));
  }
  run(world, 2);
  vec3f momentum;
  for (const BodyId link : links) momentum += world.read(link).velocity;
  EXPECT_THAT(momentum, is_near(vec3f(0, 20, 0), 1e-4F));
  for (size_t i = 1; i < links.size(); ++i)
    EXPECT_THAT(world.read(links[i]).pose() * vec3f(-0.6F, 0, 0),
                is_near(world.read(links[i - 1]).pose() * vec3f(0.6F, 0, 0), 3e-4F));
}

TEST_P(Joints, OneBodyHoldsHundreds) {
  const BodyId hub = world.add(weighing(body(Box{{20, 0.5F, 20}}, {}), 400));
  const JointId mount = world.add(fixed_joint({}, hub, {}));
  for (int i = 0; i < 225; ++i) {
    const vec3f hook = 1.2F * vec3f(i % 15 - 7, 0, i / 15 - 7);
    world.add(ball_joint(hub, ball(hook - vec3f(0, 1, 0)), hook));
  }
  run(world, 2);
  EXPECT_NEAR(world.read(mount).force.y, 625 * g, 0.025F * g);
}

WEFT_TEST_ON(Joints, test::fast_device_names());

}  // namespace
}  // namespace weft::rigid
