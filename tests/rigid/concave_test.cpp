// Moving bodies with concave meshes, at the default settings and at sizes from 1 cm to 10 m.
#include "rigid_test.hpp"
#include "sample_meshes.hpp"

namespace weft::rigid {
namespace {

class Concave : public InWorld {
 protected:
  static constexpr std::array sizes{0.01F, 0.1F, 1.0F, 10.0F};

  static BodyDef solid(const Shape& shape, vec3f position, Quat rotation = {}) {
    return {.colliders = {{shape}}, .position = position, .rotation = rotation};
  }

  void start_on_a_floor() {
    world = World(device);
    world.add(fixed(Plane()));
  }

  /// A large body takes longer to fall by its own size, and to stop rocking.
  void settle(f32 size) { run(world, 1 + 2.5F * sqrt(size)); }
};

TEST_P(Concave, ABallRestsInACup) {
  for (const f32 size : sizes) {
    start_on_a_floor();
    const BodyId cup = world.add(solid(test::cup_mesh(0.5 * size, size, 0.05 * size), {0, 0.1F * size, 0}));
    const BodyId ball = world.add(solid(Sphere{0.2F * size}, size * vec3f(0.1F, 1.5F, 0.05F)));
    settle(size);
    EXPECT_THAT(world.read(cup).position / size, is_near(vec3f(), 0.01F)) << size;
    EXPECT_NEAR(world.read(ball).position.y / size, 0.25, 0.01) << size;
    // With no rolling friction the ball may roll on, but it does not bounce.
    EXPECT_LT(abs(world.read(ball).velocity.y), 0.01F * sqrt(g * size)) << size;
  }
}

TEST_P(Concave, ARingDropsOverAPegAndStaysOnIt) {
  for (const f32 size : sizes) {
    start_on_a_floor();
    world.add(fixed(Capsule{0.2F * size, 2 * size}));
    const BodyId ring = world.add(
        solid(test::ring_mesh(0.4 * size, 0.1 * size), size * vec3f(0.15F, 1.5F, 0), rotation_by({0.2F, 0, 0})));
    settle(size);
    EXPECT_NEAR(world.read(ring).position.y / size, 0.1, 0.01) << size;
    world.set_velocity(ring, {3 * sqrt(size), 0, 0});
    run(world, 1);
    EXPECT_LT(length(world.read(ring).position.xz()) / size, 0.11F) << size;
  }
}

TEST_P(Concave, RingsOfAChainStayLinked) {
  constexpr u32 rings = 3;
  for (const f32 size : sizes) {
    world = World(device);
    const Shape ring = test::ring_mesh(0.4 * size, 0.1 * size);
    std::vector<BodyId> links;
    for (u32 i = 0; i < rings; ++i) {
      BodyDef link = solid(ring, {0, -0.5F * size * static_cast<f32>(i), 0},
                           rotation_by(i % 2 == 0 ? vec3f(pi / 2, 0, 0) : vec3f(0, 0, pi / 2)));
      if (i == 0) link.motion = Motion::kinematic;
      links.push_back(world.add(link));
    }
    const auto span = [&](u32 i) {
      return distance(world.read(links[i]).position, world.read(links[i + 1]).position) / size;
    };
    settle(size);
    // Taut rings are twice their inner radius apart.
    for (u32 i = 0; i + 1 < rings; ++i) EXPECT_NEAR(span(i), 0.6, 0.03) << size;
    world.set_velocity(links[0], sqrt(size) * vec3f(1, 1, 0.5F));
    settle(size);
    for (u32 i = 0; i + 1 < rings; ++i) EXPECT_LT(span(i), 0.63F) << size;
  }
}

TEST_P(Concave, AKinematicBowlOfOneSheetCarriesABall) {
  BodyDef bowl = moving(solid(test::bowl_mesh(0.5, 0), {}), {0.5F, 0.2F, 0});
  bowl.motion = Motion::kinematic;
  world.add(bowl);
  BodyDef ball = solid(Sphere{0.1F}, {0.2F, 0, 0});
  ball.angular_damping = 10;
  const BodyId carried = world.add(ball);
  run(world, 4);
  EXPECT_THAT(world.read(carried).position, is_near(vec3f(2, 0.4F, 0), 0.08F));
  EXPECT_NEAR(world.read(carried).position.y, 0.4, 0.015);
}

TEST_P(Concave, ABallRollsEvenlyOverTheFlatBottomOfATray) {
  start_on_a_floor();
  world.add(solid(test::cup_mesh(1, 0.2, 0.04), {}));
  const BodyId ball = world.add(moving(solid(Sphere{0.05F}, {-0.6F, 0.09F, 0.1F}), {1, 0, 0}, {0, 0, -20}));
  for (int step = 0; step < 72; ++step) {
    world.step();
    ASSERT_NEAR(world.read(ball).position.y, 0.09, 1e-3) << step;
  }
  EXPECT_THAT(world.read(ball).velocity, is_near(vec3f(1, 0, 0), 0.01F));
}

TEST_P(Concave, ThePiecesReportAsOneBodyAndRunOnFromASnapshot) {
  start_on_a_floor();
  BodyDef ring = solid(test::ring_mesh(0.4, 0.1), {0, 0.3F, 0});
  ring.reports_contacts = true;
  const BodyId id = world.add(ring);
  run(world, 0.1F);
  World other(device);
  other.restore(Snapshot::from_bytes(world.snapshot().bytes()));
  run(world, 1);
  run(other, 1);
  EXPECT_EQ(other.read(id).position, world.read(id).position);
  EXPECT_EQ(other.read(id).rotation, world.read(id).rotation);
  EXPECT_EQ(world.take_events().size(), 1U);
}

WEFT_TEST_ON(Concave, test::fast_device_names());

}  // namespace
}  // namespace weft::rigid
