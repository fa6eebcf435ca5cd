// The update in place, and effects that are too large for one binding.
#include "effects/effects_test.hpp"
#include "effects/in_place_plan.hpp"

namespace weft::effects {
namespace {

Effect shower(u32 capacity, double rate) {
  return {.name = "shower",
          .capacity = capacity,
          .spawn = {Rate{rate}},
          .init = {{t::velocity, 3 * t::on_sphere()},
                   {t::lifetime, t::uniform(0.005, 0.2)},
                   {t::color, Expr<vec4f>("vec4f(f32(id), 1, 2, 3)")}},
          .update = {gravity, Drag{0.5}, Kill{Expr<bool>("id % 97 == 0 && age > 0.03")}}};
}

struct Outcome {
  std::vector<Particle> particles;
  std::vector<vec4f> colors;
  Statistics statistics;
};

Outcome outcome_of(const Device& device, const Effect& effect, std::optional<InPlacePlan> plan, int steps = 14) {
  System system(device);
  forced_in_place_plan = plan;
  system.add(effect);
  forced_in_place_plan.reset();
  const InstanceId first = system.start(effect.name);
  const Particles early = system.particles(effect.name);
  for (int step = 0; step < steps; ++step) {
    if (step == 4) system.start(effect.name, {.pose = {vec3f(5, 0, 0)}});
    if (step == steps - 3) system.clear(first);
    system.step();
  }
  return {system.read(effect.name), early[t::color].read(), system.statistics(effect.name)};
}

void expect_alike(const Outcome& found, const Outcome& expected) {
  EXPECT_EQ(found.statistics.spawned, expected.statistics.spawned);
  EXPECT_EQ(found.statistics.dropped, expected.statistics.dropped);
  ASSERT_EQ(found.particles.size(), expected.particles.size());
  ASSERT_EQ(found.colors.size(), expected.particles.size());
  for (size_t i = 0; i < found.particles.size(); ++i) {
    const Particle& particle = found.particles[i];
    ASSERT_EQ(particle.id, expected.particles[i].id) << i;
    ASSERT_EQ(particle.instance, expected.particles[i].instance) << i;
    ASSERT_LT(distance(particle.position, expected.particles[i].position), 1e-5F) << i;
    ASSERT_LT(distance(particle.velocity, expected.particles[i].velocity), 1e-5F) << i;
    ASSERT_EQ(found.colors[i], vec4f(static_cast<f32>(particle.id), 1, 2, 3)) << i;
  }
}

InPlacePlan plan_with(u32 held_each, u32 stall_every) {
  return {held_each, {.window = 4, .spin_limit = 16, .stall_every = stall_every, .small_grid = 8}};
}

class InPlace : public test::OnDevice {
 protected:
  void SetUp() override {
    if (!device.info().traits.runs_in_background) GTEST_SKIP() << "only a GPU updates in place";
  }
};

TEST_P(InPlace, GivesWhatTheWorkingBufferGives) {
  const Effect effect = shower(20'000, 60'000);
  const Outcome expected = outcome_of(device, effect, {});
  ASSERT_GT(expected.particles.size(), 4000U);
  expect_alike(outcome_of(device, effect, plan_with(2, 0)), expected);
}

TEST_P(InPlace, TilesThatWaitInVainAreMovedLater) {
  const Effect effect = shower(20'000, 60'000);
  expect_alike(outcome_of(device, effect, plan_with(2, 5)), outcome_of(device, effect, {}));
}

TEST_P(InPlace, AFullEffectDropsTheSameBirths) {
  const Effect effect = shower(3001, 60'000);
  const Outcome expected = outcome_of(device, effect, {});
  ASSERT_GT(expected.statistics.dropped, 1000U);
  for (const u32 stall_every : {0U, 3U}) expect_alike(outcome_of(device, effect, plan_with(2, stall_every)), expected);
}

TEST_P(InPlace, AFaultIsReported) {
  Effect effect = shower(20'000, 60'000);
  effect.update.emplace_back(Set{t::size, Expr<f32>("1 / (f32(id) - 4321)")});
  EXPECT_THAT([&] { outcome_of(device, effect, plan_with(1, 0)); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("'size' is not finite")));
}

TEST_P(InPlace, MillionsOfParticlesKeepTheirOrder) {
  if (!device.info().traits.is_wide) GTEST_SKIP() << "it needs a GPU";
  Effect effect = shower(3'000'000, 12e6);
  const Outcome in_place = outcome_of(device, effect, {}, 40);
  EXPECT_EQ(outcome_of(device, effect, {}, 40).particles, in_place.particles);
  effect.update.emplace_back(RunKernel{[](const KernelStep& /*step*/) {}});
  expect_alike(in_place, outcome_of(device, effect, {}, 40));
}

using LargeEffect = test::OnDevice;

TEST_P(LargeEffect, MayNeedSeveralBindings) {
  const std::uint64_t binding_bytes = device.info().limits.binding_bytes;
  if (binding_bytes > 1ULL << 31) GTEST_SKIP() << "one binding holds all";
  const auto capacity = static_cast<u32>(binding_bytes / 32);
  Effect small = shower(20'000, 60'000);
  small.children = {{.name = "splash", .capacity = 50'000, .spawn = {OnDeath{1}}}};
  Effect large = small;
  large.capacity = capacity;
  expect_alike(outcome_of(device, large, {}), outcome_of(device, small, {}));

  System system(device);
  system.add(large);
  system.start("shower");
  for (int step = 0; step < 5; ++step) system.step();
  const Snapshot snapshot = system.snapshot();
  system.step();
  const std::vector<Particle> splashes = system.read("splash");
  ASSERT_GT(splashes.size(), 100U);
  EXPECT_LT(length(splashes.back().position), 0.5F);
  EXPECT_GT(length(splashes.back().position), 0);
  system.restore(snapshot);
  system.step();
  EXPECT_EQ(system.read("splash"), splashes);
}

WEFT_TEST_ON(InPlace, test::device_names());
WEFT_TEST_ON(LargeEffect, test::device_names());

}  // namespace
}  // namespace weft::effects
