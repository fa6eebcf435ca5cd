#include "effects_test.hpp"

namespace weft::effects {
namespace {

class Rollback : public WithSystem {
 protected:
  static Effect exhaust() {
    return {.name = "a",
            .properties = {{"throttle", 1.0}},
            .spawn = {Rate{"90 * throttle"}, OverDistance{7}, Burst{.count = "uniform(0, 5)", .every = 0.03}},
            .init = {{t::velocity, 3 * t::on_sphere()}, {t::lifetime, t::uniform(0.02, 0.1)}},
            .update = {gravity},
            .children = {{.name = "b", .spawn = {Trail{100}}, .init = {{t::velocity, t::in_sphere()}}}}};
  }

  /// Plays on as a game would, and returns all that lives at the end.
  std::vector<Particle> go_on(InstanceId id) {
    run(2);
    system.set(id, "throttle", 3.0);
    system.move(system.start("a"), {{1, 2, 3}});
    run(3);
    std::vector<Particle> all = system.read("a");
    std::ranges::copy(system.read("b"), std::back_inserter(all));
    return all;
  }
};
WEFT_TEST_ON(Rollback, test::device_names());

TEST_P(Rollback, AWorldsSnapshotBringsBackTheSameBitsInAnyWorld) {
  rigid::World world(device);
  system = System(world);
  const rigid::BodyId car = world.add(rigid::moving(rigid::body(rigid::cube(), {}), {20, 0, 0}, {0, 3, 0}));
  const InstanceId id = play(exhaust(), {.pose = {{1, 0, 0}}, .body = car});
  run(4);
  system.burst(id, 3);
  const rigid::Snapshot saved = world.snapshot();
  const std::vector<Particle> first = go_on(id);
  ASSERT_GT(first.size(), 50);
  const InstanceId later = system.instances("a").back();
  system.clear(id);
  world.remove(car);
  play({.name = "added", .spawn = {Burst{1}}});
  run(1);

  world.restore(saved);
  EXPECT_FALSE(system.contains(later));
  EXPECT_EQ(alive("added"), 0);
  EXPECT_EQ(go_on(id), first);
  EXPECT_FALSE(system.contains(later));

  // This world has given the car's handle to another body.
  rigid::World other(device);
  other.add(rigid::fixed(rigid::Sphere{1}));
  system = System(other);
  system.add(exhaust());
  other.restore(rigid::Snapshot::from_bytes(saved.bytes()));
  EXPECT_EQ(go_on(system.instances("a").at(0)), first);
}

TEST_P(Rollback, ASystemAloneHasSnapshotsOfItsOwn) {
  const InstanceId id = play(exhaust());
  run(2);
  system.move(id, {{2, 0, 0}});
  run(1);
  const Snapshot saved = system.snapshot();
  const std::vector<Particle> first = go_on(id);
  system.restore(Snapshot::from_bytes(saved.bytes()));
  EXPECT_EQ(system.snapshot().bytes(), saved.bytes());
  EXPECT_EQ(go_on(id), first);
  EXPECT_FAILS(Snapshot::from_bytes(saved.bytes().substr(0, 99)), "cut off");
}

TEST_P(Rollback, AnEffectThatHasChangedIsRefusedAndNothingMoves) {
  rigid::World world(device);
  system = System(world);
  play(exhaust());
  run(2);
  const rigid::Snapshot saved = world.snapshot();
  system.remove("a");
  Effect changed = exhaust();
  changed.init.emplace_back(t::angle, 1);
  play(changed);
  run(1);
  const std::vector<Particle> before = system.read("a");
  EXPECT_FAILS(world.restore(saved), "the effect 'a' had other attributes");
  EXPECT_EQ(world.steps(), 3);
  EXPECT_EQ(system.read("a"), before);
}

}  // namespace
}  // namespace weft::effects
