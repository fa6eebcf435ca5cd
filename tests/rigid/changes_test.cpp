// Changes to bodies that are in a world.
#include <set>

#include "base/checksum.hpp"
#include "rigid_test.hpp"

namespace weft::rigid {
namespace {

class Changes : public InWorld {
 protected:
  void expect_as_if_added(BodyId id, const BodyDef& def) {
    World other(device);
    const Body expected = other.read(other.add(def));
    const Body found = world.read(id);
    EXPECT_EQ(found.motion, expected.motion);
    EXPECT_EQ(found.inverse_mass, expected.inverse_mass);
    EXPECT_EQ(found.inverse_inertia, expected.inverse_inertia);
    EXPECT_EQ(found.principal_axes, expected.principal_axes);
    EXPECT_EQ(found.local_center, expected.local_center);
    EXPECT_EQ(found.reach, expected.reach);
  }

  BodyId hit_from_above(f32 x) { return world.cast(std::array{Ray{{x, 20, 0}, {0, -19.9F, 0}}})[0].body; }
};

BodyDef hammer() {
  return {.name = "hammer",
          .colliders = {{Capsule{0.05F, 1}, {}, {.density = 600}},
                        {Box{{0.4F, 0.2F, 0.2F}}, {{0.1F, 0.6F, 0}, rotation_by({0, 0.3F, 0})}, {.density = 7800}},
                        {cube(0.2F).surface(), {{0, -0.6F, 0}}}},
          .position = {0, 5, 0}};
}

TEST_P(Changes, EachLeavesTheBodyAsAddWouldMakeIt) {
  BodyDef def = hammer();
  const BodyId id = world.add(def);
  world.step();
  world.set_material(id, def.colliders[1].material = {.density = 2700}, 1);
  expect_as_if_added(id, def);
  EXPECT_EQ(world.add_collider(id, def.colliders.emplace_back(Collider{Sphere{0.3F}, {{1, 0, 0}}})), 3U);
  expect_as_if_added(id, def);
  world.set_collider(id, 0, def.colliders[0] = {Cone{0.2F, 1}});
  world.set_mass(id, def.mass = 12);
  expect_as_if_added(id, def);
  world.remove_collider(id, 1);
  def.colliders.erase(def.colliders.begin() + 1);
  expect_as_if_added(id, def);
  EXPECT_EQ(world.cast(std::array{Ray{{1, 9, 0}, {0, -9, 0}}})[0].collider, 2U);
  world.set_mass(id, def.mass = {}, def.center_of_mass = vec3f(0, 1, 0), def.inertia = vec3f(1, 2, infinity));
  expect_as_if_added(id, def);
  world.set_colliders(id, def.colliders = {{Sphere{2}}});
  expect_as_if_added(id, def);
  expect_as_if_added(id, world.definition(id));
}

TEST_P(Changes, AMassComesBackFromEveryMotionAndThroughASnapshot) {
  for (const Motion from : {Motion::fixed, Motion::kinematic, Motion::dynamic}) {
    for (const Motion to : {Motion::fixed, Motion::kinematic, Motion::dynamic}) {
      world = World(device);
      BodyDef def = hammer();
      def.motion = from;
      const BodyId id = world.add(def);
      world.step();
      world.set_motion(id, def.motion = to);
      expect_as_if_added(id, def);
      EXPECT_EQ(world.colliders().back().is_static, to == Motion::fixed);
      world.restore(Snapshot::from_bytes(world.snapshot().bytes()));
      world.set_motion(id, Motion::dynamic);
      expect_as_if_added(id, hammer());
      const f32 speed = world.read(id).velocity.y;
      EXPECT_NEAR(speed, from == Motion::dynamic && to != Motion::fixed ? -g * dt : 0, 1e-6F);
      world.step();
      EXPECT_NEAR(world.read(id).velocity.y, speed - g * dt, 1e-5F);
    }
  }
}

TEST_P(Changes, ASnapshotGoesOnOnAnyDevice) {
  world.add(fixed(Box{{10, 1, 10}}, {0, -0.5F, 0}));
  const BodyId id = world.add(moving(body(Box{{1, 1, 1}}, {0, 0.5F, 0}), {2, 0, 0}));
  run(world, 0.05F);
  const auto bytes = world.snapshot().bytes();
  const f32 before = world.read(id).position.x;
  run(world, 0.1F);
  EXPECT_GT(world.read(id).position.x, before + 0.05F);
  for (const std::string& name : test::fast_device_names()) {
    World other(test::shared_device(name));
    other.restore(Snapshot::from_bytes(bytes));
    run(other, 0.1F);
    EXPECT_LT(distance(other.read(id).position, world.read(id).position), 1e-4F) << name;
  }
}

TEST_P(Changes, EachPointKeepsItsVelocityAndEarlierPushesActOnTheOldMass) {
  const BodyId id = world.add(turned(moving(body(cube(), {1, 2, 3}), {}, {0, 0, 2}), rotation_by({0.3F, 0.5F, 0})));
  world.apply_impulse(id, {3, 0, 0});
  world.set_mass(id, 10, vec3f(0.4F, 0, 0));
  world.apply_impulse(id, {0, 0, 10});
  const Body found = world.read(id);
  EXPECT_EQ(found.position, vec3f(1, 2, 3));
  EXPECT_THAT(found.velocity_at(found.position), is_near(vec3f(3, 0, 1), 1e-6F));
}

TEST_P(Changes, AJointStaysWhereItWasWhenTheCentreOfMassMoves) {
  const vec3f anchor{0, 5, 0};
  const BodyId id = world.add(body(cube(), anchor - vec3f(0, 1, 0)));
  const JointId joint = world.add(fixed_joint({}, id, anchor));
  run(world, 0.5F);
  world.set_mass(id, 3, vec3f(0.5F, 0, 0));
  run(world, 0.4F);
  EXPECT_THAT(world.read(id).position, is_near(vec3f(0, 4, 0), 2e-3F));
  EXPECT_NEAR(world.read(joint).force.y, 3 * g, 0.02F * 3 * g);
  EXPECT_NEAR(world.read(joint).torque.z, 1.5F * g, 0.02F * 1.5F * g);

  world.set_motion(id, Motion::fixed);
  world.step();
  EXPECT_EQ(world.read(joint).force, vec3f());
  world.set_motion(id, Motion::dynamic);
  run(world, 0.4F);
  EXPECT_THAT(world.read(id).position, is_near(vec3f(0, 4, 0), 2e-3F));
}

TEST_P(Changes, ABodyThatBecomesDynamicSharesNoColourAmongItsConstraints) {
  for (const Motion motion : {Motion::fixed, Motion::kinematic}) {
    world = World(device);
    BodyDef def = weighing(body(Box{{8, 0.2F, 2}}, {0, -0.1F, 0}), 4);
    def.motion = motion;
    std::vector<BodyId> loads;
    for (const f32 x : {-3.0F, -1.0F, 1.0F, 3.0F}) loads.push_back(world.add(body(cube(), {x, 0.5F, 0})));
    const BodyId tray = world.add(def);
    for (const f32 x : {-2.0F, 2.0F}) {
      loads.push_back(world.add(body(Sphere{0.2F}, {x, -2, 0})));
      world.add(ball_joint(tray, loads.back(), {x, -1, 0}));
    }
    run(world, 0.2F);
    world.set_gravity({});
    world.set_motion(tray, Motion::dynamic);
    world.apply_impulse(tray, {0, 10, 0});
    world.step();
    std::set<u32> colors;
    for (const Contact& contact : world.contacts().read()) colors.insert(contact.color);
    EXPECT_EQ(colors.size(), 4U);
    f32 momentum = 4 * world.read(tray).velocity.y;
    for (const BodyId load : loads) momentum += world.read(load).velocity.y;
    EXPECT_NEAR(momentum, 10, 0.01F);
  }
}

TEST_P(Changes, WhatHeldAHeavyBodyDoesNotThrowALightOne) {
  world = World(device, {.sleep = false});
  world.add(fixed(Plane()));
  const BodyId resting = world.add(weighing(body(cube(), {0, 0.5F, 0}), 1e4F));
  const BodyId hanging = world.add(weighing(body(cube(), {5, 3, 0}), 1e4F));
  world.add(ball_joint({}, hanging, {5, 4, 0}));
  run(world, 0.5F);
  for (const BodyId id : {resting, hanging}) world.set_mass(id, 0.1F);
  for (int step = 0; step < 10; ++step) {
    world.step();
    for (const BodyId id : {resting, hanging})
      EXPECT_LT(length(world.read(id).velocity) + length(world.read(id).angular_velocity), 0.01F) << step;
  }
}

TEST_P(Changes, WhatSleepsOnAChangedBodyWakes) {
  const std::vector<std::function<void(BodyId)>> changes{
      [&](BodyId shelf) { world.set_motion(shelf, Motion::dynamic); },
      [&](BodyId shelf) { world.set_filter(shelf, {.mask = 0}); },
      [&](BodyId shelf) { world.remove_collider(shelf, 0); },
      [&](BodyId shelf) { world.set_collider(shelf, 0, {.shape = cube(4), .is_sensor = true}); },
      [&](BodyId shelf) { world.set_colliders(shelf, {{cube(0.1F)}}); }};
  for (size_t i = 0; i < changes.size(); ++i) {
    world = World(device);
    const BodyId shelf = world.add(fixed(cube(4), {0, -2, 0}));
    const BodyId box = world.add(body(cube(), {0, 0.5F, 0}));
    run(world, 1);
    ASSERT_TRUE(world.read(box).is_asleep);
    changes[i](shelf);
    run(world, 0.25F);
    EXPECT_NEAR(world.read(box).velocity.y, -0.25F * g, 0.02F) << i;
  }
}

TEST_P(Changes, ANewMaterialActsInTheNextStep) {
  world = World(device, {.gravity = {1, -g, 0}});
  const BodyId floor = world.add(fixed(Plane()));
  const BodyId box = world.add(body(cube(), {0, 0.5F, 0}));
  run(world, 1);
  ASSERT_TRUE(world.read(box).is_asleep);
  world.set_material(floor, {.friction = 0, .friction_rule = Combine::minimum});
  run(world, 0.5F);
  EXPECT_NEAR(world.read(box).velocity.x, 0.5F, 0.005F);

  // No collider has had a restitution until now.
  const BodyId ball = world.add(moving(body(Sphere{0.5F}, {-5, 1, 0}), {0, -10, 0}));
  world.step();
  world.set_material(ball, {.restitution = 1, .restitution_rule = Combine::maximum});
  run(world, 0.1F);
  EXPECT_GT(world.read(ball).velocity.y, 8);
}

TEST_P(Changes, DampingGravityAndSleepFollowTheirSetters) {
  const BodyId id = world.add(moving(body(Sphere{1}, {}), {1, 0, 0}, {0, 1, 0}));
  world.set_gravity_scale(id, 0);
  world.set_damping(id, 1, 2);
  world.set_mass(id, 5);
  run(world, 1);
  EXPECT_THAT(world.read(id).velocity, is_near(vec3f(std::exp(-1.0F), 0, 0), 1e-4F));
  EXPECT_THAT(world.read(id).angular_velocity, is_near(vec3f(0, std::exp(-2.0F), 0), 1e-4F));
  world.set_velocity(id, {});
  world.set_can_sleep(id, false);
  world.set_mass(id, 6);
  run(world, 1);
  EXPECT_FALSE(world.read(id).is_asleep);
  world.set_can_sleep(id, true);
  run(world, 1);
  EXPECT_TRUE(world.read(id).is_asleep);
}

TEST_P(Changes, AMeshHasItsTrianglesOnlyWhileItIsStatic) {
  const BodyId id = world.add(fixed(cube().surface(), {0, 2, 0}));
  const auto types = [&] {
    std::set<ShapeType> found;
    for (const ColliderInfo& collider : world.colliders()) {
      if (collider.body) found.insert(collider.type);
    }
    return found;
  };
  for (int round = 0; round < 3; ++round) {
    world.set_motion(id, Motion::kinematic);
    world.step();
    EXPECT_THAT(types(), testing::ElementsAre(ShapeType::hull));
    EXPECT_EQ(hit_from_above(0.1F), id);
    world.set_motion(id, Motion::fixed);
    world.step();
    EXPECT_THAT(types(), testing::ElementsAre(ShapeType::mesh));
    EXPECT_EQ(hit_from_above(0.1F), id);
  }
  EXPECT_EQ(world.colliders().size(), 2U);
}

TEST_P(Changes, ABadOneIsRefusedByNameAndChangesNothing) {
  BodyDef def = fixed(Plane());
  def.name = "ground";
  const BodyId ground = world.add(def);
  def = body(cube(), {0, 0.5F, 0});
  def.name = "crate";
  const BodyId crate = world.add(def);
  const BodyId gone = world.add(hammer());
  world.remove(gone);
  world.step();
  const std::string before = world.snapshot().bytes();
  EXPECT_FAILS(world.set_motion(ground, Motion::dynamic), "ground", "cannot move");
  EXPECT_FAILS(world.set_motion(crate, Motion::absent), "crate", "motion");
  EXPECT_FAILS(world.set_motion(gone, Motion::fixed), "set_motion", "stale");
  EXPECT_FAILS(world.set_mass(crate, -1), "crate", "mass");
  EXPECT_FAILS(world.set_mass(crate, 1, vec3f(NAN)), "crate", "centre");
  EXPECT_FAILS(world.set_material(crate, {.restitution = 2}), "crate", "restitution");
  EXPECT_FAILS(world.set_filter(crate, {}, 1), "crate", "no collider 1");
  EXPECT_FAILS(world.remove_collider(crate, 0), "crate", "inertia");
  EXPECT_FAILS(world.add_collider(crate, {Sphere{0}}), "crate", "radius");
  EXPECT_FAILS(world.set_damping(crate, 0, -1), "crate", "angular damping");
  EXPECT_FAILS(world.set_gravity_scale(crate, NAN), "crate", "gravity scale");
  EXPECT_FAILS(world.set_min_contact_impulse(crate, -1), "crate", "impulse");
  EXPECT_FAILS(world.sleep(ground), "ground", "not dynamic");
  EXPECT_TRUE(world.snapshot().bytes() == before);
}

TEST_P(Changes, AHandleHoldsInASnapshotOfAWorldThatChangedItsBody) {
  World twin(device);
  const auto fill = [](World& each) {
    const BodyId id = each.add(hammer());
    return std::pair(id, each.add(ball_joint({}, id, {})));
  };
  const auto [id, joint] = fill(world);
  fill(twin);
  const Snapshot early = world.snapshot();
  world.set_motion(id, Motion::kinematic);
  world.remove_collider(id, 0);
  twin.restore(world.snapshot());
  EXPECT_TRUE(twin.contains(id) && twin.contains(joint));
  EXPECT_EQ(twin.definition(id).colliders.size(), 2U);
  world.restore(early);
  EXPECT_TRUE(world.contains(id) && world.contains(joint));
  expect_as_if_added(id, hammer());
}

TEST_P(Changes, ASnapshotWithAnAlteredDefinitionIsRefused) {
  world.add({.motion = Motion::fixed,
             .colliders = {{Sphere{1}, {}, {.density = 1234.5F}}},
             .mass = 77.25F,
             .min_contact_impulse = 0.3125F});
  const auto restore_with = [&](f32 value, f32 in_its_place) {
    std::string bytes = world.snapshot().bytes();
    const auto text_of = [](auto number) { return std::string(reinterpret_cast<const char*>(&number), sizeof number); };
    bytes.replace(bytes.find(text_of(value)), 4, text_of(in_its_place));
    bytes.replace(20, 8, text_of(weft::detail::checksum_of(std::as_bytes(std::span(bytes)).subspan(28))));
    world.restore(Snapshot::from_bytes(bytes));
  };
  EXPECT_FAILS(restore_with(1234.5F, NAN), "do not fit");
  EXPECT_FAILS(restore_with(77.25F, 0), "do not fit");
  EXPECT_FAILS(restore_with(0.3125F, -1), "do not fit");
  EXPECT_NO_THROW(restore_with(77.25F, 5));
}

/// One change, whose kind and body follow from `random_values`.
void change_at_random(World& world, const std::vector<BodyId>& bodies, RandomValues& random_values) {
  const auto draw = [&](size_t count) { return static_cast<u32>(random_values.between(0, 1000)) % count; };
  const BodyId id = bodies[draw(bodies.size())];
  const BodyDef now = world.definition(id);
  const Collider part{random_values.shape(static_cast<u32>(draw(7))), {random_values.point(0.3F)}};
  switch (draw(11)) {
    case 0: return world.set_motion(id, Motion(1 + draw(3)));
    case 1: return world.set_motion(id, Motion::dynamic);
    case 2: return world.set_mass(id, random_values.between(0.5F, 5), random_values.point(0.1F));
    case 3: return world.set_material(id, {.restitution = 0.3F * static_cast<f32>(draw(2))});
    case 4: return world.set_filter(id, {.groups = 1 + static_cast<u32>(draw(2)), .mask = 1});
    case 5: return world.set_collider(id, 0, part);
    case 6: return now.colliders.size() > 1 ? world.remove_collider(id, draw(2)) : void(world.add_collider(id, part));
    case 7: return world.set_reports_contacts(id, draw(2) == 0);
    case 8: return world.set_reports_persisting_contacts(id, draw(3) == 0);
    case 9: return world.set_min_contact_impulse(id, 0.3F * static_cast<f32>(draw(3)));
    default: return now.motion == Motion::dynamic ? world.sleep(id) : world.wake(id);
  }
}

TEST_P(Changes, AtRandomTheyKeepEventsPairedAndRepeatFromASnapshot) {
  RandomValues random_values;
  world = World(device, {.contact_capacity = 2});
  world.add(fixed(flat_field(6, 12)));
  BodyDef gate = fixed(Box{{9, 0.2F, 9}}, {0, 1, 0});
  gate.colliders[0].is_sensor = true;
  world.add(gate);
  std::vector<BodyId> bodies;
  for (u32 i = 0; i < 12; ++i) {
    bodies.push_back(world.add(body(random_values.shape(i), vec3f(i % 2, i / 4, i / 2 % 2) + vec3f(0, 0.6F, 0))));
    if (i % 4 == 1) world.add(ball_joint(bodies[i - 1], bodies[i], world.read(bodies[i]).position));
  }

  World resumed(device);
  std::set<std::tuple<BodyId, BodyId, bool>> open;
  size_t beginnings = 0;
  const auto follow = [&](const std::vector<Event>& events) {
    using enum Event::Kind;
    for (const Event& event : events) {
      const std::tuple pair(event.a, event.b, event.kind == sensor_entered || event.kind == sensor_left);
      const bool begins = event.kind == contact_began || event.kind == sensor_entered;
      EXPECT_EQ(open.contains(pair), !begins) << event.step;
      if (begins) open.insert(pair);
      if (event.kind == contact_ended || event.kind == sensor_left) open.erase(pair);
      beginnings += event.kind == contact_began ? 1 : 0;
    }
  };
  for (int step = 0; step < 200; ++step) {
    change_at_random(world, bodies, random_values);
    resumed.restore(world.snapshot());
    RandomValues same_values = random_values;
    change_at_random(world, bodies, random_values);
    change_at_random(resumed, bodies, same_values);
    world.step();
    resumed.step();
    const std::vector<Event> events = world.take_events();
    ASSERT_TRUE(resumed.take_events() == events) << step;
    ASSERT_TRUE(resumed.snapshot().bytes() == world.snapshot().bytes()) << step;
    follow(events);
  }
  for (const BodyId id : bodies) world.remove(id);
  world.step();
  follow(world.take_events());
  EXPECT_THAT(open, testing::IsEmpty());
  EXPECT_GT(beginnings, 10U);
}

WEFT_TEST_ON(Changes, test::fast_device_names());

class ChangesOnEveryDevice : public InWorld {};

TEST_P(ChangesOnEveryDevice, ASleeperIsLightenedAndReportsItsWeight) {
  world = World(device, {.substeps = 4});
  world.add(fixed(cube(4), {0, -2, 0}));
  const BodyId id = world.add({.colliders = {{cube()}}, .position = {0, 0.5F, 0}, .starts_asleep = true});
  world.step();
  EXPECT_TRUE(world.read(id).is_asleep);
  world.wake(id);
  for (int step = 0; step < 6; ++step) world.step();
  world.set_mass(id, 2);
  world.set_reports_persisting_contacts(id, true);
  for (int step = 0; step < 2; ++step) world.step();
  const std::vector<Event> events = world.take_events();
  ASSERT_EQ(events.size(), 2U);
  EXPECT_EQ(events[1].kind, Event::Kind::contact_persisted);
  EXPECT_NEAR(events[1].impulse, 2 * g * dt, 0.05F * 2 * g * dt);
}

WEFT_TEST_ON(ChangesOnEveryDevice, test::device_names());

}  // namespace
}  // namespace weft::rigid
