#include "effects_test.hpp"
#include "support/resident.hpp"

namespace weft::effects {
namespace {

using Failures = WithSystem;
using ManyEffects = WithSystem;

TEST_P(Failures, AnAttributeThatIsNotFiniteIsNamed) {
  const auto expect_fault = [&](std::vector<Set> init, std::vector<Update> update, const std::string& words) {
    system = System(device);
    play({.name = "sparks",
          .spawn = {Burst{40}},
          .init = std::move(init),
          .update = std::move(update),
          .children = {{.name = "b", .spawn = {OnDeath{}}}}});
    run(2);
    EXPECT_FAILS(system.read("sparks"), "'sparks'", words);
    EXPECT_EQ(alive("sparks"), 39) << "it is reported once, and the others go on";
    EXPECT_EQ(alive("b"), 0);
  };
  const std::string not_a_number = "sqrt(id == 35 ? -1 : 1)";
  expect_fault({{t::position, t::velocity}, {t::velocity, not_a_number}}, {}, "'velocity' is not finite at its birth");
  expect_fault({{t::lifetime, not_a_number}}, {}, "'lifetime' is not finite at its birth");
  expect_fault({}, {Accelerate{"1 / (f32(id) - 35)"}}, "'velocity' is not finite after an update");
  expect_fault({}, {Set{t::color, not_a_number}, RunKernel{[](const KernelStep&) {}}}, "'color' is not finite after");
}

TEST_P(Failures, AValueOfACollisionOrOfTheLookThatIsNotFiniteIsNamed) {
  const std::string not_a_number = "sqrt(id == 35 ? -1 : 1)";
  rigid::World world(device);
  system = System(world);
  play({.name = "hail", .spawn = {Burst{40}}, .update = {CollideWithBodies{.mass = not_a_number}}});
  world.step();
  EXPECT_FAILS(system.read("hail"), "'hail'", "'update[0].mass' is not finite");
  EXPECT_EQ(alive("hail"), 39);

  system = System(device);
  play({.name = "rain", .spawn = {Burst{40}}, .update = {CollideWithPlane{.radius = not_a_number}}});
  play({.name = "snow", .spawn = {Burst{40}}, .look = {.size = not_a_number}});
  run(1);
  EXPECT_FAILS(system.read("rain"), "'update[0].radius' is not finite");
  Commands commands(device);
  system.write_sprites(commands, "snow", Buffer<Sprite>(device, system.effect("snow").capacity));
  commands.submit();
  EXPECT_FAILS(system.read("snow"), "'snow'", "'look.size' is not finite");
}

TEST_P(Failures, AnUnknownKindIsRefused) {
  EXPECT_FAILS(system.add({.name = "a", .emit = {Emitter::Shape(9)}}), "'a'", "unknown shape");
  EXPECT_FAILS(system.add({.name = "a", .space = Space(2)}), "'a'", "space is unknown");
  EXPECT_FAILS(system.add({.name = "a", .look = {.blend = Look::Blend(9)}}), "'a'", "blend is unknown");
}

TEST_P(Failures, AStepWhoseCallbackThrowsKeepsItsBurstsAndItsClearing) {
  rigid::World world(device);
  system = System(world);
  bool fails = false;
  world.after_step([&](const rigid::Step&) {
    if (fails) throw Error("script error");
  });
  const InstanceId id = play({.name = "a", .spawn = {Rate{60}}});
  const InstanceId gone = system.start("a");
  run(1);
  system.burst(id, 100);
  system.clear(gone);
  play({.name = "warm", .prewarm = 0.05, .spawn = {Rate{60}}});
  fails = true;
  for (int attempt = 0; attempt < 2; ++attempt) EXPECT_FAILS(system.step(), "script error");
  fails = false;
  system.burst(id, 10);
  run(1);
  EXPECT_EQ(alive("a"), 112);
  EXPECT_EQ(alive("warm"), 4);

  system.burst(id, 5);
  fails = true;
  EXPECT_FAILS(system.step(), "script error");
  EXPECT_EQ(alive("a"), 112);
  fails = false;
  run(1);
  EXPECT_EQ(alive("a"), 118);
}

TEST_P(Failures, ASnapshotWithNoEffectsDoesNotBringABurstBack) {
  rigid::World world(device);
  const rigid::Snapshot saved = world.snapshot();
  system = System(world);
  system.burst(play({.name = "a"}), 7);
  run(2);
  world.restore(saved);
  run(1);
  EXPECT_EQ(alive("a"), 7);
}

TEST_P(Failures, AKernelThatThrowsLeavesTheListAndTheBurstAsTheyWere) {
  bool fails = true;
  const RunKernel kernel{[&](const KernelStep&) {
    if (fails) throw Error("script error");
  }};
  play({.name = "earlier", .spawn = {Burst{3}}});
  system.burst(play({.name = "a", .update = {kernel}}), 100);
  EXPECT_FAILS(system.step(commands, 0.01), "script error");
  commands.submit();
  EXPECT_EQ(alive("earlier"), 0);
  fails = false;
  run(1);
  EXPECT_EQ(alive("earlier"), 3);
  EXPECT_EQ(alive("a"), 100);
}

TEST_P(ManyEffects, RemovedOnesLeaveNoCodeBehind) {
  const auto come_and_go = [&](u32 first, u32 end) {
    for (u32 i = first; i < end; ++i) {
      const auto own = static_cast<f32>(i);
      play({.name = "a", .capacity = 1, .spawn = {Burst{1}}, .init = {{t::size, own}}, .update = {Set{t::angle, own}}});
      run(1);
      EXPECT_EQ(values("a", t::size).at(0) + values("a", t::angle).at(0), 2 * own) << "it ran another effect's code";
      system.remove("a");
    }
    return test::resident_bytes();
  };
  [[maybe_unused]] const double warm = come_and_go(0, 40);
  [[maybe_unused]] const double later = come_and_go(40, 140);
#ifndef WEFT_IS_SANITIZED
  // Each effect's code takes about 300 kB.
  EXPECT_LT(later - warm, 8e6);
#endif
}

WEFT_TEST_ON(ManyEffects, test::fast_device_names());
WEFT_TEST_ON(Failures, test::device_names());

}  // namespace
}  // namespace weft::effects
