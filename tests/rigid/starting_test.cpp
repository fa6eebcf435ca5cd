// Compiling ahead of time and replaying a recorded step change no result.
#include "rigid/rigid_test.hpp"
#include "support/pipelines_made.hpp"

namespace weft::rigid {
namespace {

class Starting : public test::OnDevice {
 protected:
  /// Its cubes fall onto each other, and one is heavy enough for the direct solver. Returns a ball beside them.
  static BodyId fill(World& world) {
    world.add(fixed(Plane()));
    for (u32 i = 0; i < 9; ++i) {
      const vec3f position = vec3f(i % 3, i / 3, i % 4) * vec3f(1.1F, 1.3F, 0.1F) + vec3f(0.03F * f32(i), 0.6F, 0);
      world.add(weighing(body(cube(), position), i == 7 ? 500 : 1));
    }
    return world.add(body(Sphere{0.5F}, {-3, 2, 0}));
  }

  static std::vector<vec3f> positions(World& world) {
    std::vector<vec3f> all;
    for (const Body& each : world.bodies().read()) all.push_back(each.pose().position);
    return all;
  }
};

TEST_P(Starting, NoStepCompilesAfterTheWorldHas) {
  const Device own = open_new();
  World world(own);
  const BodyId ball = fill(world);
  world.compile();
  const std::uint64_t made = test::pipelines_made(own);
  const auto play = [&](World& played) {
    run(played, 1);
    played.apply_impulse(ball, {20, 0, 0});
    run(played, 1);
    played.wait();
  };
  play(world);
  EXPECT_EQ(test::pipelines_made(own), made);

  World unprepared(own);
  fill(unprepared);
  play(unprepared);
  EXPECT_EQ(positions(world), positions(unprepared));
}

TEST_P(Starting, ACallbackKnowsARehearsalAndMayNotUseTheWorld) {
  World world(device);
  fill(world);
  std::vector<bool> rehearsals;
  world.after_step([&](const Step& step) {
    rehearsals.push_back(step.is_rehearsal);
    EXPECT_FAILS(world.wait(), "callback used its world");
  });
  world.compile();
  EXPECT_EQ(world.steps(), 0);
  world.step();
  EXPECT_EQ(rehearsals, (std::vector{true, false}));
}

/// A step with a callback is never replayed.
TEST_P(Starting, ReplayedStepsSeeEveryChangeBetweenThem) {
  std::vector<std::vector<vec3f>> ends;
  std::vector<std::vector<std::uint64_t>> event_steps;
  for (const bool replays : {true, false}) {
    World world(device);
    const BodyId ball = fill(world);
    if (!replays) world.after_step([](const Step&) {});
    run(world, 0.5F);
    world.apply_impulse(ball, {3, 0, 0});
    run(world, 0.3F);
    world.set_gravity({1, -5, 0});
    run(world, 0.3F);
    BodyDef reporting = body(cube(), {8, 1.5F, 0});
    reporting.reports_contacts = true;
    world.add(reporting);
    run(world, 0.8F);
    world.remove(ball);
    for (int i = 0; i < 20; ++i) world.step(0.005F);
    ends.push_back(positions(world));
    std::vector<std::uint64_t>& steps = event_steps.emplace_back();
    for (const Event& event : world.take_events()) steps.push_back(event.step);
  }
  EXPECT_EQ(ends[0], ends[1]);
  EXPECT_THAT(event_steps[0], testing::Contains(testing::Gt(80)));
  EXPECT_EQ(event_steps[0], event_steps[1]);
}

WEFT_TEST_ON(Starting, test::fast_device_names());

}  // namespace
}  // namespace weft::rigid
