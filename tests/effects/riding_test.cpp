// Instances on bodies, and particles that have a radius or a mass.
#include "effects_test.hpp"

namespace weft::effects {
namespace {

using rigid::body;
using rigid::cube;
using rigid::fixed;
using rigid::moving;

class Riding : public WithSystem {
 protected:
  Riding() { system = System(world); }

  static rigid::BodyDef kinematic(rigid::BodyDef def) {
    def.motion = rigid::Motion::kinematic;
    return def;
  }

  rigid::World world{device, {.gravity = {}}};
};
using Striking = Riding;
WEFT_TEST_ON(Riding, test::device_names());
WEFT_TEST_ON(Striking, test::fast_device_names());

TEST_P(Riding, ParticlesThatInheritTheVelocityStayAtTheBody) {
  const rigid::BodyId car = world.add(moving(body(cube(), {5, 0, 0}), {30, 0, 0}));
  const InstanceId id = play({.name = "a", .spawn = {Rate{300}}, .init = {{t::velocity, t::emitter.velocity}}},
                             {.pose = {{0, 1, 0}}, .body = car});
  system.burst(id, 2);
  run(6);
  const vec3f exhaust = world.read(car).position + vec3f(0, 1, 0);
  ASSERT_EQ(alive("a"), 32);
  for (const Particle& each : system.read("a")) ASSERT_THAT(each.position, is_near(exhaust, 1e-4F));
  EXPECT_THAT(system.pose(id).position, is_near(exhaust, 1e-6F));

  system.detach(id);
  run(1);
  EXPECT_THAT(system.read("a").back().position, is_near(exhaust, 1e-4F));
}

TEST_P(Riding, AFastWheelThrowsFromItsRimAlongTheTangent) {
  const rigid::BodyId wheel = world.add(kinematic(moving(body(rigid::Sphere{0.3F}, {}), {}, {0, 0, 250})));
  const Attribute<vec3f> thrown("thrown");
  play({.name = "a", .spawn = {OverDistance{10}}}, {.pose = {{0.3F, 0, 0}}, .body = wheel});
  play({.name = "b", .spawn = {Rate{600}}, .init = {{thrown, t::emitter.velocity}}},
       {.pose = {{0.3F, 0, 0}}, .body = wheel});
  run(4);
  EXPECT_NEAR(alive("a"), 10 * 0.3 * 250 * 4 / 60, 1);
  for (const Particle& each : system.read("a")) ASSERT_NEAR(length(each.position), 0.3, 1e-5);
  for (const vec3f velocity : values("b", thrown)) ASSERT_THAT(velocity, is_near(vec3f(0, 75, 0), 0.01F));
}

TEST_P(Riding, ALocalEffectIsDrawnOnItsBodyAndStaysWhereThatWasRemoved) {
  const rigid::BodyId car = world.add(moving(body(cube(), {}), {0, 0, 60}));
  const InstanceId id = play(
      {.name = "a", .space = Space::local, .spawn = {Rate{60}}, .init = {{t::position, {1, 0, 0}}, {t::lifetime, 0.1}}},
      {.scale = 2});
  system.attach(id, car);
  run(3);
  const Buffer<Sprite> sprites(device, 1);
  system.write_sprites(commands, "a", sprites);
  commands.submit();
  EXPECT_THAT(sprites.read()[0].position, is_near(vec3f(2, 0, 3), 1e-5F));
  EXPECT_EQ(sprites.read()[0].size, vec2f(0.2F));

  world.remove(car);
  world.add(body(cube(), {9, 9, 9}));
  run(1);
  EXPECT_EQ(system.statistics("a").spawned, 3);
  EXPECT_THAT(system.read("a")[0].position, is_near(vec3f(2, 0, 3), 1e-5F));
  run(6);
  EXPECT_TRUE(system.is_finished(id));
  EXPECT_FAILS(system.attach(id, car), "stale");
  system = System(device);
  EXPECT_FAILS(play({.name = "a"}, {.body = car}), "no world");
}

TEST_P(Riding, AScaleEnlargesTheBirthsAndKeepsWhatIsInherited) {
  const rigid::BodyId car = world.add(moving(body(cube(), {}), {6, 0, 0}));
  play({.name = "a",
        .spawn = {Burst{.count = 1, .pose = {{0, 1, 0}}}},
        .init = {{t::position, {0, 0, 1}}, {t::velocity, t::emitter.velocity + vec3f(0, 2, 0)}}},
       {.scale = 3, .body = car});
  run(1);
  EXPECT_THAT(system.read("a")[0].position, is_near(vec3f(0.1F, 3.1F, 3), 1e-5F));
}

TEST_P(Striking, ASphereRestsAtItsRadiusOnEveryShape) {
  const std::vector<rigid::Shape> shapes{cube(2), rigid::Cylinder{1, 2}, rigid::flat_field(7, 4),
                                         rigid::Hull{{{-2, 1, -2}, {2, 1, -2}, {0, 1, 3}, {0, -1, 0}}}, rigid::Plane{}};
  for (size_t i = 0; i < shapes.size(); ++i) {
    const rigid::BodyId floor = world.add(fixed(shapes[i], {0, i == 2 || i == 4 ? 1 : 0, 0}));
    play({.name = "a",
          .spawn = {Burst{100}},
          .init = {{t::position, {t::uniform(-0.5, 0.5), 2, t::uniform(-0.5, 0.5)}},
                   {t::velocity, {0.1, t::uniform(-100, 0), 0}},
                   {t::size, "exp(uniform(-7, -1))"}},
          .update = {gravity, CollideWithBodies{.bounce = 0, .friction = 0, .radius = t::size}}});
    run(40);
    const std::vector<f32> radii = values("a", t::size);
    for (size_t k = 0; const Particle& each : system.read("a")) {
      ASSERT_NEAR(each.position.y, 1 + radii[k++], 1e-4) << i;
      ASSERT_THAT(each.velocity, is_near(vec3f(0.1F, 0, 0), 0.02F)) << i;
    }
    system.remove("a");
    world.remove(floor);
  }
}

TEST_P(Striking, ASphereClipsAnEdgeThatItsCentreWouldMiss) {
  world.add(fixed(cube(2)));
  const Effect mark{.name = "mark", .spawn = {OnCollision{}}, .init = {{t::position, "contact.position"}}};
  play({.name = "a",
        .spawn = {Burst{1}},
        .init = {{t::position, {-3, 1 + 0.5 * std::sqrt(0.5), 0}}, {t::velocity, {200, 0, 0}}},
        .update = {CollideWithBodies{.bounce = 1, .friction = 0, .radius = 0.5}},
        .children = {mark}});
  run(1);
  EXPECT_THAT(system.read("a")[0].velocity, is_near(vec3f(0, 200, 0), 0.1F));
  EXPECT_THAT(system.read("mark").at(0).position, is_near(vec3f(-1, 1, 0), 1e-3F));
}

TEST_P(Striking, AnImpactKeepsTheMomentumAtAnyRatioOfMasses) {
  for (const auto& [count, mass] : {std::pair{1U, 0.01F}, {1U, 1.0F}, {1U, 500.0F}, {3000U, 0.01F}}) {
    const rigid::BodyId block = world.add(body(cube(), {}));
    play({.name = "a",
          .spawn = {Burst{count}},
          .init = {{t::position, {-0.55, 0, 0}}, {t::velocity, {6, 0, 0}}},
          .update = {CollideWithBodies{.bounce = 0.5, .friction = 0, .mass = mass}}});
    run(1);
    const f32 total = static_cast<f32>(count) * mass;
    EXPECT_NEAR(world.read(block).velocity.x, 9 * total / (total + 1), 1e-3) << total;
    EXPECT_NEAR(system.read("a").back().velocity.x, 6 - 9 / (total + 1), 1e-3) << total;
    system.remove("a");
    world.remove(block);
  }
}

TEST_P(Striking, SeveralEffectsAddNoEnergy) {
  const rigid::BodyId block = world.add(rigid::weighing(body(cube(), {}), 0.01F));
  for (const std::string name : {"a", "b", "c", "d"}) {
    play({.name = name,
          .spawn = {Burst{1}},
          .init = {{t::position, {-0.55, 0, 0}}, {t::velocity, {5, 0, 0}}},
          .update = {CollideWithBodies{.bounce = 0, .friction = 0, .mass = 1}}});
  }
  run(10);
  EXPECT_NEAR(world.read(block).velocity.x, 5, 0.02);
}

/// A ball of that mass for each place, which falls from just above a plate that is 2 cm thick.
Effect balls_on_plate(u32 count, f32 mass, const Expr<vec3f>& position) {
  return {.name = "a",
          .spawn = {Burst{count}},
          .init = {{t::position, position}},
          .update = {gravity, CollideWithBodies{.bounce = 0.3, .friction = 0.5, .radius = 0.01, .mass = mass}}};
}

TEST_P(Striking, AHeavyLoadRestsOnALightBody) {
  for (const auto& [count, mass] : {std::pair{1U, 1.0F}, {400U, 0.05F}, {1U, 0.01F}}) {
    rigid::World earth(device);
    system = System(earth);
    earth.add(fixed(rigid::Box{{4, 1, 4}}, {0, -0.5F, 0}));
    const rigid::BodyId plate = earth.add(rigid::weighing(body(rigid::Box{{1, 0.02F, 1}}, {0, 0.01F, 0}), 0.01F));
    play(balls_on_plate(count, mass, "[uniform(-0.3, 0.3), 0.3, uniform(-0.3, 0.3)]"));
    run(120);
    EXPECT_LT(length(earth.read(plate).velocity), 0.01) << count << " of " << mass;
    EXPECT_THAT(earth.read(plate).position, is_near(vec3f(0, 0.01F, 0), 0.01F));
    for (const Particle& ball : system.read("a")) {
      ASSERT_LT(length(ball.velocity), 0.02) << count << " of " << mass;
      ASSERT_NEAR(ball.position.y, 0.03, 0.005);
    }
  }
}

TEST_P(Striking, ALoadOnASpringHasItsWeightAndItsInertia) {
  rigid::World earth(device, {.sleep = false});
  system = System(earth);
  rigid::BodyDef def = rigid::weighing(body(rigid::Box{{1, 0.02F, 1}}, {}), 0.02F);
  def.gravity_scale = 0;
  const rigid::BodyId plate = earth.add(def);
  add_force_field(earth, {.force = "-20 * position"});
  play(balls_on_plate(1, 0.98F, {0, 0.0201, 0}));
  run(20);
  const rigid::Snapshot snapshot = earth.snapshot();
  run(22);
  // That is half of the period 2π √(m / k), and the load has sunk by twice its weight over the stiffness.
  const vec3f lowest = earth.read(plate).position;
  EXPECT_NEAR(lowest.y, -2 * 0.98 * 9.81 / 20, 0.04);
  EXPECT_NEAR(system.read("a").at(0).velocity.y, 0, 0.2);
  earth.restore(snapshot);
  run(22);
  EXPECT_EQ(earth.read(plate).position, lowest);
}

TEST_P(Riding, VelocitiesIncludeTheBodysTurning) {
  const rigid::BodyId wheel = world.add(kinematic(moving(body(rigid::Sphere{0.3F}, {}), {0, 0, 2}, {0, 0, 10})));
  const Attribute<vec3f> thrown("thrown");
  play({.name = "a",
        .space = Space::local,
        .spawn = {Burst{.count = 1, .pose = {{1, 0, 0}}}},
        .init = {{thrown, t::emitter.velocity}}},
       {.body = wheel});
  run(2);
  EXPECT_THAT(values("a", thrown).at(0), is_near(vec3f(0, 10, 2), 1e-3F));
  const Particle rider = system.read("a").at(0);
  EXPECT_THAT(rider.velocity, is_near(world.read(wheel).velocity_at(rider.position), 1e-4F));
}

TEST_P(Striking, AHitOffCentreWakesAndTurnsABody) {
  const rigid::BodyId block = world.add(body(cube(), {}));
  world.sleep(block);
  play({.name = "a",
        .spawn = {Burst{1}},
        .init = {{t::position, {-0.55, 0.25, 0}}, {t::velocity, {6, 0, 0}}},
        .update = {CollideWithBodies{.kills = true, .mass = 0.1}}});
  run(2);
  const f32 impulse = 0.6F / (1 + 0.1F * (1 + 6 * 0.25F * 0.25F));
  EXPECT_NEAR(world.read(block).position.x, impulse / 60, 1e-5);
  EXPECT_NEAR(world.read(block).angular_velocity.z, -6 * 0.25F * impulse, 1e-3);
}

TEST_P(Striking, LocalParticlesMeetBodiesInTheWorldAndPlanesInTheirFrame) {
  world.add(fixed(rigid::Box{{1, 20, 20}}, {5.5F, 0, 0}));
  const InstanceId id = play({.name = "a",
                              .space = Space::local,
                              .spawn = {Burst{1}},
                              .init = {{t::position, {0, 0.05, 0}}},
                              .update = {gravity, CollideWithPlane{.bounce = 0, .friction = 1, .radius = 0.05},
                                         CollideWithBodies{.bounce = 0, .friction = 0, .radius = 0.05}}},
                             {.scale = 2});
  const Pose turned{{}, rigid::rotation_by({0, 1, 0})};
  for (int step = 0; step <= 40; ++step) {
    system.move(id, {{0.2F * static_cast<f32>(step), 0, 0}, turned.rotation});
    run(1);
    ASSERT_THAT(system.read("a")[0].position, is_near(vec3f(min(0.2F * static_cast<f32>(step), 4.9F), 0.1F, 0), 5e-3F))
        << step;
  }
}

}  // namespace
}  // namespace weft::effects
