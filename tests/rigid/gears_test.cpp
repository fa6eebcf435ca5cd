#include "coupling_test.hpp"

namespace weft::rigid {
namespace {

class Gears : public CouplingTest {
 protected:
  /// Returns the angular momentum about z of bodies that `part` has made.
  double momentum_of(std::initializer_list<BodyId> ids) {
    double sum = 0;
    for (const BodyId id : ids) {
      const Body each = world.read(id);
      sum +=
          each.angular_velocity.z / each.inverse_inertia.z + cross(each.position, each.velocity).z / each.inverse_mass;
    }
    return sum;
  }
};

TEST_P(Gears, ShareATorqueByTheirRatioAtAnyStepRate) {
  for (const f32 rate : {60.0F, 20.0F, 500.0F}) {
    with_each_solver({.time_step = 1 / rate}, [&] {
      const BodyId small = wheel({}, 0.1F);
      const BodyId large = wheel(x, 0.9F);
      const JointId mesh = world.add(gear_joint(small, large, z, z, 3));
      turn(small, z, 1);
      expect_close("The first gear's acceleration", spin(small), 5);
      expect_close("The second gear's acceleration", spin(large), -5.0 / 3);
      const JointState state = world.read(mesh);
      EXPECT_THAT(state.torque, is_near(-1.5F * z, 5e-3F));
      EXPECT_EQ(state.force, vec3f());
      EXPECT_NEAR(state.position, angle(large), 1e-5);
      EXPECT_NEAR(state.rate, spin(large), 1e-5);
      EXPECT_EQ(world.statistics().direct_islands, world.settings().direct_solver ? 1U : 0U);
    });
  }
}

TEST_P(Gears, KeepTheirPhaseForAThousandTurns) {
  for (const f32 ratio : {3.0F, 37.0F / 13, -100.0F}) {
    with_each_solver({}, [&] {
      // That is more than a turn in a step.
      const BodyId fast = wheel({}, 0.1F, {}, {.drives = {motor(400, 500)}});
      const BodyId slow = wheel(x, 0.9F);
      const JointId mesh = world.add(gear_joint(fast, slow, z, z, ratio));
      advance(16);
      const double turns = std::round((world.read(mesh).position - angle(slow)) / (2 * std::numbers::pi));
      const double slow_angle = angle(slow) + 2 * std::numbers::pi * turns;
      EXPECT_GT(std::abs(ratio * slow_angle), 2000 * pi);
      EXPECT_NEAR(world.read(axle).position, slow_angle, 1e-3);
      const double error = std::remainder(angle(fast) + ratio * slow_angle, 2 * std::numbers::pi);
      expect_figure("The phase error in degrees", error * 180 / pi, 0, 0.02);
      EXPECT_NEAR(spin(slow) * ratio, -400, 0.1);
    });
  }
}

TEST_P(Gears, CoastWithNoLossFarBeyondATurnInAStep) {
  with_each_solver({}, [&] {
    const BodyId fast = wheel({}, 0.1F);
    const JointId fast_axle = axle;
    const BodyId slow = wheel(x, 0.9F);
    world.add(gear_joint(fast, slow, z, z, 2.5F));
    world.set_velocity(fast, {}, 5000 * z);
    world.set_velocity(slow, {}, -2000 * z);
    advance(1);
    expect_close("The spin of a gear after 800 turns", spin(fast), 5000, 1e-4);
    EXPECT_NEAR(world.read(fast_axle).position + 2.5F * world.read(axle).position, 0, 0.01);
  });
}

TEST_P(Gears, ATrainMultipliesItsRatios) {
  with_each_solver({}, [&] {
    const BodyId first = wheel({}, 0.1F);
    BodyId last = first;
    double inertia = 0.1;
    double rate = 1;
    for (u32 i = 1; i < 20; ++i) {
      const f32 ratio = i % 2 == 1 ? 1.7F : 0.8F;
      const BodyId next = wheel(static_cast<f32>(i) * x, 0.1F);
      world.add(gear_joint(std::exchange(last, next), next, z, z, ratio));
      rate /= -ratio;
      inertia += 0.1 * rate * rate;
    }
    turn(first, z, 2);
    expect_close("The last of 20 gears", spin(last), 2 / inertia * rate, 5e-3);
  });
}

TEST_P(Gears, ASmallMotorLiftsAHeavyArmThroughAReducer) {
  // The arm's weight needs 490 N m, or 0.49 N m at the rotor.
  for (const f32 torque : {0.55F, 0.45F}) {
    world = World(device);
    const BodyId rotor = wheel({}, 1e-5F, {}, {.drives = {motor(100, torque)}});
    const BodyId middle = wheel({}, 1e-3F);
    const BodyId arm = world.add(part(x, 50, 1));
    world.add(hinge_joint({}, arm, {}, z));
    world.add(gear_joint(rotor, middle, z, z, 10));
    world.add(gear_joint(middle, arm, z, z, 100));
    advance(0.1F);
    const double inertia = 51 + 1e-3 * 1e4 + 1e-5 * 1e6;
    expect_close("The spin of an arm behind 1000:1", spin(arm), 0.1 * (1000 * torque - 50 * g) / inertia, 5e-3);
  }
}

TEST_P(Gears, ALightRotorHoldsItsSpeedUnderAHeavyArm) {
  with_each_solver({}, [&] {
    const BodyId rotor = wheel({}, 1e-4F, {}, {.drives = {motor(10, 15)}});
    const BodyId arm = world.add(part(x, 10, 1));
    world.add(hinge_joint({}, arm, {}, z));
    world.add(gear_joint(rotor, arm, z, z, -10));
    advance(1);
    expect_close("The spin of an arm behind a light rotor", spin(arm), 1, 0.01);
  });
}

TEST_P(Gears, AServoPlacesALoadThroughThem) {
  with_each_solver({}, [&] {
    const BodyId rotor = wheel({}, 1e-3F, {}, {.drives = {servo(-50, 100, 2)}});
    const BodyId arm = world.add(part(0.5F * x, 2, 0.1F));
    world.add(hinge_joint({}, arm, {}, z));
    world.add(gear_joint(rotor, arm, z, z, 50));
    double greatest = 0;
    advance(2, [&] { greatest = std::max(greatest, angle(arm)); });
    expect_close("The angle of an arm behind a servo", angle(arm), 1);
    EXPECT_LT(greatest, 1.005);
  });
}

TEST_P(Gears, MoveAMillionTimesTheirOwnInertia) {
  const BodyId pinion = wheel({}, 1e-4F);
  const BodyId flywheel = wheel(x, 100);
  world.add(gear_joint(pinion, flywheel, z, z, 4));
  turn(pinion, 10 * z, 1);
  expect_close("A flywheel behind a pinion", spin(flywheel), -40 / (100 + 16e-4));
}

TEST_P(Gears, BevelGearsTurnACorner) {
  with_each_solver({}, [&] {
    const vec3f slanted = normalize(vec3f(1, 2, 0));
    const BodyId first = wheel(z, 0.1F);
    const BodyId second = wheel(slanted, 0.4F, {}, {}, slanted);
    world.add(gear_joint(first, second, z, 3 * slanted, 2));
    turn(first, z, 1);
    EXPECT_THAT(world.read(second).angular_velocity, is_near(-2.5F * slanted, 2e-3F));
  });
}

TEST_P(Gears, AFloatingGearboxKeepsItsAngularMomentum) {
  for (const vec3f offset : {vec3f(), 0.4F * x}) {
    with_each_solver({.gravity = {}}, [&] {
      const BodyId housing = world.add(part({}, 2, 0.5F));
      const BodyId rotor = wheel({}, 0.1F, housing, {.drives = {motor(12, 3)}});
      const BodyId output = wheel(offset, 0.9F, housing);
      world.add(gear_joint(rotor, output, z, z, 4));
      advance(1.5F);
      EXPECT_NEAR(spin(rotor) - spin(housing), 12, 0.01);
      EXPECT_NEAR(spin(output) - spin(housing), -3, 0.003);
      EXPECT_GT(spin(housing), 0.5);
      EXPECT_NEAR(momentum_of({housing, rotor, output}), 0, 0.002);
    });
  }
}

TEST_P(Gears, RideOnAKinematicBodyThatTumbles) {
  with_each_solver({}, [&] {
    const BodyId base = world.add(BodyDef{.motion = Motion::kinematic, .velocity = x, .angular_velocity = {1, 2, 3}});
    const BodyId first = wheel(0.3F * z, 0.1F, base, {.drives = {motor(20)}});
    const JointId first_axle = axle;
    const BodyId second = wheel(0.3F * x, 0.2F, base, {}, x);
    world.add(gear_joint(first, second, z, x, 2));
    advance(2);
    EXPECT_NEAR(world.read(axle).rate, -10, 0.02);
    EXPECT_NEAR(world.read(first_axle).position + 2 * world.read(axle).position, 0, 2e-3);
  });
}

TEST_P(Gears, PlanetsFollowWillissEquation) {
  // The sun has 20 teeth, each planet 10, and the ring 40. So the arm turns at a third of the sun's rate.
  for (const bool has_gears_first : {false, true}) {
    with_each_solver({}, [&] {
      const BodyId ring = world.add(fixed(Sphere{0.1F}, 5 * z));
      const BodyId sun = world.add(part({}));
      const BodyId arm = world.add(part({}, 1, 0.2F));
      std::vector<JointDef> joints{hinge_joint({}, sun, {}, z), hinge_joint({}, arm, {}, z)};
      BodyId planet;
      for (const f32 place : {0.0F, 2 * pi / 3, 4 * pi / 3}) {
        const vec3f center = 0.3F * vec3f(std::cos(place), std::sin(place), 0);
        planet = world.add(part(center, 1, 0.01F));
        joints.push_back(hinge_joint(arm, planet, center, z));
        joints.push_back(gear_joint(sun, planet, z, z, 0.5F));
        joints.push_back(gear_joint(planet, ring, z, z, -4));
      }
      if (has_gears_first) std::ranges::reverse(joints);
      for (const JointDef& joint : joints) {
        world.add(joint);
        world.read(sun);
      }
      turn(sun, z, 2);
      const double inertia = 0.1 + (0.2 + 3 * 0.09) / 9 + 3 * 0.01;
      expect_close("The sun of planetary gears", spin(sun), 2 / inertia, 2e-3);
      expect_close("Their arm", spin(arm) / spin(sun), 1.0 / 3);
      EXPECT_NEAR(spin(planet) / spin(sun), -1, 1e-3);
    });
  }
}

TEST_P(Gears, ADifferentialSharesItsTorque) {
  with_each_solver({.gravity = {}}, [&] {
    const BodyId cage = wheel({}, 0.1F);
    const BodyId left = wheel(-z, 0.2F);
    const BodyId right = wheel(z, 0.6F);
    const BodyId spider = world.add(part({}, 1, 0.001F));
    world.add(hinge_joint(cage, spider, {}, x));
    world.add(gear_joint(left, spider, z, x, 0.5F));
    world.add(gear_joint(right, spider, -z, x, 0.5F));
    turn(cage, z, 1);
    expect_close("The cage of a differential", spin(cage), 0.5 * (spin(left) + spin(right)));
    // The spider's own spin is twice the wheels' lead, so it adds 0.002 to the inertia between them.
    expect_close("Its wheels", spin(left) / spin(right), 0.602 / 0.202, 5e-3);
  });
}

TEST_P(Gears, FindTheBearingOfTheShaftThatTheyAreFixedTo) {
  world = World(device, {.gravity = {}});
  const BodyId housing = world.add(part({}, 2, 0.5F));
  const BodyId shaft = wheel({}, 0.1F, housing, {.drives = {motor(6)}});
  const BodyId pinion = world.add(part(z));
  world.add(fixed_joint(shaft, pinion, z));
  const BodyId crank = wheel(x, 0.3F, housing);
  const JointId crank_axle = axle;
  wheel(1.2F * x, 0.1F, crank);
  world.add(gear_joint(pinion, crank, z, z, 2));
  advance(1);
  EXPECT_NEAR(world.read(crank_axle).rate, -3, 1e-3);
}

TEST_P(Gears, TieAnElbowToItsShoulder) {
  for (const bool names_carriers : {false, true}) {
    with_each_solver({}, [&] {
      const BodyId upper = world.add(part(0.5F * x));
      const BodyId lower = world.add(part(1.5F * x));
      const JointId shoulder = world.add(hinge_joint({}, upper, {}, z));
      const JointId elbow = world.add(hinge_joint(upper, lower, x, z));
      JointDef belt = gear_joint(upper, lower, z, z, -2);
      if (names_carriers) belt.coupling = Coupling{.ratio = -2, .carriers = {{OptionalBody(), OptionalBody()}}};
      world.add(belt);
      advance(0.5F);
      EXPECT_LT(world.read(shoulder).position, -0.5F);
      EXPECT_NEAR(world.read(shoulder).position, 2 * (names_carriers ? angle(lower) : world.read(elbow).position),
                  2e-3);
    });
  }
}

TEST_P(Gears, OneWheelDrivesMoreThanItHasColoursFor) {
  with_each_solver({}, [&] {
    const BodyId hub = wheel({}, 1);
    BodyId last;
    for (u32 i = 1; i <= 24; ++i) {
      last = wheel(static_cast<f32>(i) * x, 0.01F);
      world.add(gear_joint(hub, last, z, z, 0.5F));
    }
    turn(hub, z, 1);
    expect_close("One of 24 pinions", spin(last), -2 / (1 + 24 * 0.04));
  });
}

TEST_P(Gears, DriveACartOverTheGround) {
  with_each_solver({}, [&] {
    world.add(fixed(Plane{}));
    const BodyId cart = world.add(weighing(body(Box{{2, 0.1F, 0.5F}}, 0.25F * y), 10));
    const BodyId rotor = wheel(0.25F * y, 0.002F, cart, {.drives = {motor(40, 2)}});
    for (u32 i = 0; i < 4; ++i) {
      const vec3f center(i % 2 == 0 ? 0.8F : -0.8F, 0.25F, i < 2 ? 0.5F : -0.5F);
      const BodyId tyre = world.add(body(Sphere{0.25F}, center));
      world.add(hinge_joint(cart, tyre, center, z));
      world.add(gear_joint(rotor, tyre, z, z, 5));
    }
    advance(0.5F);
    expect_close("A geared cart's acceleration", 2 * world.read(cart).velocity.x, 40 / (15 + 1.6 + 0.8), 0.01);
    advance(1);
    expect_close("Its speed", world.read(cart).velocity.x, 2, 2e-3);
  });
}

TEST_P(Gears, ARackAndItsPinionShareALoad) {
  for (const f32 radius : {0.2F, -0.01F}) {
    with_each_solver({}, [&] {
      // Its origin is off its axis, and its centre of mass is not.
      BodyDef def = part(0.3F * x, 1, 2 * radius * radius);
      def.center_of_mass = -0.3F * x;
      const BodyId pinion = world.add(def);
      world.add(hinge_joint({}, pinion, {}, z));
      const BodyId rack = world.add(part(radius * x, 3));
      world.add(slider_joint({}, rack, radius * x, y));
      const JointId teeth = world.add(rack_joint(pinion, rack, z, y, 1 / radius));
      advance(1);
      expect_close("A rack's acceleration", world.read(rack).velocity.y, -0.6 * g);
      EXPECT_NEAR(spin(pinion) * radius, -0.6 * g, 5e-3);
      const JointState state = world.read(teeth);
      EXPECT_THAT(state.force, is_near(1.2F * g * y, 0.06F));
      EXPECT_NEAR(state.position, world.read(rack).position.y, 1e-4);
      EXPECT_NEAR(state.rate, -0.6 * g, 5e-3);
    });
  }
}

TEST_P(Gears, APinionWithACrankClimbsAFixedRack) {
  with_each_solver({}, [&] {
    const BodyId rack = world.add(fixed(Sphere{0.1F}, 5 * z));
    const BodyId cabin = world.add(part({}, 20));
    world.add(slider_joint({}, cabin, {}, y));
    const BodyId pinion = world.add(part(0.2F * x));
    world.add(hinge_joint(cabin, pinion, {}, z, {.drives = {motor(-4, 100)}}));
    world.add(rack_joint(pinion, rack, z, y, 10));
    advance(1);
    expect_close("A cabin on a rack", world.read(cabin).velocity.y, 0.4, 5e-3);
  });
}

TEST_P(Gears, ALeadScrewHoldsATonne) {
  const BodyId screw = wheel({}, 1e-4F, {}, {.drives = {motor(20 * pi, 20)}}, y);
  const JointId drive = axle;
  const BodyId nut = world.add(part({}, 1000, 100));
  world.add(slider_joint({}, nut, {}, y));
  world.add(rack_joint(screw, nut, y, y, 2 * pi / 0.004F));
  advance(2);
  expect_close("The rise of a nut", world.read(nut).position.y, 0.08, 5e-3);
  expect_close("The torque of its screw", world.read(drive).drive_force, 1000 * g * 0.004 / (2 * pi), 5e-3);
  EXPECT_FALSE(world.statistics().worst_joint);
}

TEST_P(Gears, ABallBouncesOffAGearedRackAsOffTheirWholeMass) {
  world = World(device, {.gravity = {}});
  const Material bouncy{.friction = 0, .restitution = 1};
  const BodyId rack = world.add(body(cube(0.5F), {}, bouncy));
  world.add(slider_joint({}, rack, {}, x));
  world.add(rack_joint(wheel(y, 0.02F), rack, z, x, 10));
  const BodyId ball = world.add(moving(body(Sphere{0.1F}, -x, bouncy), 4 * x));
  advance(0.5F);
  EXPECT_NEAR(world.read(ball).velocity.x, -2, 0.01);
  EXPECT_NEAR(world.read(rack).velocity.x, 2, 0.01);
}

TEST_P(Gears, BreakAboveTheirTorque) {
  for (const f32 strength : {1.45F, 1.55F}) {
    with_each_solver({}, [&] {
      const BodyId small = wheel({}, 0.1F);
      JointDef def = gear_joint(small, wheel(x, 0.9F), z, z, 3);
      def.breaking_torque = strength;
      const JointId mesh = world.add(def);
      turn(small, z, 1);
      EXPECT_EQ(world.read(mesh).is_broken, strength < 1.5F);
      EXPECT_EQ(world.take_events().size(), strength < 1.5F ? 1U : 0U);
      EXPECT_NEAR(spin(small), strength < 1.5F ? 10 : 5, 0.05);
    });
  }
}

TEST_P(Gears, SleepAndWakeTogether) {
  with_each_solver({}, [&] {
    const BodyId driver = world.add(BodyDef{.motion = Motion::kinematic});
    const BodyId first = wheel(x, 0.1F);
    const BodyId second = wheel(2 * x, 0.1F);
    world.add(gear_joint(driver, first, z, z, 2));
    world.add(gear_joint(first, second, z, z, 2));
    advance(1);
    EXPECT_TRUE(world.read(second).is_asleep);
    world.set_velocity(driver, {}, 4 * z);
    advance(1);
    EXPECT_NEAR(spin(second), 1, 1e-3);
    EXPECT_NEAR(angle(second), 1, 1e-3);
  });
}

TEST_P(Gears, ThatCannotTurnAreReported) {
  const BodyId driver = world.add(BodyDef{.motion = Motion::kinematic, .angular_velocity = 4 * z});
  const BodyId stuck = world.add(BodyDef{.position = x, .mass = 1, .inertia = vec3f(infinity), .gravity_scale = 0});
  const JointId mesh = world.add(gear_joint(driver, stuck, z, z, 1));
  advance(0.25F);
  const Overload overload = world.statistics().worst_joint.value_or(Overload());
  EXPECT_EQ(overload.joint, mesh);
  EXPECT_NEAR(overload.angle, 1, 0.01);
}

TEST_P(Gears, GoWithTheirBodiesOrTheirCarrier) {
  const BodyId housing = world.add(part({}));
  const BodyId first = wheel({}, 0.1F, housing);
  const BodyId second = wheel(x, 0.1F, housing);
  const BodyId third = wheel(2 * x, 0.1F, housing);
  const JointId near = world.add(gear_joint(first, second, z, z, 2));
  const JointId far = world.add(gear_joint(second, third, z, z, 2));
  world.step();
  world.remove(third);
  EXPECT_FALSE(world.contains(far));
  EXPECT_TRUE(world.contains(near));
  world.step();
  world.remove(housing);
  EXPECT_FALSE(world.contains(near));
  world.step();
  EXPECT_EQ(world.statistics().joints, 0U);
}

TEST_P(Gears, BadOnesAreRefusedByName) {
  const BodyId a = wheel({}, 0.1F);
  const BodyId b = wheel(x, 0.1F);
  const auto add = [&](
                       JointDef def, const std::function<void(JointDef&)>& change = [](JointDef&) {}) {
    def.name = "mesh";
    change(def);
    world.add(def);
  };
  const JointDef good = gear_joint(a, b, z, z, 2);
  EXPECT_FAILS(add(gear_joint(a, b, z, z, 0)), "the joint 'mesh': the size of its ratio is 0");
  EXPECT_FAILS(add(gear_joint(a, b, z, z, std::nanf(""))), "must be a finite number");
  EXPECT_FAILS(add(rack_joint(a, b, z, {}, 1)), "its second anchor or axis");
  EXPECT_FAILS(add(gear_joint(a, a, z, z, 1)), "two different bodies");
  EXPECT_FAILS(add(pulley_joint(a, b, {vec3f(), x}, {y, y}, -1)), "its ratio is -1");
  EXPECT_FAILS(add(pulley_joint(a, b, {y, y}, {y, y})), "its rope has no length");
  EXPECT_FAILS(add(good, [](JointDef& def) { def.a.reset(); }), "needs two bodies");
  EXPECT_FAILS(add(good, [](JointDef& def) { def.friction_torque = 1; }), "no limits, drives or friction");
  EXPECT_FAILS(add(good, [&](JointDef& def) { def.coupling = {.carriers = {{a, a}}}; }), "its own carrier");
  EXPECT_FAILS(add(good, [&](JointDef& def) { def.coupling = {.carriers = {{BodyId{7, 9}, a}}}; }), "carrier");
  EXPECT_EQ(world.statistics().joints, 2U);
}

WEFT_TEST_ON(Gears, test::fast_device_names());

}  // namespace
}  // namespace weft::rigid
