// Handles, pushes, events, callbacks, refusals and snapshots.
#include <fstream>

#include "base/checksum.hpp"
#include "rigid/user_kernels.weft.hpp"
#include "rigid_test.hpp"

namespace weft::rigid {
namespace {

using testing::ElementsAre;
using Kind = Event::Kind;

class WorldUse : public InWorld {
 protected:
  std::vector<Kind> kinds_of_events() {
    std::vector<Kind> kinds;
    for (const Event& event : world.take_events()) kinds.push_back(event.kind);
    return kinds;
  }
};

TEST_P(WorldUse, AHandleKnowsWhenItIsStale) {
  const BodyId first = world.add(body(cube(), {}));
  const JointId joint = world.add(ball_joint({}, first, {}));
  world.step();
  world.remove(first);
  world.step();
  const BodyId second = world.add(body(Sphere{1}, {5, 0, 0}));
  EXPECT_EQ(second.index, first.index);
  EXPECT_FALSE(world.contains(first));
  EXPECT_FALSE(world.contains(joint));
  EXPECT_FAILS(world.read(first), "removed");
  EXPECT_FAILS(world.apply_impulse(first, {1, 0, 0}), "removed");
  EXPECT_FAILS(world.remove(joint), "removed");
  run(world, 1);
  EXPECT_THAT(world.read(second).velocity, is_near(vec3f(0, -g, 0), 5e-5F));
}

TEST_P(WorldUse, PushesActOnceAndWake) {
  world = World(device, {.gravity = {}});
  const BodyId id = world.add(weighing(body(Sphere{0.5F}, {}), 2));
  run(world, 1);
  ASSERT_TRUE(world.read(id).is_asleep);
  world.apply_impulse(id, {2, 0, 0}, vec3f(0, 0.5F, 0));
  world.apply_force(id, {0, 0, 120});
  world.apply_torque(id, {12, 0, 0});
  run(world, 0.5F);
  EXPECT_THAT(world.read(id).velocity, is_near(vec3f(1, 0, 1), 1e-6F));
  EXPECT_THAT(world.read(id).angular_velocity, is_near(vec3f(1, 0, -5), 4e-6F));
}

TEST_P(WorldUse, AKinematicBodyCarriesAndIsNotMoved) {
  BodyDef def = moving(body(Box{{4, 1, 4}}, {0, -0.5F, 0}), {0.5F, 0.2F, 0});
  def.motion = Motion::kinematic;
  const BodyId lift = world.add(def);
  const BodyId load = world.add(weighing(body(cube(), {0, 0.5F, 0}), 1000));
  run(world, 2);
  EXPECT_THAT(world.read(lift).position, is_near(vec3f(1, -0.1F, 0), 2e-6F));
  EXPECT_THAT(world.read(load).velocity, is_near(def.velocity, 1e-6F));
}

TEST_P(WorldUse, GroupsChooseWhatMeets) {
  BodyDef floor = fixed(Plane());
  floor.colliders[0].filter = {.groups = 2, .mask = 1};
  world.add(floor);
  std::vector<BodyId> balls;
  for (const Filter filter : {Filter(), Filter{.groups = 4}, Filter{.mask = 1}}) {
    BodyDef def = body(Sphere{0.5F}, {2 * balls.size(), 0.5F, 0});
    def.colliders[0].filter = filter;
    balls.push_back(world.add(def));
  }
  run(world, 1);
  for (size_t i = 0; i < 3; ++i) EXPECT_EQ(world.read(balls[i]).position.y > 0, i == 0) << i;
}

TEST_P(WorldUse, EventsTellOfASensorAndOfABounce) {
  const BodyId floor = world.add(fixed(Plane(), {}, {.restitution = 0.5F}));
  BodyDef gate = fixed(Box{{2, 0.2F, 2}}, {0, 3, 0});
  gate.colliders[0].is_sensor = true;
  const BodyId sensor = world.add(gate);
  BodyDef def = body(Sphere{0.25F}, {0, 5.25F, 0}, {.restitution = 0.5F});
  def.reports_contacts = true;
  const BodyId ball = world.add(def);
  run(world, 1.5F);
  const std::vector<Event> events = world.take_events();
  ASSERT_EQ(events.size(), 4U);
  EXPECT_EQ(events[0].kind, Kind::sensor_entered);
  EXPECT_EQ(std::pair(events[0].a, events[0].b), std::pair(sensor, ball));
  EXPECT_NEAR(static_cast<f32>(events[0].step) * dt, sqrt(2 * 1.9F / g), 1.01F * dt);
  EXPECT_EQ(events[1].kind, Kind::sensor_left);
  EXPECT_EQ(events[2].kind, Kind::contact_began);
  EXPECT_EQ(std::pair(events[2].a, events[2].b), std::pair(floor, ball));
  EXPECT_THAT(events[2].normal, is_near(vec3f(0, 1, 0), 1e-6F));
  EXPECT_NEAR(events[2].speed, sqrt(2 * 5 * g), g * dt);
  EXPECT_NEAR(events[2].impulse, 1.5F * sqrt(2 * 5 * g), 0.3F);
  EXPECT_EQ(events[3].kind, Kind::contact_ended);
  EXPECT_TRUE(world.take_events().empty());
}

TEST_P(WorldUse, ASensorSeesAFastBodyButNotOneThatAWallStops) {
  world = World(device, {.gravity = {}});
  BodyDef gate = fixed(Box{{0.02F, 20, 2}}, {5, 0, 0});
  gate.colliders[0].is_sensor = true;
  world.add(gate);
  world.add(fixed(Box{{0.02F, 1, 1}}, {4.9F, -2, 0}));
  world.add(moving(body(Sphere{0.1F}, {0, -2, 0}), {90, 0, 0}));
  for (u32 i = 0; i < 8; ++i)
    world.add(moving(body(i % 2 == 0 ? Sphere{0.1F} : cube(0.2F), vec3f(0.2 * i, i, 0)), {90, 0, 0}));
  run(world, 0.2F);
  const std::vector<Event> events = world.take_events();
  EXPECT_EQ(std::ranges::count(events, Kind::sensor_entered, &Event::kind), 8);
  EXPECT_EQ(std::ranges::count(events, Kind::sensor_left, &Event::kind), 8);
}

TEST_P(WorldUse, SleepEndsNoContactAndRemovalDoes) {
  const BodyId floor = world.add(fixed(flat_field(8, 2)));
  BodyDef def = body(cube(), {0, 0.5F, 0});
  def.reports_contacts = true;
  const BodyId box = world.add(def);
  run(world, 2);
  ASSERT_TRUE(world.read(box).is_asleep);
  EXPECT_THAT(kinds_of_events(), ElementsAre(Kind::contact_began));
  world.remove(floor);
  world.step();
  EXPECT_THAT(kinds_of_events(), ElementsAre(Kind::contact_ended));
}

TEST_P(WorldUse, IslandsSleepAndWakeApart) {
  world.add(fixed(Plane()));
  std::vector<BodyId> cubes;
  for (int i = 0; i < 6; ++i) cubes.push_back(world.add(body(cube(), {i / 3 * 5, 0.5F + static_cast<f32>(i % 3), 0})));
  run(world, 2);
  EXPECT_EQ(world.statistics().awake_contacts, 0U);
  world.apply_impulse(cubes[2], {0.1F, 0, 0});
  world.step();
  for (size_t i = 0; i < 6; ++i) EXPECT_EQ(world.read(cubes[i]).is_asleep, i >= 3) << i;
}

TEST_P(WorldUse, BadValuesAreRefusedByNameAndChangeNothing) {
  const BodyId good = world.add(body(cube(), {}));
  world.step();
  const std::string before = world.snapshot().bytes();
  const auto add = [&](BodyDef def) {
    def.name = "crate";
    world.add(def);
  };
  EXPECT_FAILS(add(body(cube(), {NAN, 0, 0})), "crate", "position");
  EXPECT_FAILS(add(moving(body(cube(), {}), {0, INFINITY, 0})), "crate", "velocity");
  EXPECT_FAILS(add(body(Box{{1, 0, 1}}, {})), "crate", "size");
  EXPECT_FAILS(add(body(Sphere{-1}, {})), "crate", "radius");
  EXPECT_FAILS(add(body(Hull{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}}}, {})), "crate", "plane");
  EXPECT_FAILS(add(body(Plane(), {})), "crate", "static");
  EXPECT_FAILS(add(weighing(body(cube(), {}), 0)), "crate", "mass");
  EXPECT_FAILS(add(turned(body(cube(), {}), {0, 0, 0, 0})), "crate", "rotation");
  EXPECT_FAILS(add(turned(body(cube(), {}), {0, 1, 0, 90})), "crate", "length 1");
  EXPECT_FAILS(add(fixed(Mesh{{{0, 0, 0}, {1, 0, 0}}, {{0, 1, 2}}})), "crate", "triangle");
  EXPECT_FAILS(world.add({.name = "axle", .a = good, .b = BodyId{5, 1}}), "axle");
  EXPECT_FAILS(world.add({.name = "axle", .a = good, .limits = {{Axes::along_x, 1, -1}}}), "axle");
  EXPECT_FAILS(world.apply_force(good, {NAN, 0, 0}), "force");
  EXPECT_FAILS(world.step(-1), "step");
  EXPECT_TRUE(world.snapshot().bytes() == before);
}

