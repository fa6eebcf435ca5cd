#include "effects_test.hpp"

namespace weft::effects {
namespace {

class LiveSpawners : public WithSystem {
 protected:
  u64 spawned(const std::string& effect = "a") { return system.statistics(effect).spawned; }

  const Property<f32> throttle{"throttle", 1};
};
WEFT_TEST_ON(LiveSpawners, test::fast_device_names());

TEST_P(LiveSpawners, EachInstanceHasItsOwnThrottleAtAnyStepRate) {
  for (const int rate : {1, 7, 60, 500}) {
    system = System(device, {1.0 / rate});
    const InstanceId full = play({.name = "a", .properties = {throttle}, .spawn = {Rate{100 * throttle}}});
    system.start("a", {.properties = {{"throttle", 0.25}}});
    run(rate);
    EXPECT_EQ(spawned(), 125) << rate;
    system.set(full, throttle, -1);
    run(rate);
    EXPECT_EQ(spawned(), 150) << rate;
    system.set(full, throttle, 0.1F);
    run(rate);
    EXPECT_EQ(spawned(), 185) << rate;
  }
}

TEST_P(LiveSpawners, ARampIsIntegratedWithinALongStep) {
  play({.name = "a", .spawn = {Rate{"200 * time"}}});
  system.step(2);
  const std::vector<f32> ages = values("a", t::age);
  ASSERT_EQ(ages.size(), 400);
  for (u32 k = 10; k < 400; ++k) ASSERT_NEAR(2 - ages[k], std::sqrt(k / 100.0), 2e-4) << k;
}

TEST_P(LiveSpawners, PulsesShorterThanAStepCountAtAnyStepRate) {
  for (const int rate : {24, 60, 1000, 3000}) {
    system = System(device, {1.0 / rate});
    play({.name = "a", .spawn = {Rate{"fract(10 * time) < 0.05 ? 2000 : 0"}, Burst{0.29 * 100}}});
    run(rate / 2);
    EXPECT_EQ(spawned(), 50 + 29) << rate;
  }
}

TEST_P(LiveSpawners, EachCycleDrawsItsOwnCountAndPeriod) {
  std::vector<std::vector<f32>> all;
  for (const int rate : {3, 60}) {
    system = System(device, {1.0 / rate});
    play({.name = "a",
          .spawn = {Burst{.count = "uniform(2, 6)", .every = "uniform(0.1, 0.3)"}},
          .init = {{t::size, t::time}}});
    run(10 * rate);
    all.push_back(values("a", t::size));
  }
  EXPECT_THAT(all[0], testing::Pointwise(testing::FloatNear(1e-5F), all[1]));
  std::map<f32, u32> bursts;
  for (const f32 time : all[0]) ++bursts[time];
  std::set<u32> counts;
  f32 last = -0.2F;
  for (const auto& [time, count] : bursts) {
    EXPECT_NEAR(time - std::exchange(last, time), 0.2, 0.1001);
    counts.insert(count);
  }
  EXPECT_THAT(counts, testing::ElementsAre(2, 3, 4, 5));
}

TEST_P(LiveSpawners, APeriodFollowsItsPropertyAtOnce) {
  const InstanceId gun =
      play({.name = "a", .properties = {throttle}, .spawn = {Burst{.count = 1, .every = "0.1 / throttle"}}},
           {.properties = {{"throttle", 0.0}}});
  run(60);
  EXPECT_EQ(spawned(), 1);
  system.set(gun, throttle, 1);
  run(60);
  EXPECT_EQ(spawned(), 11);
}

TEST_P(LiveSpawners, AFinishedInstanceStartsAgain) {
  const InstanceId id = play({.name = "a",
                              .properties = {throttle},
                              .spawn = {Burst{5}, Rate{.per_second = 100, .duration = 0.1 * throttle}},
                              .init = {{t::lifetime, 0.1}}});
  for (const u64 total : {15U, 30U, 45U}) {
    EXPECT_FALSE(system.is_finished(id));
    run(15);
    EXPECT_TRUE(system.is_finished(id));
    EXPECT_EQ(spawned(), total);
    if (total == 30) system.stop(id);
    system.restart(id);
  }
}

TEST_P(LiveSpawners, BirthsByDistanceAreEvenAtAnySpeed) {
  for (const f32 stride : {0.013F, 0.4F, 5.0F}) {
    system = System(device);
    const InstanceId id = play(
        {.name = "a", .spawn = {OverDistance{4, {{0, 1, 0}}}, Burst{.count = 1, .start = 0.05, .pose = {{0, 9, 0}}}}});
    for (int i = 0; i < 20; ++i) system.start("a");
    run(2);
    EXPECT_EQ(spawned(), 0);
    for (int step = 1; step <= 41; ++step) {
      system.move(id, {{stride * static_cast<f32>(step), 0, 0}});
      run(1);
      if (step == 20)
        for (int i = 0; i < 50; ++i) system.stop(system.start("a"));
    }
    system.teleport(id, {{1000, 0, 0}});
    run(2);
    std::vector<Particle> marks = system.read("a");
    EXPECT_EQ(std::erase_if(marks, [](const Particle& each) { return each.position.y == 9; }), 21);
    ASSERT_EQ(marks.size(), std::ceil(4 * 41 * stride)) << stride;
    for (size_t k = 0; k < marks.size(); ++k)
      ASSERT_THAT(marks[k].position, is_near(vec3f(0.25F * static_cast<f32>(k), 1, 0), 1e-3F)) << stride;
  }
}

TEST_P(LiveSpawners, MistakesNameTheirKey) {
  EXPECT_FAILS(system.add({.name = "a", .properties = {throttle}, .spawn = {Rate{"100 * trottle"}}}),
               "Did you mean 'throttle'");
  EXPECT_FAILS(system.add({.name = "a", .spawn = {Burst{-1}}}), "its burst is -1");
  play({.name = "a", .properties = {throttle}, .spawn = {Burst{3}, Rate{"sqrt(-throttle)"}}});
  run(1);
  EXPECT_FAILS(system.statistics("a"), "its spawn[1].rate was");
  EXPECT_EQ(spawned(), 3);
}

}  // namespace
}  // namespace weft::effects
