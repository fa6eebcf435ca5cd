#include "coupling_test.hpp"

namespace weft::rigid {
namespace {

class Pulleys : public CouplingTest {
 protected:
  /// Hangs two weights 10 m below their ground anchors.
  JointDef hang(f32 mass_a, f32 mass_b, f32 ratio = 1) {
    a = world.add(part({}, mass_a, 0.004F * mass_a));
    b = world.add(part(x, mass_b, 0.004F * mass_b));
    return pulley_joint(a, b, {0.1F * y, x + 0.1F * y}, {10.1F * y, x + 10.1F * y}, ratio);
  }

  f32 rise(BodyId id) { return world.read(id).velocity.y; }

  BodyId a;
  BodyId b;
};

TEST_P(Pulleys, AtwoodsMachineHasItsAccelerationAndTensionAtAnyStepRate) {
  for (const f32 rate : {60.0F, 20.0F, 500.0F}) {
    with_each_solver({.time_step = 1 / rate}, [&] {
      const JointId rope = world.add(hang(3, 2));
      advance(0.25F);
      advance(0.75F, [&] { EXPECT_NEAR(world.read(rope).force.y, 2.4 * g, 0.1); });
      expect_close("The acceleration of Atwood's machine", rise(b), g / 5);
      EXPECT_NEAR(rise(a), -rise(b), 1e-4);
      const JointState state = world.read(rope);
      expect_close("Its tension", state.force.y, 2.4 * g);
      EXPECT_NEAR(state.position, 20, 1e-4);
      EXPECT_NEAR(state.rate, 0, 1e-4);
    });
  }
}

TEST_P(Pulleys, ATackleLiftsMoreThanItsOwnWeight) {
  with_each_solver({}, [&] {
    const JointId rope = world.add(hang(2, 3, 2));
    advance(1);
    expect_close("The fall of a tackle's free end", rise(a), -2 * g / 11);
    EXPECT_NEAR(rise(b), g / 11, 1e-3);
    EXPECT_NEAR(world.read(rope).force.y, 3 * (g + g / 11), 0.03);
    EXPECT_EQ(world.statistics().direct_islands, world.settings().direct_solver ? 1U : 0U);
  });
}

TEST_P(Pulleys, ASlackRopeNeverPushesAndSnapsTautWithNoBounce) {
  with_each_solver({}, [&] {
    const JointId rope = world.add(hang(3, 2));
    world.set_velocity(a, 5 * y, {});
    advance(0.5F, [&] { EXPECT_EQ(world.read(rope).force, vec3f()); });
    EXPECT_NEAR(rise(a), 5 - 0.5 * g, 1e-3);
    EXPECT_NEAR(rise(b), -0.5 * g, 1e-3);
    f32 longest = 0;
    advance(0.5F, [&] { longest = max(longest, world.read(rope).position); });
    // The rope changes neither 3 v_a − 2 v_b, nor the rate at which gravity does.
    expect_close("The speed after a rope has snapped taut", rise(a), (15 - g) / 5, 5e-3);
    EXPECT_NEAR(rise(b), -rise(a), 1e-3);
    EXPECT_LT(longest, 20.001F);
  });
}

TEST_P(Pulleys, HoldVeryUnequalMasses) {
  for (const f32 light : {1e-3F, 1e4F}) {
    with_each_solver({}, [&] {
      const JointId rope = world.add(hang(10, light));
      advance(1);
      expect_close("A pulley between unequal masses", rise(b), g * (10 - light) / (10 + light));
      EXPECT_NEAR(world.read(rope).force.y / (20 * light * g / (10 + light)), 1, 5e-3);
    });
  }
}

TEST_P(Pulleys, ALightHookCarriesAHeavyLoad) {
  const JointId rope = world.add(hang(100, 0.1F));
  const BodyId load = world.add(moving(part(x - y, 99.9F, 1), 0.3F * x));
  world.add(distance_joint(b, load, x - 0.1F * y, x - y));
  f32 longest = 0;
  advance(0.25F);
  advance(3, [&] {
    longest = max(longest, world.read(rope).position);
    EXPECT_NEAR(world.read(rope).force.y, 100 * g, 10);
  });
  EXPECT_LT(longest, 20.002F);
  EXPECT_LT(length(world.read(load).velocity), 0.35F);
  EXPECT_LT(length(world.read(b).angular_velocity), 1);
}

TEST_P(Pulleys, ASwingingAtwoodsMachineKeepsItsEnergy) {
  a = world.add(part(-5 * y, 3));
  b = world.add(part(3 * x));
  world.add(pulley_joint(a, b, {-5 * y, 3 * x}, {vec3f(), 2 * x}));
  world.set_velocity(b, -4 * y, {});
  advance(4);
  double energy = 0;
  for (const Body& each : {world.read(a), world.read(b)})
    energy += (0.5 * dot(each.velocity, each.velocity) + g * each.position.y) / each.inverse_mass;
  expect_figure("The energy of a swinging Atwood's machine", energy + 15 * g, 8, 0.15);
}

TEST_P(Pulleys, ACraneBearsBothEndsOfItsRope) {
  with_each_solver({}, [&] {
    const BodyId crane = world.add(part(0.5F * x + 10.1F * y, 5, 2));
    const JointId mast = world.add(fixed_joint({}, crane, 0.5F * x + 10.1F * y));
    JointDef def = hang(3, 2);
    def.coupling = {
        .kind = Coupling::Kind::pulley, .carriers = {{crane, crane}}, .ground_anchors = {10 * y, x + 10 * y}};
    world.add(def);
    advance(1);
    expect_close("The load on a crane", world.read(mast).force.y, (5 + 4.8) * g, 5e-3);
  });
}

TEST_P(Pulleys, SleepWhileAWeightRestsAndWakeTogether) {
  with_each_solver({}, [&] {
    world.add(fixed(Plane{}));
    a = world.add(weighing(body(cube(), y), 3));
    b = world.add(weighing(body(cube(), 2 * x + y), 2));
    const JointId rope = world.add(pulley_joint(a, b, {1.5F * y, 2 * x + 1.5F * y}, {5 * y, 2 * x + 5 * y}));
    advance(4);
    EXPECT_TRUE(world.read(b).is_asleep);
    EXPECT_NEAR(world.read(b).position.y, 1.5, 2e-3);
    EXPECT_NEAR(world.read(rope).force.y, 2 * g, 0.05);
    advance(0.5F, [&] { world.apply_force(b, -2 * g * y); });
    EXPECT_NEAR(rise(a), 0.5 * g / 5, 0.02);
    world.remove(a);
    EXPECT_FALSE(world.contains(rope));
  });
}

TEST_P(Pulleys, ANearlyBalancedMachineStaysAwakeAndABalancedOneSleeps) {
  for (const f32 mass : {0.01F, 5000.0F}) {
    for (const f32 ratio : {1.0F, 3.0F}) {
      for (const f32 excess : {1e-4F, 0.0F}) {
        with_each_solver({.time_step = mass < 1 ? 0.01F : 0.05F}, [&] {
          world.add(hang(mass * (1 + excess), ratio * mass, ratio));
          advance(1.5F);
          EXPECT_EQ(world.read(a).is_asleep, excess == 0);
          if (excess > 0) expect_close("A nearly balanced machine", -rise(a), 1.5 * g * excess / (1 + 1 / ratio), 0.06);
        });
      }
    }
  }
}

TEST_P(Pulleys, AHoistLiftsWithASteadyTorque) {
  struct Hoist {
    f32 rate, mass, gearing, tackle;
    f32 height = 0;
    f32 rack = 0.2F;  ///< Away from its pinion's rim, its slider bears a torque, and the machine rings for longer.
  };
  for (const Hoist hoist :
       {Hoist{30, 5000, 20, 2}, {20, 40'000, 100, 4}, {60, 500, 20, 2, 100}, {60, 5000, 5, 1, 0, 1}}) {
    with_each_solver({.time_step = 1 / hoist.rate, .substeps = static_cast<u32>(480 / hoist.rate)}, [&] {
      const vec3f base = hoist.height * y;
      const vec3f at = base + hoist.rack * x;
      const f32 torque = (hoist.mass / hoist.tackle - 10) * g * 0.2F / hoist.gearing;
      const BodyId rotor = wheel(base - x, 0.04F, {}, {.drives = {motor(hoist.gearing, 2 * torque)}});
      const JointId drive = axle;
      const BodyId pinion = wheel(base, 0.5F);
      const BodyId rack = world.add(part(at, 10));
      const BodyId load = world.add(part(base + 2 * x, hoist.mass, hoist.mass));
      world.add(slider_joint({}, rack, at, y));
      world.add(gear_joint(rotor, pinion, z, z, hoist.gearing));
      world.add(rack_joint(pinion, rack, z, y, 5));
      world.add(pulley_joint(rack, load, {at, base + 2 * x}, {at + 10 * y, base + 2 * x + 10 * y}, hoist.tackle));
      advance(1.5F);
      f32 worst = 0;
      advance(2.5F, [&] { worst = max(worst, abs(world.read(drive).drive_force / torque - 1)); });
      expect_figure("The worst error of a hoist's torque", worst, 0, 0.015);
      EXPECT_NEAR(rise(load) * hoist.tackle, 0.2, 2e-3);
    });
  }
}

TEST_P(Pulleys, TheirRopesRunOverTheGroundAnchorsUntilTheyBreak) {
  EXPECT_TRUE(world.rope_spans().empty());
  JointDef def = hang(3, 2);
  def.breaking_force = 100;
  const JointId rope = world.add(def);
  advance(1);
  const std::vector<RopeSpan> spans = world.rope_spans();
  ASSERT_EQ(spans.size(), 3U);
  EXPECT_THAT(vec3f(spans[0].from), is_near(world.read(a).position + 0.1F * y, 1e-5F));
  EXPECT_EQ(vec3f(spans[1].from), 10.1F * y);
  EXPECT_EQ(vec3f(spans[1].to), x + 10.1F * y);
  EXPECT_THAT(vec3f(spans[2].to), is_near(world.read(b).position + 0.1F * y, 1e-5F));
  EXPECT_GT(spans[0].radius, 0);
  advance(0.1F, [&] { world.apply_force(b, -1000 * y); });
  EXPECT_EQ(world.rope_spans().at(0).radius, 0);
  world.remove(rope);
  EXPECT_TRUE(world.rope_spans().empty());
}

TEST_P(Pulleys, BreakAboveTheirTension) {
  for (const f32 strength : {23.0F, 24.0F}) {
    with_each_solver({}, [&] {
      JointDef def = hang(3, 2);
      def.breaking_force = strength;
      const JointId rope = world.add(def);
      advance(1);
      EXPECT_EQ(world.read(rope).is_broken, strength < 2.4F * g);
      EXPECT_NEAR(rise(b), strength < 2.4F * g ? -g : g / 5, 0.05);
    });
  }
}

WEFT_TEST_ON(Pulleys, test::fast_device_names());

/// A motor in a swinging housing lifts a weight through gears, a rack and a pulley.
class CoupledMachine : public CouplingTest {
 protected:
  BodyId build() {
    const BodyId housing = world.add(part(0.1F * x, 20, 5));
    world.add(hinge_joint({}, housing, y, z));
    const BodyId rotor = wheel({}, 0.01F, housing, {.drives = {motor(30)}});
    const BodyId pinion = wheel(0.5F * x, 0.05F, housing);
    const BodyId rack = world.add(part(x));
    const BodyId weight = world.add(part(3 * x));
    world.add(slider_joint(housing, rack, x, y));
    world.add(gear_joint(rotor, pinion, z, z, 2.7F));
    teeth = world.add(rack_joint(pinion, rack, z, y, 10));
    world.add(pulley_joint(rack, weight, {x, 3 * x}, {x + 4 * y, 3 * x + 4 * y}, 2));
    return weight;
  }

  JointId teeth;
};

TEST_P(CoupledMachine, GoesOnFromASnapshotWithTheSameBits) {
  with_each_solver({}, [&] {
    const BodyId weight = build();
    advance(8 * dt);
    EXPECT_NEAR(world.read(teeth).rate, -30 / 27.0, 0.01);
    const Snapshot saved = world.snapshot();
    advance(3 * dt);
    EXPECT_GT(world.read(weight).velocity.y, 0.5);
    World other(device);
    other.restore(saved);
    run(other, 3 * dt);
    EXPECT_TRUE(other.snapshot().bytes() == world.snapshot().bytes());
  });
}

WEFT_TEST_ON(CoupledMachine, test::device_names());

}  // namespace
}  // namespace weft::rigid