TEST_P(WorldUse, ABodyThatAKernelMakesEndlessIsNamed) {
  BodyDef def = body(cube(), {});
  def.name = "rocket";
  def.tag = 7;
  world.add(def);
  Buffer<u32> runs(device, 1);
  world.before_step([&](const Step& step) {
    step.commands.dispatch_over(samples::lift_bodies, {vec3f(step.index == 3 ? NAN : 0), step.bodies, runs},
                                step.bodies);
  });
  EXPECT_FAILS(run(world, 1); world.wait(), "rocket", "3 steps");
  EXPECT_EQ(world.steps(), 3U);
}

TEST_P(WorldUse, ASnapshotFileRestoresAndADamagedOneIsRefused) {
  world.add(fixed(flat_field(4, 8)));
  const BodyId kept = world.add(body(hull_of_box(vec3f(1)), {0, 1, 0}));
  run(world, 0.5F);
  const std::filesystem::path file = testing::TempDir() + "weft-" + std::to_string(std::random_device()());
  world.snapshot().save(file);
  const std::string bytes = world.snapshot().bytes();
  world.remove(kept);
  const BodyId later = world.add(body(cube(), {}));
  world.restore(Snapshot::load(file));
  std::filesystem::remove(file);
  EXPECT_TRUE(world.contains(kept));
  EXPECT_FALSE(world.contains(later));
  EXPECT_EQ(world.steps(), 30U);

  EXPECT_FAILS(Snapshot::load(file), file.string());
  for (size_t at = 0; at < bytes.size(); at += 13) {
    std::string altered = bytes;
    altered[at] ^= 4;
    EXPECT_THROW(Snapshot::from_bytes(altered), InputError) << at;
    EXPECT_THROW(Snapshot::from_bytes(bytes.substr(0, at)), InputError) << at;
  }
}

