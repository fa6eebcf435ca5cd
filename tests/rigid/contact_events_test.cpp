// Events of contacts that persist, the least impulse, and reports that are switched on and off.
#include "rigid_test.hpp"

namespace weft::rigid {
namespace {

class ContactEvents : public InWorld {
 protected:
  using enum Event::Kind;

  std::vector<Event::Kind> kinds_after(f32 seconds) {
    run(world, seconds);
    std::vector<Event::Kind> kinds;
    for (const Event& event : world.take_events()) kinds.push_back(event.kind);
    return kinds;
  }

  /// Its weight is shared among several triangles of the floor.
  BodyId add_crate(f32 min_impulse, bool persisting = false) {
    floor = world.add(fixed(flat_field(4, 2)));
    BodyDef def = weighing(body(cube(), {0, 0.5F, 0}), 10);
    def.reports_contacts = !persisting;
    def.reports_persisting_contacts = persisting;
    def.min_contact_impulse = min_impulse;
    return world.add(def);
  }

  static constexpr f32 weight_impulse = 10 * g * dt;
  BodyId floor;
};

TEST_P(ContactEvents, APairPersistsOnceInEachStepUntilItSleeps) {
  const BodyId crate = add_crate(0, true);
  run(world, 0.4F);
  const std::vector<Event> events = world.take_events();
  ASSERT_EQ(events.size(), 24U);
  for (size_t i = 0; i < events.size(); ++i) {
    EXPECT_EQ(events[i].kind, i == 0 ? contact_began : contact_persisted);
    EXPECT_EQ(events[i].step, i);
    EXPECT_EQ(std::pair(events[i].a, events[i].b), std::pair(floor, crate));
  }
  EXPECT_NEAR(events.back().impulse, weight_impulse, 0.01F * weight_impulse);
  EXPECT_THAT(events.back().normal, is_near(vec3f(0, 1, 0), 1e-3F));
  EXPECT_NEAR(events.back().point.y, 0, 1e-3F);
  kinds_after(1);
  ASSERT_TRUE(world.read(crate).is_asleep);
  EXPECT_THAT(kinds_after(0.1F), testing::IsEmpty());
}

TEST_P(ContactEvents, NoneIsLostWhileStepsStayQueued) {
  world = World(device, {.sleep = false, .contact_capacity = 2});
  floor = world.add(fixed(Plane()));
  world.set_reports_persisting_contacts(floor, true);
  for (u32 i = 0; i < 40; ++i) world.add(body(cube(), vec3f(2 * i, 0.5F, 0)));
  const std::vector<Event::Kind> kinds = kinds_after(1);
  EXPECT_EQ(std::ranges::count(kinds, contact_began), 40);
  EXPECT_EQ(std::ranges::count(kinds, contact_persisted), 40 * 59);
  EXPECT_EQ(kinds.size(), 40U * 60);
}

TEST_P(ContactEvents, TheLeastImpulseIsForTheWholePair) {
  add_crate(0.8F * weight_impulse);
  EXPECT_THAT(kinds_after(0.4F), testing::ElementsAre(contact_began));
}

TEST_P(ContactEvents, AWeakContactNeitherBeginsNorEnds) {
  const BodyId crate = add_crate(3 * weight_impulse);
  run(world, 0.2F);
  world.set_velocity(crate, {0, 5, 0});
  EXPECT_THAT(kinds_after(0.2F), testing::IsEmpty());
}

TEST_P(ContactEvents, AContactBeginsWhenItIsPressedAndEndsOnlyWhenItParts) {
  const BodyId crate = add_crate(3 * weight_impulse, true);
  run(world, 0.2F);
  for (const Event::Kind kind : {contact_began, contact_persisted}) {
    world.apply_force(crate, {0, -40 * g, 0});
    EXPECT_THAT(kinds_after(0.2F), testing::ElementsAre(kind));
  }
  world.set_velocity(crate, {0, 5, 0});
  EXPECT_THAT(kinds_after(0.2F), testing::ElementsAre(contact_ended));
}

TEST_P(ContactEvents, AWeakContactBeginsOnceTheLeastImpulseIsTakenAway) {
  const BodyId crate = add_crate(3 * weight_impulse);
  run(world, 0.2F);
  world.set_min_contact_impulse(crate, 0);
  world.set_material(crate, slick);
  EXPECT_THAT(kinds_after(0.1F), testing::ElementsAre(contact_began));
}

TEST_P(ContactEvents, EitherBodyMayAskForAnEvent) {
  add_crate(3 * weight_impulse, true);
  world.set_reports_contacts(floor, true);
  EXPECT_THAT(kinds_after(0.2F), testing::ElementsAre(contact_began));
}

TEST_P(ContactEvents, SwitchingReportsPairsThemAndMovesNothing) {
  World unwatched(device);
  const BodyId crate = add_crate(0);
  unwatched.restore(world.snapshot());
  for (int round = 0; round < 3; ++round) {
    EXPECT_THAT(kinds_after(0.2F), testing::ElementsAre(contact_began)) << round;
    world.set_reports_contacts(crate, false);
    EXPECT_THAT(kinds_after(0.2F), testing::ElementsAre(contact_ended)) << round;
    world.set_reports_contacts(crate, true);
  }
  run(unwatched, 1.2F);
  EXPECT_TRUE(world.read(crate).is_asleep);
  EXPECT_EQ(world.read(crate).position, unwatched.read(crate).position);
}

TEST_P(ContactEvents, ABodyThatIsChangedStaysInTouch) {
  const BodyId crate = add_crate(0);
  kinds_after(0.2F);
  world.set_collider(crate, 0, {Box{{0.8F, 1, 0.8F}}});
  world.set_mass(crate, 1);
  EXPECT_THAT(kinds_after(0.2F), testing::IsEmpty());
  world.set_motion(crate, Motion::fixed);
  EXPECT_THAT(kinds_after(0.1F), testing::ElementsAre(contact_ended));
}

WEFT_TEST_ON(ContactEvents, test::fast_device_names());

}  // namespace
}  // namespace weft::rigid
