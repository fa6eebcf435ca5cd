// Force fields on rigid bodies.
#include "effects_test.hpp"

namespace weft::effects {
namespace {

using rigid::BodyId;
using rigid::World;

class ForceFields : public test::OnDevice {
 protected:
  BodyId add_ball(f32 mass, vec3f position = {}, vec3f velocity = {}, vec3f spin = {}) {
    rigid::BodyDef ball = rigid::weighing(rigid::body(rigid::Sphere{0.1F}, position), mass);
    ball.colliders[0].filter.mask = 0;
    return space.add(rigid::moving(ball, velocity, spin));
  }

  World space{device, {.gravity = {}}};
  World earth{device};
};
using LongForceFields = ForceFields;
WEFT_TEST_ON(ForceFields, test::device_names());
WEFT_TEST_ON(LongForceFields, test::fast_device_names());

TEST_P(ForceFields, ForcesAccelerationsAndTorquesAdd) {
  add_force_field(space, {.acceleration = {1, 0, 0}, .force = "[0, 6, 0]", .torque = "[0, 0, mass * radius * radius]"});
  const rigid::CallbackId gust = add_force_field(space, {.force = {0, 0, 2 * t::time * t::rigid_body.mass}});
  const BodyId light = add_ball(2);
  const BodyId heavy = add_ball(3);
  const BodyId moved = space.add({.motion = rigid::Motion::kinematic});
  rigid::run(space, 0.1F);
  EXPECT_THAT(space.read(light).velocity, is_near(vec3f(0.1F, 0.3F, 0.01F), 1e-6));
  EXPECT_THAT(space.read(heavy).velocity, is_near(vec3f(0.1F, 0.2F, 0.01F), 1e-6));
  EXPECT_THAT(space.read(heavy).angular_velocity, is_near(vec3f(0, 0, 0.25F), 1e-6));
  EXPECT_EQ(space.read(moved).velocity, vec3f());
  space.remove(gust);
  rigid::run(space, 0.1F);
  EXPECT_THAT(space.read(light).velocity, is_near(vec3f(0.2F, 0.6F, 0.01F), 1e-6));
}

TEST_P(ForceFields, GroupsTagsAndOrientationsChoose) {
  add_force_field(space, {.acceleration = "orientation * [0, f32(tag), 0]", .groups = 4});
  // This has no value at the origin, where a body outside its group is.
  add_force_field(space, {.force = "[0, 0, 0] / position.x", .groups = 4});
  rigid::BodyDef rocket = rigid::turned(rigid::body(rigid::cube(), {}), rigid::rotation_by({rigid::pi / 2, 0, 0}));
  rocket.tag = 30;
  const BodyId left_out = space.add(rocket);
  rocket.position.x = 5;
  rocket.colliders.push_back({.shape = rigid::Sphere{0.1F}, .filter = {.groups = 4}});
  const BodyId chosen = space.add(rocket);
  rigid::run(space, 0.1F);
  EXPECT_EQ(space.read(left_out).velocity, vec3f());
  EXPECT_THAT(space.read(chosen).velocity, is_near(vec3f(0, 0, 3), 1e-5));
}

TEST_P(ForceFields, ALinearDragDecaysExactlyAtAnyStiffness) {
  add_force_field(space, {.force = "2 * ([1, 0, 0] - velocity)", .torque = "-0.008 * angular_velocity"});
  for (const f32 mass : {10.0F, 0.1F, 0.01F, 1e-4F, 1e-9F}) add_ball(mass, {}, {0, 3, 0}, {0, 0, 5});
  rigid::run(space, 0.05F);
  for (const rigid::Body& body : space.bodies().read()) {
    const f32 left = std::exp(-2 * 0.05F * body.inverse_mass);
    EXPECT_THAT(body.velocity, is_near(vec3f(1 - left, 3 * left, 0), 1e-3)) << body.inverse_mass;
    EXPECT_NEAR(body.angular_velocity.z, 5 * left, 1e-3) << body.inverse_mass;
  }
}

TEST_P(ForceFields, AStiffDragAlongOneDirectionLeavesTheOthersFree) {
  add_force_field(earth, {.acceleration = "-3000 * dot(velocity, [1, 0, 1]) * [1, 0, 1]"});
  const BodyId ball = earth.add(rigid::moving(rigid::body(rigid::Sphere{0.1F}, {}), {4, 0, 0}));
  rigid::run(earth, 0.1F);
  EXPECT_THAT(earth.read(ball).velocity, is_near(vec3f(2, -0.981F, -2), 0.01));
}

TEST_P(LongForceFields, AQuadraticDragNeverOvershoots) {
  add_force_field(space, {.force = {0, 5, 0}});
  add_force_field(space, {.force = "-1.25 * length(velocity) * velocity"});
  for (const f32 mass : {1.0F, 1e-2F, 1e-6F}) add_ball(mass);
  const BodyId shot = add_ball(1e-3F, {}, {100, 0, 0});
  for (int step = 0; step < 120; ++step) {
    space.step();
    for (const rigid::Body& body : space.bodies().read()) ASSERT_LT(body.velocity.y, 2.05F) << body.inverse_mass;
    ASSERT_GT(space.read(shot).velocity.x, -0.01F);
    ASSERT_NEAR(space.bodies().read()[0].velocity.y, 2 * std::tanh(2.5 * space.time()), 3e-3);
  }
  for (const rigid::Body& body : space.bodies().read()) EXPECT_THAT(body.velocity, is_near(vec3f(0, 2, 0), 1e-3));
}

TEST_P(LongForceFields, AnOrbitKeepsItsRadiusAndItsPeriod) {
  // The period is 2π s.
  add_force_field(space, {.acceleration = "-8 * position / pow(length(position), 3)"});
  const BodyId moon = add_ball(1, {2, 0, 0}, {0, 2, 0});
  rigid::run(space, 20 * rigid::pi);
  EXPECT_NEAR(length(space.read(moon).position), 2, 0.005);
  EXPECT_THAT(space.read(moon).position, is_near(vec3f(2, 0, 0), 0.02));
}

TEST_P(LongForceFields, AMagneticForceKeepsTheSpeed) {
  add_force_field(space, {.force = "cross(velocity, [0, 0, 1])"});
  for (const f32 mass : {1.0F, 0.05F, 0.001F}) add_ball(mass, {}, {3, 0, 0});
  rigid::run(space, 10);
  for (const rigid::Body& body : space.bodies().read())
    EXPECT_NEAR(length(body.velocity), 3, 0.03) << body.inverse_mass;
}

TEST_P(LongForceFields, StiffSpringsStayBounded) {
  add_force_field(space, {.force = "-100 * position", .torque = "cross(orientation * [1, 0, 0], [1, 0, 0])"});
  for (const f32 mass : {1.0F, 1e-2F, 1e-3F, 1e-6F}) add_ball(mass, {1, 0, 0}, {}, {0, 0, 1});
  for (int step = 0; step < 600; ++step) {
    space.step();
    for (const rigid::Body& body : space.bodies().read()) {
      ASSERT_LT(length(body.position), 1.02F) << body.inverse_mass;
      ASSERT_LT(length(body.angular_velocity), 1.05F) << body.inverse_mass;
    }
  }
}

TEST_P(LongForceFields, ASteadyFieldLetsBodiesSleepAndAChangeWakesThem) {
  add_force_field(earth, {.force = "[time < 3 ? 2 : 10, 0, 0] - 0.1 * velocity"});
  earth.add(rigid::fixed(rigid::Plane()));
  const BodyId crate = earth.add(rigid::body(rigid::cube(), {0, 0.5F, 0}));
  rigid::run(earth, 3);
  EXPECT_TRUE(earth.read(crate).is_asleep);
  rigid::run(earth, 0.2F);
  EXPECT_NEAR(earth.read(crate).velocity.x, 0.2 * (10 - 0.5 * rigid::g), 0.03);
}

TEST_P(LongForceFields, ASleepingBodyThatIsWokenFeelsItsFieldAtOnce) {
  add_force_field(space, {.acceleration = {0, -rigid::g, 0}});
  for (World* world : {&space, &earth}) {
    world->add(rigid::fixed(rigid::Plane()));
    for (const f32 y : {0.5F, 1.5F}) world->add(rigid::body(rigid::cube(), {0, y, 0}));
    const BodyId top = world->add(rigid::body(rigid::cube(), {0, 2.5F, 0}));
    rigid::run(*world, 2);
    ASSERT_TRUE(world->read(top).is_asleep);
    world->apply_impulse(top, {0.5F, 0, 0});
    rigid::run(*world, 0.05F);
  }
  for (size_t i = 1; i < 4; ++i) {
    EXPECT_THAT(space.bodies().read()[i].position, is_near(earth.bodies().read()[i].position, 1e-4));
    EXPECT_THAT(space.bodies().read()[i].velocity, is_near(earth.bodies().read()[i].velocity, 1e-3));
  }
}

TEST_P(ForceFields, ASnapshotResumesWithTheSameBits) {
  const ForceField storm{.force = "noise(position) * sin(3 * time) * [1, 0, 0] + normal() * on_sphere() - velocity"};
  const auto velocities = [](World& world) {
    rigid::run(world, 0.1F);
    std::vector<vec3f> found;
    for (const rigid::Body& body : world.bodies().read()) found.push_back(body.velocity);
    return found;
  };
  add_force_field(space, storm);
  for (int i = 0; i < 3; ++i) add_ball(0.1F);
  const std::vector<vec3f> first = velocities(space);
  EXPECT_NE(first[0], first[1]);
  const rigid::Snapshot snapshot = space.snapshot();
  const std::vector<vec3f> right = velocities(space);
  space.restore(snapshot);
  EXPECT_EQ(velocities(space), right);
  add_force_field(earth, storm);
  earth.restore(snapshot);
  EXPECT_EQ(velocities(earth), right);
}

TEST_P(LongForceFields, EachBodyOfALargeWorldGetsItsOwnValue) {
  add_force_field(space, {.acceleration = "[f32(id), 0 * time, 0] + 0 * (position + velocity)"});
  for (int i = 0; i < 16'000; ++i) space.add({.mass = 1, .inertia = vec3f(1)});
  space.step(1.0F / 64);
  const std::vector<rigid::Body> bodies = space.bodies().read();
  for (size_t i = 0; i < bodies.size(); ++i) ASSERT_NEAR(64 * bodies[i].velocity.x, static_cast<double>(i), 0.01);
}

TEST_P(ForceFields, MistakesAreNamedAndLoseNothing) {
  EXPECT_FAILS(add_force_field(space, {.name = "wind", .force = "-velocty"}), "the force field 'wind'",
               "force, column 2", "'velocity'");
  EXPECT_FAILS(add_force_field(space, {.torque = "[1, 2]"}), "torque, column");
  const rigid::CallbackId hole = add_force_field(space, {.force = "[1, 1, 1] / position.x"});
  const BodyId ball = space.add({.name = "ball", .colliders = {{rigid::Sphere{1}}}, .mass = 1});
  space.apply_force(ball, {60, 0, 0});
  EXPECT_FAILS(space.step(); space.wait(), "the body 'ball'", "force field");
  EXPECT_EQ(space.steps(), 0);
  space.remove(hole);
  space.step();
  EXPECT_THAT(space.read(ball).velocity, is_near(vec3f(1, 0, 0), 1e-5));
}

}  // namespace
}  // namespace weft::effects
