// Scenes that other engines' users have reported as faults, and their kin.
#include "pile_world.hpp"
#include "rigid_test.hpp"

namespace weft::rigid {
namespace {

class HardCase : public InWorld {
 protected:
  std::vector<Body> dynamic_bodies() {
    std::vector<Body> bodies = world.bodies().read();
    std::erase_if(bodies, [](const Body& each) { return each.motion != Motion::dynamic; });
    return bodies;
  }
};

TEST_P(HardCase, BuffersGrowAndChangeNoResult) {
  const bench::Pile pile(1000);
  World roomy = bench::world_of(device, pile, {.sleep = false, .contact_capacity = 50'000});
  world = bench::world_of(device, pile, {.sleep = false, .contact_capacity = 100});
  run(world, 3);
  run(roomy, 3);
  EXPECT_GT(world.statistics().repeated_steps, roomy.statistics().repeated_steps);
  EXPECT_TRUE(world.snapshot().bytes() == roomy.snapshot().bytes());
  run(world, 7);
  const bench::PileQuality quality = bench::quality_of(world, pile);
  EXPECT_TRUE(quality.is_good()) << quality.text();
}

TEST_P(HardCase, APileRepeatsItsBitsAndItsEvents) {
  const auto make = [&] {
    World made(device);
    RandomValues random_values;
    made.add(fixed(flat_field(8, 30)));
    for (u32 i = 0; i < (test::is_card(GetParam()) ? 5000 : 150); ++i) {
      BodyDef def =
          turned(body(random_values.shape(i), 1.5F * vec3f(i % 6, i / 36 + 1, i / 6 % 6), {.restitution = 0.3F}),
                 random_values.rotation());
      def.reports_contacts = true;
      const BodyId id = made.add(def);
      if (i % 10 == 1) made.add(ball_joint(id, BodyId{id.index - 1, id.serial - 1}, def.position));
    }
    run(made, 1);
    return made;
  };
  const auto finish = [](World& unfinished) {
    unfinished.take_events();
    run(unfinished, 1);
    return std::pair(unfinished.take_events(), unfinished.snapshot().bytes());
  };
  World first = make();
  const Snapshot halfway = first.snapshot();
  const auto expected = finish(first);
  ASSERT_GT(expected.first.size(), 100U);
  for (int again = 0; again < 9; ++again) {
    World other = make();
    EXPECT_TRUE(finish(other) == expected);
  }
  world.restore(Snapshot::from_bytes(halfway.bytes()));
  EXPECT_TRUE(finish(world) == expected);
}

TEST_P(HardCase, AHugeFloorAndAFarBodyCostNoMore) {
  const auto work = [&](f32 floor, f32 away) {
    const Device own = open_new();
    World scene(own, {.sleep = false});
    RandomValues random_values;
    scene.add(fixed(Box{{floor, 1, floor}}, {0, -0.5F, 0}));
    std::vector<vec3f> places;
    for (u32 i = 0; i < 1000; ++i) places.push_back(0.25F * vec3f(i % 32, 0.3F, i / 32));
    std::ranges::shuffle(places, std::mt19937(1));
    for (const vec3f place : places) scene.add(body(Sphere{0.05F}, place));
    scene.add(body(Sphere{0.05F}, vec3f(away)));
    run(scene, 0.5F);
    const std::vector<Body> bodies = scene.bodies().read();
    for (u32 i = 0; i < 1000; ++i)
      EXPECT_THAT(bodies[i + 1].position, is_near(vec3f(places[i].x, 0.05F, places[i].z), 5e-5F));
    return std::pair(scene.statistics().pairs, own.memory_use().buffer_bytes);
  };
  EXPECT_EQ(work(10'000, 1e9F), work(20, 9));
}

TEST_P(HardCase, AHeavyCubeOnALightOne) {
  world.add(fixed(Plane()));
  world.add(body(cube(), {0, 0.5F, 0}));
  const BodyId heavy = world.add(weighing(body(cube(), {0, 1.5F, 0}), 100));
  run(world, 5);
  expect_figure("100 kg on 1 kg sinks, m", distance(world.read(heavy).position, vec3f(0, 1.5F, 0)), 0, 0.02);
}

TEST_P(HardCase, FastSpheresDoNotCross) {
  for (const f32 mass : {1.0F, 1.3F}) {
    for (f32 offset = 0; offset < 3.5F; offset += 0.137F) {
      world = World(device, {.gravity = {}});
      const BodyId a = world.add(weighing(moving(body(Sphere{0.05F}, {-1, 0, 0}), {100, 0, 0}), mass));
      const BodyId b = world.add(weighing(moving(body(Sphere{0.05F}, {1 + offset, 0, 0}), {-100, 0, 0}), mass));
      run(world, 0.1F);
      EXPECT_NEAR(world.read(b).position.x - world.read(a).position.x, 0.1F, 2e-6F) << mass << ' ' << offset;
    }
  }
}

TEST_P(HardCase, NothingPassesAThinWall) {
  RandomValues random_values;
  const std::vector<Shape> walls{Box{{400, 0.01F, 400}}, Shape(flat_field(2, 400)).surface()};
  for (u32 i = 0; i < 64; ++i) {
    world = World(device, {.gravity = {}});
    world.add(fixed(walls[i / 8 % 2], {}, rough, rotation_by({0, 0, pi / 2})));
    BodyDef shot =
        moving(turned(body(random_values.shape(i), {-random_values.between(2, 4), 0, 0}), random_values.rotation()),
               {100, 0, 0}, random_values.point(i < 32 ? 0 : 20));
    if (i % 3 == 0) shot.colliders = {{cube(0.1F), {{0.1F, 0, 0}}}, {Sphere{0.05F}, {{-0.1F, 0.05F, 0}}}};
    const BodyId id = world.add(shot);
    run(world, 0.25F);
    EXPECT_LT(world.read(id).center_of_mass().x, 0) << i;
  }
}

TEST_P(HardCase, AStruckBodyDoesNotPassAWall) {
  world = World(device, {.gravity = {}});
  world.add(fixed(Box{{0.01F, 4, 4}}));
  const BodyId light = world.add(body(Sphere{0.05F}, {-0.3F, 0, 0}));
  world.apply_impulse(world.add(weighing(body(Sphere{0.05F}, {-0.41F, 0, 0}), 3)), {300, 0, 0});
  run(world, 0.2F);
  EXPECT_LT(world.read(light).position.x, 0);
}

TEST_P(HardCase, AFastBodyIsNotStoppedByWhatItPasses) {
  for (const Shape& shape : std::vector<Shape>{Sphere{0.05F}, cube(0.1F)}) {
    for (f32 start = -3; start < -1; start += 0.23F) {
      world = World(device, {.gravity = {}});
      world.add(fixed(cube(), {0, -0.555F, 0}));
      const BodyId shot = world.add(moving(body(shape, {start, 0, 0}), {100, 0, 0}));
      run(world, 0.1F);
      EXPECT_EQ(world.read(shot).velocity, vec3f(100, 0, 0)) << start;
    }
  }
}

TEST_P(HardCase, NothingCatchesOnInnerEdges) {
  const std::vector<Shape> sliders{cube(), Sphere{0.5F}, Cylinder{0.4F, 1}, hull_of_box(vec3f(1)), Capsule{0.3F, 0.4F}};
  for (u32 i = 0; i < 10; ++i) {
    world = World(device);
    world.add(fixed(Shape(flat_field(64, 32)).surface(), {}, slick));
    const vec3f velocity = i < 5 ? vec3f(5, 0, 0) : vec3f(3, 0, -4);
    const vec3f start(-5, 0.5F, 5);
    const BodyId box = world.add(moving(body(sliders[i % 5], start, slick), velocity));
    f32 strayed = 0;
    for (int step = 1; step <= 120; ++step) {
      world.step();
      strayed = max(strayed, distance(world.read(box).position, start + static_cast<f32>(step) * dt * velocity));
    }
    expect_figure("straying over a mesh, m", strayed, 0, 5e-5);
    EXPECT_THAT(world.read(box).velocity, is_near(velocity, 6e-5F));
  }
}

TEST_P(HardCase, ABoxSlidesOverTiles) {
  for (int i = 0; i < 12; ++i) world.add(fixed(cube(), {i, -0.5F, 0}, slick));
  const BodyId box = world.add(moving(body(cube(0.5F), {0, 0.25F, 0}, slick), {5, 0, 0}));
  run(world, 2);
  EXPECT_THAT(world.read(box).position, is_near(vec3f(10, 0.25F, 0), 5e-5F));
}

TEST_P(HardCase, TwoSpheresAtOnePointPartSlowly) {
  world = World(device, {.gravity = {}});
  const BodyId a = world.add(body(Sphere{0.5F}, {}));
  const BodyId b = world.add(body(Sphere{0.5F}, {}));
  const std::string before = world.snapshot().bytes();
  world.step(0);
  EXPECT_TRUE(world.snapshot().bytes() == before);
  run(world, 2);
  EXPECT_NEAR(distance(world.read(a).position, world.read(b).position), 1, 1e-6F);
  EXPECT_LT(length(world.read(a).velocity), 1e-5F);
}

TEST_P(HardCase, ASleepingStackFallsWhenItsTableGoes) {
  for (const bool removes : {true, false}) {
    world = World(device);
    const BodyId table = world.add(fixed(cube(), {0, -0.5F, 0}));
    for (int i = 0; i < 3; ++i) world.add(body(cube(), {0, 0.5F + static_cast<f32>(i), 0}));
    run(world, 2);
    for (const Body& each : dynamic_bodies()) ASSERT_TRUE(each.is_asleep);
    removes ? world.remove(table) : world.set_pose(table, {{9, 0, 0}});
    run(world, 1);
    for (const Body& each : dynamic_bodies()) EXPECT_NEAR(each.velocity.y, -g, 0.01F);
  }
}

TEST_P(HardCase, ACompoundWhosePartsOverlapRests) {
  world = World(device, {.sleep = false});
  world.add(fixed(Plane()));
  const BodyId id = world.add(
      {.colliders = {{cube()}, {cube(), {{0.3F, 0, 0}}}, {Sphere{0.5F}, {{0.1F, 0, 0.2F}}}}, .position = {0, 0.5F, 0}});
  run(world, 5);
  EXPECT_THAT(world.read(id).position, is_near(vec3f(0, 0.5F, 0), 2e-5F));
  EXPECT_LT(length(world.read(id).velocity), 1e-6F);
}

TEST_P(HardCase, OneBodyCarriesThousands) {
  world = World(device, {.sleep = false});
  world.add(fixed(Plane()));
  const BodyId plate = world.add(weighing(body(Box{{30, 0.5F, 30}}, {0, 0.45F, 0}), 500));
  for (u32 i = 0; i < 2500; ++i)
    world.add(body(cube(0.4F), {0.55F * vec3f(i % 50, 0, i / 50) + vec3f(-13.5F, 0.9F, -13.5F)}));
  run(world, 1);
  EXPECT_LE(world.statistics().substeps, 16U);
  run(world, 0.5F);
  EXPECT_THAT(world.read(plate).position, is_near(vec3f(0, 0.25F, 0), 5e-4F));
  for (const Body& each : dynamic_bodies()) {
    ASSERT_NEAR(each.position.y, each.serial == plate.serial ? 0.25F : 0.7F, 6e-4F);
    ASSERT_LT(length(each.velocity), 1e-5F);
  }
}

/// Returns the least y of a posed shape. Round shapes go by their formulas, as their triangles lie up to 2 mm inside.
f32 lowest_point(const Shape& shape, const Pose& pose) {
  const vec3f axis = pose.rotation * vec3f(0, 1, 0);
  // Each end is a ball or a disc, which reaches `drop` times its radius below its centre.
  const auto lower_end = [&](f32 height, f32 bottom_radius, f32 top_radius, f32 drop) {
    return pose.position.y + min(-axis.y * height / 2 - drop * bottom_radius, axis.y * height / 2 - drop * top_radius);
  };
  if (const auto* sphere = std::get_if<Sphere>(&shape.form())) return pose.position.y - sphere->radius;
  if (const auto* capsule = std::get_if<Capsule>(&shape.form()))
    return lower_end(capsule->height, capsule->radius, capsule->top_radius.value_or(capsule->radius), 1);
  if (const auto* cylinder = std::get_if<Cylinder>(&shape.form()))
    return lower_end(cylinder->height, cylinder->radius, cylinder->top_radius.value_or(cylinder->radius),
                     length(axis.xz()));
  if (const auto* cone = std::get_if<Cone>(&shape.form()))
    return lower_end(cone->height, cone->radius, 0, length(axis.xz()));
  f32 lowest = infinity;
  for (const auto& [x, y, z] : shape.surface().vertices) lowest = min(lowest, (pose * vec3f(x, y, z)).y);
  return lowest;
}

/// Each kind of shape is dropped on each kind of ground, and must come to lie on it.
TEST_P(HardCase, EveryShapeComesToRestOnEveryGround) {
  const std::vector<Shape> grounds{Plane(), flat_field(40, 40), Box{{40, 2, 40}}, hull_of_box({40, 2, 40}),
                                   Cylinder{25, 2}};
  for (u32 kind = 0; kind < grounds.size(); ++kind) {
    world = World(device);
    world.add(fixed(grounds[kind], {0, kind < 2 ? 0 : -1, 0}));
    RandomValues random_values;
    std::vector<std::pair<BodyId, Shape>> dropped;
    for (u32 i = 0; i < 32; ++i) {
      BodyDef def = turned(body(random_values.shape(i), vec3f(i % 6, 0.5F, i / 6) * 3.0F - vec3f(8, 0, 8)),
                           random_values.rotation());
      def.angular_damping = 2;
      dropped.emplace_back(world.add(def), def.colliders[0].shape);
    }
    run(world, 9);  // A tapered capsule lands almost on its end, and takes 7 s to topple.
    for (const auto& [id, shape] : dropped) {
      const Body end = world.read(id);
      EXPECT_NEAR(lowest_point(shape, end.pose()), 0, 1.5e-4F) << "ground " << kind << ", body " << id.index - 1;
      EXPECT_TRUE(end.is_asleep) << "ground " << kind << ", body " << id.index - 1 << ": " << length(end.velocity);
    }
  }
}

TEST_P(HardCase, AHeapOfEveryShapeSettlesInABowl) {
  HeightField bowl = flat_field(24, 16);
  for (u32 i = 0; i < bowl.heights.size(); ++i)
    bowl.heights[i] = dot(vec2f(i % 25, i / 25) - 12, vec2f(i % 25, i / 25) - 12) / 24;
  world.add(fixed(bowl));
  RandomValues random_values;
  for (u32 i = 0; i < 128; ++i) {
    BodyDef def = turned(body(random_values.shape(i), 2.0F * vec3f(i % 4, i / 16, i / 4 % 4) + vec3f(-3, 3, -3)),
                         random_values.rotation());
    def.angular_damping = 1;
    world.add(def);
  }
  run(world, 12);
  for (const Body& each : dynamic_bodies()) {
    EXPECT_GT(each.position.y, dot(each.position.xz(), each.position.xz()) * 2.25F / 24) << each.serial;
    EXPECT_LT(length(each.velocity), 0.05F) << each.serial;
  }
  const std::vector<Contact> contacts = world.contacts().read();
  EXPECT_GT(contacts.size(), 300U);
}

WEFT_TEST_ON(HardCase, test::fast_device_names());

}  // namespace
}  // namespace weft::rigid
