// Rolling, spinning and joint friction, and what may and may not fall asleep.
#include "long_run.hpp"

namespace weft::rigid {
namespace {

class ComingToRest : public InWorld {};

TEST_P(ComingToRest, ATallBoxTopplesBeforeItCanSleep) {
  for (const f32 height : {0.02F, 2.0F, 50.0F}) {
    world = World(device);
    world.add(fixed(Plane()));
    const vec3f half = 0.5F * height * vec3f(0.1F, 1, 0.5F);
    const Quat tilt = rotation_by({0, 0, -std::atan(0.1F) - 0.001F});
    const BodyId id = world.add(turned(body(Box{2 * half}, tilt * vec3f(-half.x, half.y, 0)), tilt));
    run(world, 5 * std::sqrt(height) + 1);
    EXPECT_NEAR(world.read(id).position.y / half.x, 1, 0.02) << height;
    EXPECT_TRUE(world.read(id).is_asleep) << height;
  }
}

/// With a second ball on a slack rope, the island is the direct solver's.
TEST_P(ComingToRest, RollingAndSpinningFrictionSlowABallAtTheirRates) {
  for (const bool is_direct : {false, true}) {
    const Material material{.rolling_friction = 0.002F, .spinning_friction = 0.001F};
    world = World(device);
    world.add(fixed(Plane()));
    const BodyId rolling = world.add(moving(body(Sphere{0.1F}, {0, 0.1F, 0}, material), {1, 0, 0}, {0, 0, -10}));
    const BodyId spinning = world.add(moving(body(Sphere{0.1F}, {0, 0.1F, 1}, material), {}, {0, 10, 0}));
    if (is_direct) world.add(distance_joint(rolling, spinning, {0, 0.1F, 0}, {0, 0.1F, 1}, FreeAxis{.upper = 50}));
    run(world, 2);
    EXPECT_EQ(world.statistics().direct_islands, is_direct ? 1U : 0U);
    expect_figure("deceleration by rolling friction", (1 - world.read(rolling).velocity.x) / 2, 0.002 * g / (1.4 * 0.1),
                  1e-3);
    expect_figure("deceleration by spinning friction", (10 - world.read(spinning).angular_velocity.y) / 2,
                  0.001 * g / (0.4 * 0.01), 0.02);
    run(world, 7);
    EXPECT_TRUE(world.read(rolling).is_asleep && world.read(spinning).is_asleep);
  }
}

TEST_P(ComingToRest, JointFrictionHoldsUpToItsLimit) {
  for (const f32 share : {0.5F, 1.02F}) {
    world = World(device, {.sleep = false});
    const BodyId sled = world.add(body(cube(0.1F), {}));
    JointDef slider = slider_joint({}, sled, {}, {0, 1, 0});
    slider.friction_force = share * g;
    const JointId rail = world.add(slider);
    const BodyId arm = world.add(body(Sphere{0.1F}, {3, 0, 0}));
    JointDef hinge = hinge_joint({}, arm, {2, 0, 0}, {0, 0, 1});
    hinge.friction_torque = share * g;
    world.add(hinge);
    run(world, 0.1F);
    EXPECT_NEAR(world.read(sled).velocity.y, -0.1F * g * max(1 - share, 0.0F), 2e-3);
    EXPECT_NEAR(world.read(arm).angular_velocity.z, -0.1F * g * max(1 - share, 0.0F) / 1.004F, 2e-3);
    EXPECT_NEAR(world.read(rail).force.y, min(share, 1.0F) * g, 0.01);
  }
}

TEST_P(ComingToRest, AJointedFigureSleepsAfterItsFall) {
  const Material material{.friction = 0.4F, .rolling_friction = 0.005F, .spinning_friction = 0.005F};
  world.add(fixed(Plane()));
  for (int i = 0; i < 6; ++i)
    world.add(fixed(Box{{1.2F, 0.2F, 2.5F}}, vec3f(1, 0.1F, 0) + static_cast<f32>(i) * vec3f(-0.26F, 0.2F, 0)));
  const auto add_part = [&](const Shape& shape, vec3f position, f32 mass, OptionalBody parent, f32 anchor_height) {
    const BodyId id = world.add(moving(weighing(body(shape, position, material), mass), {2, 0, 0.2F}));
    JointDef joint = ball_joint(parent, id, {position.x, anchor_height, position.z}, {0, 1, 0});
    joint.limits.push_back({Axes::about_y | Axes::about_z, 0, 1.2F});
    joint.friction_torque = 0.5F;
    if (parent) world.add(joint);
    return id;
  };
  const BodyId trunk = add_part(Box{{0.2F, 0.6F, 0.34F}}, {0, 2.5F, 0}, 35, {}, 0);
  add_part(Sphere{0.11F}, {0, 2.93F, 0}, 5, trunk, 2.81F);
  for (const f32 side : {-1.0F, 1.0F}) {
    const BodyId thigh = add_part(Capsule{0.07F, 0.28F}, {0, 1.98F, 0.09F * side}, 7, trunk, 2.2F);
    add_part(Capsule{0.05F, 0.36F}, {0, 1.53F, 0.09F * side}, 4, thigh, 1.76F);
    add_part(Capsule{0.045F, 0.5F}, {0, 2.45F, 0.23F * side}, 3, trunk, 2.75F);
  }
  run(world, 10);
  EXPECT_TRUE(world.read(trunk).is_asleep);
  expect_no_overload(world);
}

WEFT_TEST_ON(ComingToRest, test::fast_device_names());

}  // namespace
}  // namespace weft::rigid