TEST_P(WorldUse, ASnapshotWithARightChecksumAndAWrongNumberIsRefused) {
  const BodyId door = world.add(body(Box{{1, 2, 0.1375F}}, {}, {.friction = 0.4321F}));
  world.add(hinge_joint({}, door, {}, {0, 1, 0}, {-0.7531F, 1, {motor(1, 123.25F)}}));
  const auto restore_with = [&](f32 value, f32 in_its_place) {
    std::string bytes = world.snapshot().bytes();
    const auto text_of = [](auto number) { return std::string(reinterpret_cast<const char*>(&number), sizeof number); };
    bytes.replace(bytes.find(text_of(value)), 4, text_of(in_its_place));
    bytes.replace(20, 8, text_of(weft::detail::checksum_of(std::as_bytes(std::span(bytes)).subspan(28))));
    world.restore(Snapshot::from_bytes(bytes));
  };
  EXPECT_FAILS(restore_with(123.25F, -1), "do not fit");
  EXPECT_FAILS(restore_with(-0.7531F, 2), "do not fit");
  EXPECT_FAILS(restore_with(0.1375F / 2, -1), "do not fit");
  EXPECT_FAILS(restore_with(0.4321F, NAN), "do not fit");
  EXPECT_NO_THROW(restore_with(123.25F, 100));
}

