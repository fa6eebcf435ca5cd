// Bodies that are put to sleep, or start asleep.
#include "rigid_test.hpp"

namespace weft::rigid {
namespace {

BodyDef sleeping(BodyDef def) {
  def.starts_asleep = true;
  return def;
}

class ForcedSleep : public InWorld {};

TEST_P(ForcedSleep, StopsABodyInTheAirUntilItIsWoken) {
  const BodyId id = world.add(moving(body(cube(), {}), {1, 0, 0}, {0, 1, 0}));
  world.step();
  world.apply_force(id, {0, 0, 100});
  world.sleep(id);
  const Body stopped = world.read(id);
  EXPECT_TRUE(stopped.is_asleep);
  run(world, 1);
  EXPECT_EQ(world.read(id).position, stopped.position);
  world.wake(id);
  EXPECT_FALSE(world.read(id).is_asleep);
  world.step();
  EXPECT_THAT(world.read(id).velocity, is_near(vec3f(0, -g * dt, 0), 1e-6F));
}

TEST_P(ForcedSleep, AStackAddedWithItsFloorSleepsAndWakesAsOneIsland) {
  run(world, 0.1F);
  std::vector<BodyId> stack;
  for (const f32 y : {0.5F, 1.5F, 2.5F}) stack.push_back(world.add(sleeping(body(cube(), {0, y, 0}))));
  const BodyId floor = world.add(fixed(Plane()));
  const BodyId pendulum = world.add(sleeping(body(cube(), {5, 5, 0})));
  world.add(ball_joint(floor, pendulum, {7, 5, 0}));
  run(world, 0.2F);
  for (const BodyId id : stack) EXPECT_TRUE(world.read(id).is_asleep);
  world.wake(stack[2]);
  world.step();
  for (const BodyId id : stack) {
    EXPECT_FALSE(world.read(id).is_asleep);
    EXPECT_LT(length(world.read(id).velocity), 0.2F * g * dt) << "its support must be known in the step that wakes it";
  }
  EXPECT_EQ(world.read(pendulum).position, vec3f(5, 5, 0));
}

TEST_P(ForcedSleep, ABodyWhoseIslandIsAwakeWakesAgain) {
  world.add(fixed(Plane()));
  const BodyId low = world.add(body(cube(), {0, 0.5F, 0}));
  const BodyId high = world.add(body(cube(), {0, 1.5F, 0}));
  world.step();
  world.sleep(low);
  world.step();
  EXPECT_FALSE(world.read(low).is_asleep);
  world.sleep(low);
  world.sleep(high);
  run(world, 0.1F);
  EXPECT_TRUE(world.read(low).is_asleep && world.read(high).is_asleep);
}

TEST_P(ForcedSleep, ABodyWakesWhenItsSupportGoes) {
  for (const bool starts_asleep : {false, true}) {
    world = World(device);
    const BodyId floor = world.add(fixed(Plane()));
    const BodyId box = world.add(starts_asleep ? sleeping(body(cube(), {0, 0.5002F, 0})) : body(cube(), {0, 0.5F, 0}));
    run(world, 0.1F);
    if (!starts_asleep) world.sleep(box);
    world.remove(floor);
    run(world, 0.5F);
    EXPECT_NEAR(world.read(box).velocity.y, -0.5F * g, 0.01F) << starts_asleep;
  }
}

TEST_P(ForcedSleep, ABodyThatIsMovedAndPutToSleepStaysThere) {
  world.add(fixed(Plane()));
  const BodyId box = world.add(body(cube(), {0, 0.5F, 0}));
  run(world, 0.1F);
  world.set_pose(box, {{0, 9, 0}});
  world.sleep(box);
  run(world, 0.1F);
  EXPECT_EQ(world.read(box).position, vec3f(0, 9, 0));
}

TEST_P(ForcedSleep, AKinematicBodyWakesASleeperInItsFirstStep) {
  const BodyId ball = world.add(sleeping(body(Sphere{0.1F}, {})));
  BodyDef bat = moving(body(Box{{0.05F, 1, 1}}, {-0.3F, 0, 0}), {60, 0, 0});
  bat.motion = Motion::kinematic;
  world.add(bat);
  world.step();
  EXPECT_GT(world.read(ball).position.x, 0.7F);
}

TEST_P(ForcedSleep, IsRefusedWhereItCannotHold) {
  BodyDef def = body(cube(), {});
  EXPECT_FAILS(world.add(sleeping(moving(def, {1, 0, 0}))), "velocity", "asleep");
  EXPECT_FAILS(world.add(sleeping(fixed(cube()))), "not dynamic");
  World restless(device, {.sleep = false});
  EXPECT_FAILS(restless.sleep(restless.add(def)), "`sleep` is false");
  def.can_sleep = false;
  EXPECT_FAILS(world.add(sleeping(def)), "may not sleep");
  EXPECT_FAILS(world.sleep(world.add(def)), "can_sleep");
}

WEFT_TEST_ON(ForcedSleep, test::fast_device_names());

}  // namespace
}  // namespace weft::rigid
