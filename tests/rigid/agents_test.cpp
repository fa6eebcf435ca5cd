// Characters and vehicles as members of a world: handles, refusals, kernels, snapshots and steps that run again.
#include "agent_test.hpp"
#include "base/sealed.hpp"
#include "rigid/agent_kernels.weft.hpp"
#include "rigid/user_kernels.weft.hpp"

namespace weft::rigid {
namespace {

struct Street {
  VehicleId car;
  CharacterId walker;
};

/// A car drives off a plank, while one character steps onto a kerb and another rides on the car.
Street fill_street(World& world) {
  world.add(fixed(flat_field(2, 40), {}, Material()));
  world.add(fixed(Box{{2, 0.4F, 2}}, {1.35F, 0, 5}));
  world.add(weighing(body(Box{{1, 0.06F, 3}}, {1.25F, 0.03F, 0}, Material()), 300));
  const Street street{add_car(world, {1, 0, 0}), world.add_character({.position = {0, 0, 5}, .velocity = {2, 0, 0}})};
  world.add_character({.position = {0, CarSize().height() + 0.2F, 0}});
  world.drive(street.car, {.throttle = 0.5F, .steer = 0.2F});
  return street;
}

class AgentsEverywhere : public InWorld {};
WEFT_TEST_ON(AgentsEverywhere, test::device_names());

TEST_P(AgentsEverywhere, MoveAsOnTheHost) {
  World on_host(test::shared_device("host"));
  const Street street = fill_street(world);
  fill_street(on_host);
  for (World* each : {&world, &on_host}) run_for(*each, 0.2F);
  for (const BodyId body : {street.car.body, street.walker.body})
    EXPECT_THAT(world.read(body).position, is_near(on_host.read(body).position, 3e-3F));
  EXPECT_GT(world.read(street.walker).position.y, 0.1F);
}

class Agents : public InWorld {};
WEFT_TEST_ON(Agents, test::fast_device_names());

TEST_P(Agents, ResumeFromASnapshotWithTheSameBitsAlsoInAWorldThatHadNone) {
  const Street street = fill_street(world);
  run_for(world, 0.3F);
  world.jump(street.walker, 3);
  const Snapshot saved = world.snapshot();
  run_for(world, 1);
  const std::string end = world.snapshot().bytes();

  World other(device);
  for (World* each : {&world, &other}) {
    each->restore(Snapshot::from_bytes(saved.bytes()));
    run_for(*each, 1);
    EXPECT_TRUE(each->snapshot().bytes() == end);
    EXPECT_TRUE(each->contains(street.car) && each->contains(street.walker));
  }
  world.restore(World(device).snapshot());
  EXPECT_FALSE(world.contains(street.car) || world.contains(street.walker));
  world.step();
}

TEST_P(Agents, GiveTheSameBitsWhenStepsRunAgainOrAreNotReplayed) {
  World cramped(device, {.contact_capacity = 1});
  World called(device);
  called.after_step([](const Step&) {});
  for (World* each : {&world, &cramped, &called}) {
    const Street street = fill_street(*each);
    for (int step = 0; step < 60; ++step) {
      if (step % 20 == 1) each->jump(street.walker, 1);
      each->step();
    }
  }
  EXPECT_GT(cramped.statistics().repeated_steps, world.statistics().repeated_steps);
  EXPECT_TRUE(cramped.snapshot().bytes() == world.snapshot().bytes());
  EXPECT_TRUE(called.snapshot().bytes() == world.snapshot().bytes());
}

TEST_P(Agents, StayAsTheyWereWhenAStepIsUndone) {
  fill_street(world);
  world.add(body(Sphere{1}, {0, 50, 0}));
  run_for(world, 0.1F);
  const std::string before = world.snapshot().bytes();
  const CallbackId mischief = world.after_step([](const Step& step) {
    step.commands.dispatch_threads(samples::mischief,
                                   {bool32(false), std::numeric_limits<f32>::infinity(), step.bodies}, 1);
  });
  EXPECT_FAILS((world.step(), world.wait()), "no longer finite");
  world.remove(mischief);
  EXPECT_TRUE(world.snapshot().bytes() == before);
}

TEST_P(Agents, AreDrivenFromKernels) {
  world.add(fixed(Plane(), {}, Material()));
  const VehicleId car = add_car(world);
  const CharacterId walker = world.add_character({.position = {0, 0, 5}});
  world.before_step([](const Step& step) {
    const CharacterViews characters = step.characters();
    const VehicleViews vehicles = step.vehicles();
    step.commands.dispatch_over(samples::walk_to_goals, {vec3f(1, 0, 6), characters.states, characters.controls},
                                characters.states);
    step.commands.dispatch_over(samples::hold_speeds, {5.0F, vehicles.states, vehicles.controls}, vehicles.states);
  });
  run_for(world, 3);
  EXPECT_THAT(vec3f(world.read(walker).position), is_near(vec3f(1, 0, 6), 1e-3F));
  EXPECT_NEAR(world.read(car).speed, 5, 0.02);
}

TEST_P(Agents, TakeControlsThatAreNotFiniteAsZero) {
  constexpr f32 nan = std::numeric_limits<f32>::quiet_NaN();
  world.add(fixed(Plane()));
  const VehicleId car = add_car(world);
  const CharacterId walker = world.add_character({.position = {0, 0, 5}});
  world.characters().controls.write(std::array{CharacterControl{vec3f(nan), nan}});
  world.vehicles().controls.write(std::array{VehicleControl{nan, nan, nan, 77}});
  run_for(world, 0.2F);
  EXPECT_THAT(vec3f(world.read(walker).position), is_near(vec3f(0, 0, 5), 1e-3F));
  EXPECT_NEAR(world.read(car).speed, 0, 1e-3);
}

TEST_P(Agents, ComeAndGoAndLeaveTheirPlacesToOthers) {
  const Street street = fill_street(world);
  const std::vector<BodyId> wheels = world.wheel_bodies(street.car);
  EXPECT_FAILS(world.remove(wheels[0]), "car.wheel_0", "only with its vehicle");
  world.walk(street.walker, {9, 0, 0});
  world.remove(street.walker);
  world.remove(street.car);
  EXPECT_FALSE(world.contains(street.walker.body) || world.contains(wheels[0]));
  EXPECT_FAILS(world.walk(street.walker, {}), "walk", "stale");
  EXPECT_FAILS(world.drive(street.car, {}), "drive", "stale");
  run_for(world, 1);
  EXPECT_LT(world.read(street.car.body).position.y, 0.3F);

  const CharacterId next = world.add_character({.position = {-5, 0, 5}});
  const VehicleId second = add_car(world, {}, {{-10, 0, 0}});
  EXPECT_EQ(next.index, street.walker.index);
  EXPECT_EQ(world.vehicles().wheels.size(), 4U);
  run_for(world, 0.5F);
  EXPECT_NEAR(world.read(next).position.x, -5, 1e-4);
  EXPECT_NEAR(world.read(second).speed, 0, 1e-3);
  const size_t bodies = world.statistics().bodies;
  world.remove(second.body);
  EXPECT_FALSE(world.contains(second));
  EXPECT_EQ(world.statistics().bodies, bodies - 5);
  run_for(world, 0.1F);
}

TEST_P(Agents, AreRefusedByNameAndChangeNothing) {
  const Street street = fill_street(world);
  const BodyId chassis = world.add(CarSize{.name = "van"}.chassis());
  const BodyId ground = world.add(fixed(Plane()));
  const std::string before = world.snapshot().bytes();
  EXPECT_FAILS(world.add_character({.name = "ann", .height = 0.5F}), "character 'ann'", "twice its radius");
  EXPECT_FAILS(world.add_character({.radius = 0}), "its radius");
  EXPECT_FAILS(world.add_character({.max_slope = 45}), "steepest slope");
  EXPECT_FAILS(world.add_character({.step_height = 2}), "step height");
  EXPECT_FAILS(world.jump(street.walker, -1), "jump");
  const auto add_with = [&](const std::function<void(VehicleDef&)>& edit) {
    VehicleDef def = CarSize().on(chassis);
    edit(def);
    world.add_vehicle(def);
  };
  EXPECT_FAILS(add_with([](VehicleDef& def) { def.wheels.clear(); }), "vehicle 'van'", "0 wheels");
  EXPECT_FAILS(add_with([](VehicleDef& def) { def.wheels[2].stiffness = -1; }), "stiffness of its wheel 2");
  EXPECT_FAILS(add_with([](VehicleDef& def) { def.drivetrain.gears = {1, 2}; }), "gear 2");
  EXPECT_FAILS(add_with([](VehicleDef& def) { def.forward = vec3f(0, 1, 0); }), "along its up axis");
  EXPECT_FAILS(add_with([&](VehicleDef& def) { def.body = ground; }), "must be dynamic");
  EXPECT_FAILS(add_with([&](VehicleDef& def) { def.body = street.car.body; }), "another vehicle");
  EXPECT_FAILS(world.drive(street.car, {.steer = 20}), "vehicle 'car'", "radians");
  EXPECT_FAILS(world.drive(street.car, {.gear = 6}), "from -1 to 5");
  EXPECT_TRUE(world.snapshot().bytes() == before);
}

TEST_P(Agents, AreRefusedOrRunFromAnAlteredSnapshot) {
  fill_street(world);
  world.step();
  const std::string whole = world.snapshot().bytes();
  const weft::detail::Seal seal{"WEFTRIGD", weft::detail::Seal::version_of(whole), ""};
  int refused = 0;
  for (const std::string_view part : {"weft::characters", "weft::vehicles"}) {
    const size_t start = whole.find(part) + part.size() + sizeof(u64);
    for (size_t at = start; at < start + (part == "weft::vehicles" ? 440 : 160); at += sizeof(u32)) {
      std::string altered = whole;
      altered[at + 2] = '\x7f';
      try {
        world.restore(Snapshot::from_bytes(seal.close(altered)));
        world.step();
        world.wait();
      } catch (const InputError&) {
        ++refused;
      }
    }
  }
  EXPECT_GE(refused, 10);
}

}  // namespace
}  // namespace weft::rigid