WEFT_TEST_ON(WorldUse, test::fast_device_names());

/// A few steps that reach every kernel.
class EveryDevice : public InWorld {
 protected:
  /// `software` has no direct solver, so the host does without it for that comparison. It also refines only twofold,
  /// as the tray would rattle through 400 substeps, and magnify lavapipe's rounding until it hid a small fault.
  static World busy_world(const Device& on) {
    const bool is_software = GetParam() == "software";
    World made(on, {.substeps = 2,
                    .contact_capacity = 2,
                    .max_refinement = is_software ? 2 : Settings().max_refinement,
                    .direct_solver = !is_software});
    RandomValues random_values;
    made.add(fixed(flat_field(4, 12)));
    BodyDef tray = weighing(body(Box{{6, 0.2F, 6}}, {0, 0.11F, 0}), 50);
    tray.tag = 7;
    const BodyId hub = made.add(tray);
    for (u32 i = 0; i < 16; ++i) {
      BodyDef def = moving(
          body(random_values.shape(i), 1.5F * vec3f(i % 4, 0.55F, i / 4) - vec3f(2.2F, 0, 2.2F), {.restitution = 0.2F}),
          {0, -4, 0});
      def.reports_contacts = true;
      made.add(def);
    }
    JointDef joint =
        hinge_joint(hub, made.add(body(cube(0.3F), {0, 3, 0})), {0, 3, 0}, {0, 0, 1}, {-1, 1, {motor(1, 5)}});
    joint.breaking_force = 1e6;
    made.add(joint);
    return made;
  }
};

TEST_P(EveryDevice, CallbacksRunOnceForEachStepAndResultsAgreeWithTheHost) {
  static constexpr u32 steps = 9;
  const auto play = [](World scene) {
    Buffer<u32> runs(scene.device(), 1);
    Buffer<u32> beginnings(scene.device(), 1);
    scene.before_step([&](const Step& step) {
      step.commands.dispatch_over(samples::lift_bodies, {vec3f(0, 100, 0), step.bodies, runs}, step.bodies);
    });
    scene.after_step([&](const Step& step) {
      step.commands.dispatch_over(samples::count_beginnings, {step.contacts, beginnings}, step.contacts);
    });
    for (u32 step = 0; step < steps; ++step) scene.step();
    EXPECT_GT(scene.statistics().repeated_steps, 0U);
    EXPECT_EQ(runs.read()[0], steps);
    EXPECT_GE(beginnings.read()[0], 16U);
    EXPECT_EQ(scene.cast(std::array{Ray{{0, 9, 0}, {0, -9, 0}}})[0].body.index, 18U);
    EXPECT_EQ(scene.sweep(Sphere{0.1F}, std::array{Placement{{{0, 9, 0}}, {0, -9, 0}}})[0].body.index, 18U);
    EXPECT_EQ(scene.overlap(cube(0.5F), std::array{Placement{{{0, 3, 0}}}})[0].size(), 1U);
    return scene.bodies().read();
  };
  const std::vector<Body> found = play(busy_world(device));
  const std::vector<Body> expected = play(busy_world(test::shared_device("host")));
  // A GPU fuses multiplications with additions, and impacts magnify the difference.
  const f32 tolerance = test::is_card(GetParam()) ? 5e-3F : 1e-5F;
  for (size_t i = 0; i < expected.size(); ++i)
    EXPECT_THAT(found[i].position, is_near(expected[i].position, tolerance)) << i;
}

WEFT_TEST_ON(EveryDevice, test::device_names());

}  // namespace
}  // namespace weft::rigid
