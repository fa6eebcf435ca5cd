// The reference problems of docs/vehicles.md, and what else a vehicle promises.
#include "agent_test.hpp"

namespace weft::rigid {
namespace {

const std::array<CarSize, 3> car_sizes{{{}, {"toy", 2, 0.2F, 0.03F, 600}, {"lorry", 30'000, 6, 0.55F, 600'000}}};

class Cars : public InWorld {
 protected:
  void start(int rate, const BodyDef& ground = fixed(Plane(), {}, Material()), bool sleeps = true) {
    world = World(device, settings_at(rate, sleeps));
    world.add(ground);
  }

  vec3f place(VehicleId car) { return world.read(car.body).position; }

  /// Returns a car with this drivetrain, and only its rear wheels driven.
  VehicleId add_rear_driven(const Drivetrain& drivetrain) {
    VehicleDef def = CarSize().on(world.add(CarSize().chassis()));
    def.wheels[2].driven = def.wheels[3].driven = true;
    def.drivetrain = drivetrain;
    return world.add_vehicle(def);
  }
};
WEFT_TEST_ON(Cars, test::fast_device_names());

TEST_P(Cars, SagAndHeaveAsTheirSpringsSay) {
  for (const CarSize& size : car_sizes) {
    for (const int rate : agent_rates) {
      start(rate);
      BodyDef chassis = size.chassis();
      chassis.position.y += size.sag();
      const VehicleId car = world.add_vehicle(size.on(world.add(chassis)));
      run_for(world, 3);
      expect_figure(at_rate("Sag of the " + size.name, rate), chassis.position.y - place(car).y, size.sag(),
                    0.02 * size.sag());
      EXPECT_TRUE(world.read(car.body).is_asleep);

      start(rate);
      chassis.position.y -= 0.5F * size.sag();
      const VehicleId undamped = world.add_vehicle(size.on(world.add(chassis), 0));
      std::vector<double> crossings;
      f32 highest = 0;
      for (f32 before = 0.5F * size.sag(); crossings.size() < 9 && world.time() < 5;) {
        world.step();
        const f32 now = place(undamped).y - size.height();
        if ((before < 0) != (now < 0))
          crossings.push_back(world.time() - now / (now - before) / static_cast<f32>(rate));
        if (crossings.size() == 8) highest = max(highest, now);
        before = now;
      }
      ASSERT_EQ(crossings.size(), 9U);
      const double right = std::sqrt(4 * size.stiffness / size.mass) / (2 * pi);
      expect_figure(at_rate("Heave of the " + size.name, rate), 4 / (crossings[8] - crossings[0]), right, 0.02 * right);
      EXPECT_NEAR(highest, 0.5F * size.sag(), 0.1F * size.sag());
    }
  }
}

TEST_P(Cars, StopInTheDistanceThatFrictionGives) {
  for (const CarSize& size : car_sizes) {
    for (const int rate : agent_rates) {
      start(rate);
      const VehicleId car = add_car(world, {20, 0, 0}, {}, size);
      world.drive(car, {.brake = 1});
      run_for(world, 1);
      EXPECT_EQ(world.read_wheels(car)[0].spin, 0);
      run_for(world, 3);
      expect_figure(at_rate("Stopping distance of the " + size.name, rate), place(car).x, 25.48, 0.03 * 25.48);
      EXPECT_NEAR(place(car).z, 0, 0.01);
    }
  }
}

TEST_P(Cars, SlideFartherOnIceAndBrakeLessWithHalfThePedal) {
  for (const auto& [friction, brake, deceleration] :
       {std::array{0.1F, 1.0F, 0.1F * g}, {0.6F, 0.5F, 0.6F * g / 1.02F}}) {
    start(60, fixed(Plane(), {}, {.friction = friction}));
    const VehicleId car = add_car(world, {20, 0, 0});
    world.drive(car, {.brake = brake});
    run_for(world, 2);
    EXPECT_NEAR(world.read(car).speed, 20 - 2 * deceleration, 0.04 * deceleration);
  }
}

TEST_P(Cars, DoNotCreepWhenParkedOnASlope) {
  for (const int rate : agent_rates) {
    for (const f32 heading : {0.0F, 1.2F}) {
      start(rate, slope_of(20), /*sleeps=*/false);
      const VehicleId car = add_car(world, {}, {{}, slope_of(20).rotation * rotation_by({0, heading, 0})});
      world.drive(car, {.brake = 1});
      run_for(world, 3);
      const vec3f parked = place(car);
      run_for(world, rate == 60 ? 10 : 3);
      expect_figure(at_rate("Creep on 20 degrees", rate), distance(place(car), parked), 0, rate == 60 ? 1e-3 : 3e-4);
    }
  }
}

TEST_P(Cars, SleepWithALoadAndRollAwayWhenTheBrakeIsLetGo) {
  for (const bool sleeps : {false, true}) {
    start(60, slope_of(20), sleeps);
    const Pose ground{{}, slope_of(20).rotation};
    const VehicleId car = add_car(world, {}, ground);
    world.add(weighing(turned(body(Box{{1, 0.4F, 1}}, ground * vec3f(0, CarSize().height() + 0.4F, 0), {.friction = 2}),
                              ground.rotation),
                       200));
    world.drive(car, {.brake = 1});
    run_for(world, 4);
    const vec3f parked = place(car);
    run_for(world, 3);
    EXPECT_LT(distance(place(car), parked), 3e-4);
    EXPECT_EQ(static_cast<bool>(world.read(car.body).is_asleep), sleeps);
    world.drive(car, {});
    run_for(world, 1);
    EXPECT_NEAR(world.read(car).speed, -g * sin(radians(20.0F)) / 1.017F, 0.05);
  }
}

TEST_P(Cars, CircleAsAckermannSays) {
  for (const int rate : agent_rates) {
    start(rate);
    const VehicleId car = add_car(world, {1, 0, 0});
    world.drive(car, {.steer = radians(20.0F)});
    run_for(world, 2);
    const Body chassis = world.read(car.body);
    const f32 radius = length(chassis.velocity_at(chassis.pose() * vec3f(-1.25F, 0, 0))) / chassis.angular_velocity.y;
    expect_figure(at_rate("Turning radius", rate), radius, 6.869, 0.03 * 6.869);
    EXPECT_GT(world.read(car).speed, 0.9F);
    EXPECT_NEAR(world.read_wheels(car)[0].steer, std::atan(2.5 / (6.8687 - 0.8)), 1e-4);
  }
}

TEST_P(Cars, CornerNoHarderThanTheFrictionCircleAllows) {
  start(60);
  const VehicleId car = add_car(world, {25, 0, 0});
  world.drive(car, {.steer = radians(10.0F)});
  f32 hardest = 0;
  for (int step = 0; step < 120; ++step) {
    world.step();
    vec3f force;
    for (const WheelState& wheel : world.read_wheels(car)) {
      ASSERT_LE(length(vec3f(wheel.force).xz()), 0.8001F * wheel.load);
      force += vec3f(wheel.force);
    }
    hardest = max(hardest, length(force.xz()) / force.y);
  }
  EXPECT_GT(hardest, 0.75F);
}

TEST_P(Cars, AccelerateByTheirTorqueAndShiftUpToTheTopSpeed) {
  for (const int rate : agent_rates) {
    start(rate);
    const VehicleId car = add_rear_driven({.torque = 100, .torque_curve = {1}, .gears = {3, 2}, .final_drive = 3});
    world.drive(car, {.throttle = 1, .gear = 2});
    run_for(world, 2);
    expect_figure(at_rate("Speed after 2 s at 600 N m", rate), world.read(car).speed, 2 * 600 / 0.3 / 1224, 0.03);
  }
  for (const CarSize& size : car_sizes) {
    start(30);
    const VehicleId car = add_car(world, {}, {}, size);
    world.drive(car, {.throttle = 1});
    run_for(world, 30);
    EXPECT_EQ(world.read(car).gear, 5);
    EXPECT_NEAR(world.read(car).speed, 50 * sqrt(min(size.radius / 0.3F, 1.0F)), 0.3) << size.name;
    EXPECT_NEAR(place(car).z, 0, 0.5) << size.name;
  }
}

TEST_P(Cars, ReverseAndStandInNeutral) {
  start(60);
  const VehicleId car = add_car(world);
  world.drive(car, {.throttle = 1, .gear = 0});
  run_for(world, 1);
  EXPECT_NEAR(world.read(car).speed, 0, 1e-4);
  world.drive(car, {.throttle = -0.5F});
  run_for(world, 1);
  EXPECT_EQ(world.read(car).gear, -1);
  EXPECT_LT(world.read(car).speed, -2);
}

TEST_P(Cars, PullAwayWithOneWheelOnIceAsTheirDifferentialLets) {
  std::vector<f32> speeds;
  for (const Differential kind : {Differential::open, Differential::limited_slip, Differential::locked}) {
    start(60, fixed(Box{{100, 1, 10}}, {0, -0.5F, 5}, Material()));
    world.add(fixed(Box{{100, 1, 10}}, {0, -0.5F, -5}, {.friction = 0.02F}));
    const VehicleId car = add_rear_driven({.differential = kind, .has_traction_control = false});
    world.drive(car, {.throttle = 0.3F, .gear = 1});
    run_for(world, 1.5F);
    speeds.push_back(world.read(car).speed);
    const std::vector<WheelState> wheels = world.read_wheels(car);
    if (kind == Differential::open) {
      EXPECT_GT(wheels[2].spin, 10 * wheels[3].spin);
    } else if (kind == Differential::locked) {
      EXPECT_NEAR(wheels[2].spin, wheels[3].spin, 0.02F * wheels[3].spin);
    }
  }
  EXPECT_LT(1.3F * speeds[0], speeds[1]);
  EXPECT_LT(speeds[1], speeds[2]);
}

TEST_P(Cars, AreStableOnVeryStiffSpringsAndLandOnTheirStops) {
  for (const f32 stiffness : {1e7F, 1e10F}) {
    start(30);
    CarSize size;
    VehicleDef def = size.on(world.add(size.chassis({{0, 0.3F, 0}})));
    for (WheelDef& wheel : def.wheels) wheel.stiffness = stiffness;
    const VehicleId car = world.add_vehicle(def);
    run_for(world, 3);
    EXPECT_NEAR(place(car).y, size.height() + size.sag(), 1e-3) << stiffness;
    EXPECT_TRUE(world.read(car.body).is_asleep);
  }
  start(30);
  const VehicleId car = add_car(world, {}, {{0, 10, 0}});
  f32 lowest = 10;
  for (int step = 0; step < 150; ++step) {
    world.step();
    lowest = min(lowest, place(car).y);
  }
  EXPECT_GT(lowest, 0.39F);
  EXPECT_NEAR(place(car).y, CarSize().height(), 2e-3);
}

TEST_P(Cars, PushDynamicGroundBackAndStandOnALightPlank) {
  start(60, fixed(Plane(), {}, {.friction = 0, .friction_rule = Combine::minimum}));
  const BodyId barge = world.add(weighing(body(Box{{30, 0.4F, 5}}, {0, 0.2F, 0}, Material()), 2400));
  const VehicleId car = add_car(world, {}, {{0, 0.4F, 0}});
  world.drive(car, {.throttle = 0.5F});
  run_for(world, 1.5F);
  EXPECT_GT(world.read(car).speed, 2);
  EXPECT_NEAR(world.read(barge).velocity.x, -0.5F * world.read(car.body).velocity.x, 0.01);

  start(60, slope_of(10));
  const Pose ground{{}, slope_of(10).rotation};
  const BodyId plank = world.add(
      weighing(turned(body(Box{{4, 0.1F, 3}}, ground * vec3f(0, 0.05F, 0), Material()), ground.rotation), 10));
  const VehicleId parked = add_car(world, {}, ground * Pose{{0, 0.1F, 0}});
  world.drive(parked, {.brake = 1});
  run_for(world, 4);
  EXPECT_THAT(world.read(plank).position, is_near(ground * vec3f(0, 0.05F, 0), 5e-3F));
  EXPECT_TRUE(world.read(parked.body).is_asleep);
  world.remove(plank);
  const f32 height = place(parked).y;
  run_for(world, 2);
  EXPECT_NEAR(place(parked).y, height - 0.1F, 0.03);
}

TEST_P(Cars, RideAMovingPlatformAndCrossAKerbAndAGap) {
  start(60, kinematic(body(Cylinder{10, 1}, {0, -0.5F, 0}, Material()), {}, {0, 0.3F, 0}));
  const VehicleId rider = add_car(world, {}, {{4, 0, 0}});
  world.drive(rider, {.brake = 1});
  run_for(world, 3);
  const vec3f before = place(rider);
  run_for(world, 3);
  EXPECT_THAT(place(rider), is_near(rotation_by({0, 0.9F, 0}) * before, 0.01F));

  start(60);
  world.add(fixed(Box{{4, 0.24F, 6}}, {6, 0, 0}, Material()));
  world.add(fixed(Box{{20, 0.24F, 6}}, {18.2F, 0, 0}, Material()));
  const VehicleId car = add_car(world, {3, 0, 0});
  run_for(world, 2);
  for (int step = 0; step < 120; ++step) {
    world.step();
    ASSERT_NEAR(place(car).y, CarSize().height() + 0.12F, 0.04) << step;
  }
}

TEST_P(Cars, AWheelThatItsOwnChassisKeepsOffTheGroundIsRefused) {
  // The wheels reach down to 0.645 m below the origin, and 0.905 m to each side.
  const auto add_with = [&](const Collider& belly) {
    BodyDef chassis = CarSize().chassis();
    chassis.colliders.push_back(belly);
    world.add_vehicle(CarSize().on(world.add(chassis)));
  };
  EXPECT_FAILS(add_with({Box{{4, 1.5F, 1.7F}}}), "vehicle 'car'", "wheel 0 can never touch", "0.105 m lower");
  EXPECT_FAILS(add_with({Box{{4, 1.5F, 1.5F}}}), "wheel 0 can never touch");
  EXPECT_FAILS(add_with({Sphere{0.3F}, {{-1.25F, -0.5F, 0.8F}}}), "wheel 3 can never touch");
  add_with({Box{{4, 1.25F, 1.7F}}});
  add_with({.shape = Box{{4, 1.5F, 1.7F}}, .is_sensor = true});
  add_with({.shape = Box{{4, 1.5F, 1.7F}}, .filter = {.mask = 2}});
  // A trolley hangs between its rails, and a gondola below them.
  add_with({Box{{4, 3, 1}}});
  add_with({Box{{4, 1, 3}}, {{0, -2, 0}}});
}

TEST_P(Cars, NeedOnlyThePlacesOfTheirWheels) {
  start(60);
  VehicleDef def{.body = world.add(weighing(body(Box{{1.8F, 0.5F, 4}}, {0, 1, 0}), 900))};
  for (const vec2f corner : {vec2f(1, 1), vec2f(-1, 1), vec2f(1, -1), vec2f(-1, -1)})
    def.wheels.push_back({.position = {0.8F * corner.x, -0.2F, 1.3F * corner.y}});
  const VehicleId car = world.add_vehicle(def);
  world.drive(car, {.throttle = 0.4F, .steer = 0.2F});
  run_for(world, 2);
  EXPECT_GT(place(car).z, 2);
  EXPECT_GT(place(car).x, 0.3F);
  EXPECT_EQ(world.read(car).grounded_wheels, 4U);
  const WheelState wheel = world.read_wheels(car)[0];
  EXPECT_EQ(world.read(wheel.body).position, wheel.pose.position);
  EXPECT_NEAR(wheel.pose.position.y, length(vec2f(1.6F, 2.6F)) / 8, 2e-3);
}

}  // namespace
}  // namespace weft::rigid
