// Bodies in a fluid under a plane.
#include "rigid_test.hpp"
#include "sample_meshes.hpp"

namespace weft::rigid {
namespace {

using Displacement = test::OnDevice;
using Floating = InWorld;
using FluidHandles = InWorld;
WEFT_TEST_ON(Displacement, test::device_names());
WEFT_TEST_ON(Floating, test::fast_device_names());
WEFT_TEST_ON(FluidHandles, test::device_names());

BodyDef of_density(const Shape& shape, f32 density, vec3f position = {}, Quat rotation = {}) {
  return {.colliders = {{shape, {}, {.density = density}}}, .position = position, .rotation = rotation};
}

Hull prism(int sides, f32 radius, f32 height) {
  Hull hull;
  for (int i = 0; i < 2 * sides; ++i) {
    const f32 angle = 2 * pi * static_cast<f32>(i % sides) / static_cast<f32>(sides);
    hull.points.push_back({radius * std::cos(angle), i < sides ? -height / 2 : height / 2, radius * std::sin(angle)});
  }
  return hull;
}

/// A volume under y = 0, and its moment about the y axis.
struct Displaced {
  double volume = 0;
  double x = 0;
  double z = 0;
};

/// Reads what the body displaces from the lift that it gets in one short step.
Displaced displaced_by(const Device& device, std::vector<Collider> colliders, const Pose& pose) {
  constexpr f32 seconds = 1e-4F;
  World world(device, {.gravity = {0, -1, 0}, .substeps = 1});
  world.add_buoyancy({.density = 1, .drag = 0, .viscosity = 0, .wave_damping = 0});
  const BodyId id = world.add({.colliders = std::move(colliders),
                               .position = pose.position,
                               .rotation = pose.rotation,
                               .mass = 1,
                               .center_of_mass = vec3f(),
                               .inertia = vec3f(1),
                               .gravity_scale = 0});
  world.step(seconds);
  const Body after = world.read(id);
  return {after.velocity.y / seconds, after.angular_velocity.z / seconds, -after.angular_velocity.x / seconds};
}

/// Sums the pressure on the wet part of a surface, by the three-point rule that is exact for it.
Displaced displaced_by_pressure(const Mesh& mesh, const Pose& pose) {
  struct Point {
    double x, y, z;
  };
  const mat3x3f axes = to_matrix(pose.rotation);
  const vec3f u = axes[0];
  const vec3f v = axes[1];
  const vec3f w = axes[2];
  const vec3f o = pose.position;
  std::vector<Point> points;
  for (const auto& [x, y, z] : mesh.vertices)
    points.push_back(
        {o.x + x * u.x + y * v.x + z * w.x, o.y + x * u.y + y * v.y + z * w.y, o.z + x * u.z + y * v.z + z * w.z});
  const auto between = [](Point a, Point b, double t) {
    return Point{a.x + t * (b.x - a.x), a.y + t * (b.y - a.y), a.z + t * (b.z - a.z)};
  };

  Displaced sum;
  for (const std::array<u32, 3>& triangle : mesh.triangles) {
    Point wet[4];
    size_t count = 0;
    for (size_t i = 0; i < 3; ++i) {
      const Point a = points[triangle[i]];
      const Point b = points[triangle[(i + 1) % 3]];
      if (a.y < 0) wet[count++] = a;
      if ((a.y < 0) != (b.y < 0)) wet[count++] = between(a, b, a.y / (a.y - b.y));
    }
    for (size_t i = 2; i < count; ++i) {
      const Point corners[]{wet[0], wet[i - 1], wet[i]};
      const auto& [a, b, c] = corners;
      const double area = ((b.z - a.z) * (c.x - a.x) - (b.x - a.x) * (c.z - a.z)) / 2;
      for (size_t k = 0; k < 3; ++k) {
        const Point middle = between(corners[k], corners[(k + 1) % 3], 0.5);
        const double column = area / 3 * middle.y;
        sum = {sum.volume + column, sum.x + column * middle.x, sum.z + column * middle.z};
      }
    }
  }
  return sum;
}

/// Returns a fine surface for the outline of radii and heights, which runs from the bottom to the top.
Mesh lathed(const std::vector<vec2f>& outline) {
  constexpr u32 sides = 120;
  // The polygon has the circle's area.
  const double widening = std::sqrt(2 * std::numbers::pi / sides / std::sin(2 * std::numbers::pi / sides));
  Mesh mesh;
  for (u32 i = 0; i < outline.size() * sides; ++i) {
    const vec2f at = outline[i / sides];
    const double angle = 2 * std::numbers::pi * (i % sides) / sides;
    mesh.vertices.push_back({widening * at.x * std::cos(angle), at.y, widening * at.x * std::sin(angle)});
    if (i < sides) continue;
    const u32 next = i - i % sides + (i + 1) % sides;
    mesh.triangles.push_back({i - sides, i, next});
    mesh.triangles.push_back({i - sides, next, next - sides});
  }
  return mesh;
}

Mesh lathed_capsule(f32 bottom, f32 height, f32 top) {
  const f32 tangent = height > 0 ? std::asin((bottom - top) / height) : 0;
  std::vector<vec2f> outline;
  for (const bool is_top : {false, true}) {
    for (int i = 0; i <= 160; ++i) {
      const f32 angle = mix(is_top ? tangent : -pi / 2, is_top ? pi / 2 : tangent, static_cast<f32>(i) / 160);
      outline.push_back((is_top ? top : bottom) * vec2f(std::cos(angle), std::sin(angle)) +
                        vec2f(0, is_top ? height / 2 : -height / 2));
    }
  }
  return lathed(outline);
}

void expect_the_same(const Displaced& found, const Displaced& right, double tolerance) {
  EXPECT_NEAR(found.volume, right.volume, tolerance);
  EXPECT_NEAR(found.x, right.x, tolerance);
  EXPECT_NEAR(found.z, right.z, tolerance);
}

TEST_P(Displacement, IsThatOfThePressureOnEachShape) {
  RandomValues random;
  std::vector<std::pair<Shape, Mesh>> shapes{
      {Sphere{0.5F}, lathed_capsule(0.5F, 0, 0.5F)},
      {Capsule{0.3F, 0.8F}, lathed_capsule(0.3F, 0.8F, 0.3F)},
      {Capsule{0.45F, 0.6F, 0.1F}, lathed_capsule(0.45F, 0.6F, 0.1F)},
      {Cylinder{0.4F, 0.9F}, lathed({{0, -0.45F}, {0.4F, -0.45F}, {0.4F, 0.45F}, {0, 0.45F}})},
      {Cylinder{0.2F, 0.5F, 0.6F}, lathed({{0, -0.25F}, {0.2F, -0.25F}, {0.6F, 0.25F}, {0, 0.25F}})},
      {Cone{0.5F, 1}, lathed({{0, -0.5F}, {0.5F, -0.5F}, {0, 0.5F}})}};
  for (const Shape& shape :
       {Shape(Box{{1, 0.4F, 0.7F}}), random.shape(7), Shape(prism(8, 0.5F, 0.6F)), Shape(prism(40, 0.5F, 0.6F))})
    shapes.emplace_back(shape, shape.surface());

  // The third lays a cone's side level.
  std::vector<Pose> poses{{{0, 0.1F, 0}},
                          {{}, rotation_by({pi / 2, 0, 0})},
                          {{0, -0.1F, 0}, rotation_by({0, 0, std::atan(2.0F)})},
                          {{0, 0.1F, 0}, rotation_by({0, 0, pi - 1e-3F})},
                          {{0, -3, 0}, random.rotation()},
                          {{0, 3, 0}}};
  for (int i = 0; i < 6; ++i) poses.push_back({{0, random.between(-0.45F, 0.45F), 0}, random.rotation()});
  for (size_t i = 0; i < shapes.size(); ++i) {
    for (size_t k = 0; k < poses.size(); k += GetParam() == "host" ? 1U : 4U) {
      SCOPED_TRACE(testing::Message() << "shape " << i << ", pose " << k);
      expect_the_same(displaced_by(device, {{shapes[i].first}}, poses[k]),
                      displaced_by_pressure(shapes[i].second, poses[k]), 2e-5);
    }
  }
}

TEST_P(Displacement, OfAConcaveMeshIsItsOwnVolume) {
  for (const Shape shape : {test::ring_mesh(0.4, 0.1), test::cup_mesh(0.5, 1, 0.05), test::bowl_mesh(0.5, 0)}) {
    const f32 volume = shape.mass_properties().mass;
    EXPECT_NEAR(displaced_by(device, {{shape}}, {{0, -3, 0}}).volume, volume, 2e-3 * volume);
  }
}

TEST_P(Displacement, OfACompoundIsThatOfItsSolidParts) {
  const Shape plank = Box{{1, 0.2F, 0.3F}};
  const Pose body{{0, -0.1F, 0}, rotation_by({0.3F, 0.2F, 0.5F})};
  const Pose left{{-0.7F, 0, 0.2F}, rotation_by({0, 1, 0})};
  const Pose right{{0.6F, -0.2F, 0}};
  const Displaced a = displaced_by_pressure(plank.surface(), body * left);
  const Displaced b = displaced_by_pressure(plank.surface(), body * right);
  expect_the_same(displaced_by(device, {{plank, left}, {.shape = Sphere{2}, .is_sensor = true}, {plank, right}}, body),
                  {a.volume + b.volume, a.x + b.x, a.z + b.z}, 2e-6);
}

TEST_P(Floating, ABoxOfHalfTheDensityRestsHalfUnderAtAnySize) {
  for (const f32 size : {0.002F, 0.01F, 1.0F, 100.0F}) {
    World sea(device);
    sea.add_buoyancy({});
    const BodyId box =
        sea.add(of_density(Box{size * vec3f(1, 0.4F, 1.5F)}, 500, {0, size, 0}, rotation_by({0.2F, 0, 0.3F})));
    run(sea, 10 + 30 * std::sqrt(size));
    const Body rest = sea.read(box);
    EXPECT_NEAR(rest.position.y / size, 0, 2e-3) << size;
    EXPECT_NEAR(std::abs((rest.rotation * vec3f(0, 1, 0)).y), 1, 1e-3) << size;
    EXPECT_TRUE(rest.is_asleep) << size;
  }
}

TEST_P(Floating, APlankOnItsEdgeFallsFlat) {
  world.add_buoyancy({.level = 2});
  const BodyId plank = world.add(of_density(Box{{2, 0.05F, 0.3F}}, 600, {0, 2, 0}, rotation_by({1.5F, 0, 0})));
  run(world, 20);
  EXPECT_NEAR(std::abs((world.read(plank).rotation * vec3f(0, 1, 0)).y), 1, 1e-4);
  EXPECT_NEAR(world.read(plank).position.y, 2 - 0.1 * 0.05, 1e-4);
  EXPECT_TRUE(world.read(plank).is_asleep);
}

TEST_P(Floating, ABallastedBuoyRightsItself) {
  world.add_buoyancy({});
  const BodyId buoy = world.add(
      {.colliders = {{Capsule{0.2F, 1}, {}, {.density = 100}}, {Sphere{0.1F}, {{0, -0.8F, 0}}, {.density = 11'000}}},
       .rotation = rotation_by({0, 0, 3})});
  run(world, 40);
  EXPECT_NEAR((world.read(buoy).rotation * vec3f(0, 1, 0)).y, 1, 1e-4);
  EXPECT_TRUE(world.read(buoy).is_asleep);
}

TEST_P(Floating, BobbingHasItsPeriodAndItsDampingRatio) {
  world.add_buoyancy({.drag = 0, .viscosity = 0, .wave_damping = 0.05F});
  const BodyId barge = world.add(of_density(Box{{4, 1, 4}}, 500, {0, 0.05F, 0}));
  const double omega = std::sqrt(g / 0.5);
  for (int step = 1; step <= 240; ++step) {
    world.step();
    const double phase = omega * std::sqrt(1 - 0.05 * 0.05) * world.time();
    const double right = 0.05 * std::exp(-0.05 * omega * world.time()) * (std::cos(phase) + 0.05 * std::sin(phase));
    ASSERT_NEAR(world.read(barge).position.y, right, 6e-4) << step;
  }
}

TEST_P(Floating, LightBodiesOfEachShapeComeToRest) {
  RandomValues random;
  world.add_buoyancy({});
  std::vector<std::pair<Shape, f32>> kinds{
      {Sphere{0.2F}, 3},           {Sphere{0.005F}, 240}, {Cylinder{0.005F, 0.01F}, 240}, {Box{{1, 0.01F, 2}}, 15},
      {Capsule{0.002F, 0.2F}, 50}, {Sphere{0.02F}, 80},   {Sphere{0.0007F}, 30}};
  for (u32 kind = 0; kind < 16; ++kind) kinds.emplace_back(random.shape(kind), kind < 8 ? 5 : 700);
  std::vector<BodyId> ids;
  for (const auto& [shape, density] : kinds) {
    BodyDef def = of_density(shape, density, {0, 3, 0}, random.rotation());
    def.colliders[0].filter.mask = 0;
    ids.push_back(world.add(moving(def, random.point(2), random.point(3))));
  }
  run(world, 2);
  for (int second = 0; second < 60; ++second) {
    run(world, 1);
    for (const Body& body : world.bodies().read()) ASSERT_LT(body.position.y, body.reach + 0.5F) << body.serial;
  }
  for (size_t i = 0; i < ids.size(); ++i) {
    const Body rest = world.read(ids[i]);
    EXPECT_TRUE(rest.is_asleep) << i;
    const double volume = displaced_by(device, {{kinds[i].first}}, rest.pose()).volume;
    EXPECT_NEAR(1000 * volume * rest.inverse_mass, 1, 0.01) << i;
  }
}

TEST_P(Floating, SlenderAndFlatBodiesOfAnyDensitySettle) {
  RandomValues random;
  world.add_buoyancy({});
  for (int i = 0; i < 120; ++i) {
    const f32 size = std::exp(random.between(-5, 2));
    const f32 thin = max(size * std::exp(random.between(-6, -2)), 2e-4F);  // Thinner needles twitch.
    const std::array<Shape, 4> shapes{Capsule{thin, size}, Box{{thin, size, 2 * thin}}, Box{{size, thin, size / 2}},
                                      Cylinder{size, thin}};
    BodyDef def = of_density(shapes[static_cast<size_t>(i % 4)], std::exp(random.between(1, 6.5F)), {0, size + 2, 0},
                             random.rotation());
    def.colliders[0].filter.mask = 0;
    world.add(moving(def, random.point(3), random.point(3)));
  }
  run(world, 40);
  for (const Body& body : world.bodies().read()) {
    EXPECT_LT(std::abs(body.position.y), 0.2F * body.reach) << body.serial;
    EXPECT_LT(length(body.velocity) + body.reach * length(body.angular_velocity), 0.02F * std::sqrt(g * body.reach))
        << body.serial;
  }
}

TEST_P(Floating, AFluidWithNoDragAddsNoEnergy) {
  world.add_buoyancy({.drag = 0, .viscosity = 0, .wave_damping = 0});
  for (const f32 density : {3.0F, 30.0F, 300.0F}) {
    for (const Shape& shape : {Shape(Sphere{0.2F}), Shape(Sphere{0.005F}), Shape(Box{{1, 0.01F, 1}})}) {
      BodyDef def = of_density(shape, density, {0, 1, 0});
      def.colliders[0].filter.mask = 0;
      world.add(def);
    }
  }
  for (int step = 0; step < 1800; ++step) {
    world.step();
    for (const Body& body : world.bodies().read()) ASSERT_LT(body.position.y, 1.02F) << body.serial << " at " << step;
  }
}

TEST_P(Floating, BallsRiseAndSinkAtTheirTerminalSpeeds) {
  const auto terminal = [](double radius, double density) {
    return std::sqrt(4 * radius * g * std::abs(density - 1000) / 1000);
  };
  world.add_buoyancy({.level = 100, .viscosity = 0});
  const BodyId ball = world.add(of_density(Sphere{0.2F}, 3));
  const BodyId stone = world.add(of_density(Sphere{0.05F}, 2500, {5, 0, 0}));
  for (int step = 0; step < 180; ++step) {
    world.step();
    ASSERT_LT(world.read(ball).velocity.y, 1.02 * terminal(0.2, 3));
  }
  EXPECT_NEAR(world.read(ball).velocity.y, terminal(0.2, 3), 0.005);
  EXPECT_NEAR(world.read(stone).velocity.y, -terminal(0.05, 2500), 0.005);

  World honey(device);
  honey.add_buoyancy({.level = 100, .density = 1400, .drag = 0, .viscosity = 10});
  const BodyId bearing = honey.add(of_density(Sphere{0.002F}, 7800));
  run(honey, 0.3F);
  EXPECT_NEAR(honey.read(bearing).velocity.y, -2.0 / 9 * 6400 * g * 0.002 * 0.002 / 10, 1e-5);
}

TEST_P(Floating, ALightRaftCarriesAHeavyCrate) {
  world.add_buoyancy({});
  BodyDef foam = of_density(Box{{3, 0.2F, 3}}, 15, {0, 0.1F, 0});
  foam.can_sleep = false;
  const BodyId raft = world.add(foam);
  world.add(weighing(body(Box{{1, 0.3F, 1}}, {0, 0.35F, 0}), 873));
  run(world, 10);
  EXPECT_NEAR(world.read(raft).position.y, 0, 1e-4);
  EXPECT_THAT(world.read(raft).velocity, is_near(vec3f(), 1e-3));
}

TEST_P(Floating, ALightPaddleOnAJointBearsTheWholeDrag) {
  world.add_buoyancy({.level = 5, .flow = {3, 0, 0}, .viscosity = 0});
  const BodyId paddle = world.add(of_density(Box{{0.01F, 0.5F, 0.4F}}, 200));
  const JointId shaft = world.add(fixed_joint({}, paddle, {}));
  run(world, 0.4F);
  EXPECT_THAT(world.read(shaft).force, is_near(vec3f(-0.5F * 1000 * 0.2F * 9, -800 * 0.002F * g, 0), 1.0F));
}

TEST_P(Floating, AFoamSheetThatDivesEdgeFirstIsStoppedByItsLift) {
  world.add_buoyancy({});
  const BodyId sheet = world.add(moving(of_density(Box{{0.01F, 2, 1}}, 30, {0, 1, 0}), {0, -5, 0}));
  // Without drag, ½ m v² + m g d = ½ ρ g A d² for a depth d of 0.45 m.
  f32 deepest = 0;
  for (int step = 0; step < 20; ++step) {
    world.step();
    deepest = max(deepest, 1 - world.read(sheet).position.y);
  }
  EXPECT_THAT(deepest, testing::AllOf(testing::Gt(0.15F), testing::Lt(0.45F)));
}

TEST_P(Floating, ATetherBearsTheWholeLift) {
  world.add_buoyancy({});
  const BodyId ball = world.add(of_density(Sphere{0.2F}, 3, {0, -1, 0}));
  const JointId tether = world.add(distance_joint({}, ball, {0, -3, 0}, {0, -1, 0}));
  run(world, 3);
  EXPECT_NEAR(world.read(tether).force.y, -997 * g * 4 / 3 * pi * 0.008, 0.5);
}

TEST_P(Floating, AFlowCarriesWhatFloatsAndLetsWhatSankSleep) {
  world.add_buoyancy({.flow = {0.5F, 0, 0}});
  world.add(fixed(Plane(), {0, -2, 0}));
  const BodyId log = world.add(of_density(Cylinder{0.15F, 2}, 600, {}, rotation_by({pi / 2, 0, 0})));
  const BodyId brick = world.add(of_density(cube(0.3F), 2500, {0, -1, 5}));
  run(world, 20);
  EXPECT_THAT(world.read(log).velocity, is_near(vec3f(0.5F, 0, 0), 1e-3));
  EXPECT_TRUE(world.read(brick).is_asleep);
}

TEST_P(Floating, TheSurfaceIsLevelWhereverGravityPoints) {
  world.set_gravity({0, 0, -1.6F});
  const BuoyancyId tide = world.add_buoyancy({.level = 3});
  const BodyId ball = world.add(of_density(Sphere{0.1F}, 500, {0, 0, 3.2F}));
  run(world, 20);
  EXPECT_THAT(world.read(ball).position, is_near(vec3f(0, 0, 3), 1e-3));
  ASSERT_TRUE(world.read(ball).is_asleep);
  world.set_buoyancy(tide, {.level = 4});
  run(world, 20);
  EXPECT_THAT(world.read(ball).position, is_near(vec3f(0, 0, 4), 1e-3));
  world.remove(tide);
  run(world, 1);
  EXPECT_NEAR(world.read(ball).velocity.z, -1.6, 1e-3);
}

TEST_P(FluidHandles, GroupsChooseWhatFloatsAndMassesStayTheirOwn) {
  world.add_buoyancy({.level = 10, .groups = 2});
  BodyDef cork = of_density(Sphere{0.01F}, 240);
  const BodyId left_out = world.add(cork);
  cork.position.x = 1;
  cork.colliders[0].filter.groups = 3;
  const BodyId lifted = world.add(cork);
  const Body before = world.read(lifted);
  run(world, 0.1F);
  EXPECT_NEAR(world.read(left_out).velocity.y, -0.1 * g, 1e-5);
  const Body after = world.read(lifted);
  EXPECT_GT(after.velocity.y, 0.3F);
  EXPECT_EQ(std::tuple(after.inverse_mass, after.inverse_inertia, after.gravity_scale, after.force),
            std::tuple(before.inverse_mass, before.inverse_inertia, 1.0F, vec3f()));
}

TEST_P(FluidHandles, ASnapshotHoldsTheFluidAndResumesWithTheSameBits) {
  const auto poses = [](World& each) {
    std::vector<std::pair<vec3f, Quat>> found;
    for (const Body& body : each.bodies().read()) found.emplace_back(body.position, body.rotation);
    return found;
  };
  const auto fill = [](World& each) {
    RandomValues random;
    for (u32 i = 0; i < 8; ++i) each.add(of_density(random.shape(i), 100, random.point(0.8F), random.rotation()));
    return each.add_buoyancy({.normal = vec3f(0.1F, 1, 0), .flow = {1, 0, 0}});
  };
  const BuoyancyId river = fill(world);
  run(world, 0.1F);
  const Snapshot snapshot = world.snapshot();
  run(world, 0.1F);
  const auto right = poses(world);

  World other(device);
  other.restore(snapshot);
  run(other, 0.1F);
  EXPECT_EQ(poses(other), right);
  EXPECT_NE(other.add_buoyancy({}), river);

  // These steps overflow, and run again.
  World cramped(device, {.contact_capacity = 1});
  fill(cramped);
  run(cramped, 0.2F);
  EXPECT_EQ(poses(cramped), right);

  const BuoyancyId later = world.add_buoyancy({});
  world.restore(snapshot);
  EXPECT_NE(world.add_buoyancy({}), later);
  EXPECT_FAILS(world.remove(later), "stale");
  world.remove(river);
  EXPECT_FAILS(world.set_buoyancy(river, {}), "set_buoyancy", "stale");
}

TEST_P(FluidHandles, BadValuesAreRefused) {
  EXPECT_FAILS(world.add_buoyancy({.level = infinity}), "the buoyancy", "its level");
  EXPECT_FAILS(world.add_buoyancy({.normal = vec3f()}), "its normal is zero");
  EXPECT_FAILS(world.add_buoyancy({.density = -1}), "its density is -1");
  EXPECT_FAILS(world.set_buoyancy(world.add_buoyancy({}), {.drag = -2}), "its drag is -2");
  EXPECT_FAILS(world.add_field({}), "empty");
  world.step();
  world.wait();
}

}  // namespace
}  // namespace weft::rigid
