// Collision queries from a user's kernels, and what a world tells about its colliders and its memory.
#include "rigid/query_kernels.weft.hpp"
#include "rigid_test.hpp"

namespace weft::rigid {
namespace {

using KernelQueries = InWorld;
WEFT_TEST_ON(KernelQueries, test::device_names());

TEST_P(KernelQueries, EachFunctionAgreesWithTheWorldsOwnCast) {
  RandomValues random;
  world.add(fixed(flat_field(4, 12), {0, -3, 0}));
  for (u32 i = 0; i < 24; ++i) {
    const Shape shape = random.shape(i);
    BodyDef def = turned(i % 3 == 0 ? fixed(shape, random.point(2)) : body(shape, random.point(2)), random.rotation());
    def.colliders[0].filter.groups = 1 + i % 2;
    def.colliders[0].is_sensor = i % 12 == 3;
    world.add(def);
  }
  std::vector<Ray> rays;
  for (u32 i = 0; i < 100; ++i) rays.push_back({random.point(3), random.point(6), 1 + i % 3});
  const std::vector<Hit> expected = world.cast(rays);
  ASSERT_THAT(std::ranges::count(expected, BodyId(), &Hit::body), testing::AllOf(testing::Gt(20), testing::Lt(80)));

  const Buffer<samples::Answers> answers(device, rays.size());
  const CollisionQueryViews query = world.collision_query(commands);
  EXPECT_TRUE(query.has_sensors());
  commands.dispatch_over(samples::ask_with_rays, {query, Buffer(device, rays), answers}, answers);
  commands.submit();
  const std::vector<samples::Answers> found = answers.read();
  // A driver may fuse multiplications with additions differently in two kernels.
  const f32 tolerance = test::is_card(GetParam()) ? 1e-5F : 0;
  for (size_t i = 0; i < rays.size(); ++i) {
    SCOPED_TRACE(i);
    EXPECT_EQ(found[i].cast.body, expected[i].body);
    EXPECT_EQ(found[i].closest_body, expected[i].body);
    EXPECT_EQ(static_cast<bool>(found[i].hits_any), static_cast<bool>(expected[i].body));
    EXPECT_THAT(found[i].cast.point, is_near(expected[i].point, 10 * tolerance));
    EXPECT_THAT(found[i].cast.normal, is_near(expected[i].normal, 10 * tolerance));
    for (const f32 fraction : {found[i].cast.fraction, found[i].closest_fraction, found[i].least_leaf_fraction})
      EXPECT_NEAR(fraction, expected[i].fraction, tolerance);
  }
}

TEST_P(KernelQueries, ACallbackCastsRaysInEachStep) {
  world = World(device, {.gravity = {}, .substeps = 1});
  world.add(fixed(Plane()));
  const BodyId low = world.add(body(Sphere{0.1F}, {0, 1, 0}));
  const BodyId high = world.add(body(Sphere{0.1F}, {3, 3, 0}));
  world.before_step([](const Step& step) {
    step.commands.dispatch_over(samples::hover, {.world = step.collision_query(), .bodies = step.bodies}, step.bodies);
  });
  world.step();
  world.step();
  const f32 first_speed = 10 * dt;
  const f32 second_force = 20 * (1 - (1 + first_speed * dt) / 2);
  EXPECT_NEAR(world.read(low).velocity.y, first_speed + second_force * dt, 2e-7F);
  EXPECT_EQ(world.read(high).velocity, vec3f());
}

TEST_P(KernelQueries, ADurationWidensTheBoxesByTheMotion) {
  world.add(moving(body(Sphere{0.1F}, {}), {10, 0, 0}));
  const Buffer<u32> count(device, 1);
  const auto leaves_within = [&](f32 duration) {
    const CollisionQueryViews query = world.collision_query(commands, world.bodies(), duration);
    EXPECT_FALSE(query.has_sensors());
    commands.dispatch_groups(samples::count_leaves, {Ray{{1, 0, -1}, {0, 0, 2}}, query, count}, 1);
    commands.submit();
    return count.read()[0];
  };
  EXPECT_EQ(leaves_within(0.05F), 0U);
  EXPECT_EQ(leaves_within(0.1F), 1U);
  EXPECT_FAILS(leaves_within(-1), "duration");
  EXPECT_FAILS(world.collision_query(commands, Buffer<Body>(device, 2), 0), "given 2 bodies");
}

TEST_P(KernelQueries, AWorldListsItsColliders) {
  const BodyId gone = world.add(body(cube(), {}));
  const BodyId kept = world.add({.motion = Motion::fixed,
                                 .colliders = {{.shape = Cone{1, 3},
                                                .pose = {{0, 1, 0}},
                                                .is_sensor = true,
                                                .color = vec3f(1, 0, 0),
                                                .is_visible = false}},
                                 .position = {5, 0, 0}});
  world.share().remove(gone);
  const std::vector<ColliderInfo> colliders = world.colliders();
  ASSERT_EQ(colliders.size(), 2U);
  EXPECT_FALSE(colliders[0].body);
  const ColliderInfo& cone = colliders[1];
  EXPECT_EQ(cone.body, kept);
  EXPECT_EQ(cone.type, ShapeType::cylinder);
  EXPECT_EQ(cone.pose.position, vec3f(5, 1, 0));
  EXPECT_EQ(cone.half_extents, vec3f(1, 1.5F, 1));
  EXPECT_EQ(cone.color, vec3f(1, 0, 0));
  EXPECT_TRUE(cone.is_static && cone.is_sensor && cone.has_color && !cone.is_visible);
}

TEST(WorldMemory, TheEstimateIsNearWhatAStepTakes) {
  const Device device = Device::open("host");
  std::vector<BodyDef> bodies;
  for (u32 i = 0; i < 2000; ++i) bodies.push_back(body(Sphere{0.1F}, vec3f(i % 50, 0, i / 50)));
  World world(device, {.substeps = 1});
  for (const BodyDef& def : bodies) world.add(def);
  world.step();
  world.wait();
  EXPECT_NEAR(device_bytes(bodies, 0) / static_cast<double>(device.memory_use().buffer_bytes), 1, 0.15);
}

}  // namespace
}  // namespace weft::rigid
