// What a mesh on a moving body becomes: its mass, its convex pieces, and the triangles that rays meet.
#include <functional>

#include "rigid_test.hpp"
#include "sample_meshes.hpp"

namespace weft::rigid {
namespace {

using test::block_mesh;
using test::bowl_mesh;
using test::cup_mesh;
using test::flipped;
using test::joined;
using test::ring_mesh;

f32 volume_of(const Mesh& mesh) { return Shape(mesh).mass_properties().mass; }

TEST(MeshMass, IsThatOfARingAndOfACup) {
  // With 256 and 128 sides, the ring's polygons have 0.05% less volume than its circles.
  const MassProperties ring = Shape(ring_mesh(2, 0.5, 256, 128)).mass_properties();
  EXPECT_NEAR(ring.mass, pi * pi, 0.006);
  EXPECT_THAT(ring.center, is_near(vec3f(), 1e-6F));
  EXPECT_NEAR(ring.inertia[1].y / ring.mass, 4 + 0.75 * 0.25, 0.002);
  EXPECT_NEAR(ring.inertia[0].x / ring.mass, 2 + 0.625 * 0.25, 0.002);

  World world(test::shared_device("host"));
  const Body cup = world.read(world.add({.colliders = {{cup_mesh(1, 2, 0.1, 512), {{3, 0, 0}}, {.density = 10}}}}));
  const f32 hollow = 0.81F * 1.9F;
  EXPECT_NEAR(1 / cup.inverse_mass, 10 * pi * (2 - hollow), 1e-3);
  EXPECT_THAT(cup.local_center, is_near(vec3f(3, (2 - 1.05F * hollow) / (2 - hollow), 0), 1e-5F));
}

TEST(MeshMass, IsTheSameHoweverAnExporterSpoilsTheMesh) {
  const Mesh ring = ring_mesh(2, 0.5);
  const MassProperties right = Shape(ring).mass_properties();
  const std::vector<std::pair<std::string, Mesh>> spoiled{
      {"inside out", flipped(ring)},
      {"wound both ways", flipped(ring, 3)},
      {"with separate triangles", test::as_damaged_stl(ring, 1'000'000)},
      {"with holes", test::as_damaged_stl(ring, 101)},
      {"twice over", joined(ring, ring)},
      {"double-sided", joined(ring, flipped(ring))}};
  for (const auto& [how, mesh] : spoiled) {
    const MassProperties found = Shape(mesh).mass_properties();
    EXPECT_NEAR(found.mass, right.mass, 1e-5F * right.mass) << how;
    EXPECT_THAT(found.center, is_near(right.center, 1e-5F)) << how;
    EXPECT_NEAR(found.inertia[1].y, right.inertia[1].y, 1e-5F * right.inertia[1].y) << how;
  }
}

TEST(MeshMass, ShellsAddUpAndCavitiesAreEmpty) {
  const Mesh outer = block_mesh({0, 0, 0}, {4, 4, 4});
  const Mesh inner = block_mesh({1, 1, 1}, {3, 3, 3});
  const Mesh beside = block_mesh({5, 0, 0}, {6, 1, 1});
  EXPECT_FLOAT_EQ(volume_of(joined(outer, beside)), 65);
  EXPECT_FLOAT_EQ(volume_of(joined(outer, flipped(beside))), 65);
  EXPECT_FLOAT_EQ(volume_of(joined(outer, block_mesh({4, 0, 0}, {5, 4, 4}))), 80) << "they share a face";
  EXPECT_FLOAT_EQ(volume_of(joined(outer, flipped(inner))), 56);
  EXPECT_FLOAT_EQ(volume_of(joined(flipped(outer), inner)), 56);
  EXPECT_FLOAT_EQ(volume_of(joined(outer, inner)), 64) << "a part that is buried adds nothing";
  EXPECT_FLOAT_EQ(volume_of(joined(joined(outer, flipped(inner)), block_mesh({1.5, 1.5, 1.5}, {2.5, 2.5, 2.5}))), 57);
}

TEST(MeshMass, OfAnOpenMeshIsThatOfASheet) {
  const MassProperties bowl = Shape(bowl_mesh(1, 0, 256)).mass_properties();
  EXPECT_NEAR(bowl.mass, 2 * pi * 0.01, 2e-5);
  EXPECT_THAT(bowl.center, is_near(vec3f(0, -0.5F, 0), 1e-4F));
  EXPECT_NEAR(bowl.inertia[1].y / bowl.mass, 2.0 / 3, 2e-4);
  EXPECT_FLOAT_EQ(volume_of({{{0, 0, 0}, {2, 0, 0}, {0, 0, 1}}, {{0, 1, 2}}}), 0.01F);
}

class MeshPieces : public testing::Test {
 protected:
  /// Tries random points of a mesh of revolution whose size is 1. `outside` gives the signed distance of a radius and a
  /// height from it.
  void expect_follows(const Mesh& mesh, const std::function<f32(f32, f32)>& outside, size_t most_pieces) {
    world = World(world.device());
    world.add(body(mesh, {}));
    EXPECT_LE(world.colliders().size(), most_pieces);
    RandomValues random_values;
    std::vector<Placement> places(30'000);
    for (Placement& place : places) place.pose.position = random_values.point(0.55F);
    const auto found = world.overlap(Sphere{1e-4F}, places);
    f32 farthest = 0;
    f32 deepest_gap = 0;
    for (size_t i = 0; i < places.size(); ++i) {
      const vec3f point = places[i].pose.position;
      const f32 away = outside(length(point.xz()), point.y);
      farthest = max(farthest, found[i].empty() ? 0 : away);
      deepest_gap = max(deepest_gap, found[i].empty() ? -away : 0);
    }
    std::printf("  %zu pieces stand out by %.2f%%\n", world.colliders().size(), 100.0 * farthest);
    // The meshes' own flat sides are up to 0.2% from the round shapes.
    EXPECT_LT(farthest, 0.012F);
    EXPECT_LT(deepest_gap, 0.0025F);
  }

  World world{test::shared_device("host")};
};

TEST_F(MeshPieces, FillTheSolidAndStandOutByAHundredth) {
  const auto cup = [](f32 r, f32 y) { return max(max(r - 0.5F, abs(y) - 0.5F), min(0.45F - r, y + 0.45F)); };
  const Mesh centered_cup = test::placed(cup_mesh(0.5, 1, 0.05), 1, {0, -0.5, 0});
  expect_follows(centered_cup, cup, 40);
  expect_follows(flipped(centered_cup, 2), cup, 40);
  const auto ring = [](f32 r, f32 y) { return length(vec2f(r - 0.45F, y)) - 0.05F; };
  expect_follows(ring_mesh(0.45, 0.05), ring, 40);
  expect_follows(test::as_damaged_stl(ring_mesh(0.45, 0.05), 101), ring, 40);
  expect_follows(
      bowl_mesh(0.5, 0.04), [](f32 r, f32 y) { return max(y, abs(length(vec2f(r, y)) - 0.48F) - 0.02F); }, 200);
  expect_follows(bowl_mesh(0.5, 0), [](f32 r, f32 y) { return max(y, abs(length(vec2f(r, y)) - 0.5F)); }, 300);
}

TEST_F(MeshPieces, OfAConvexMeshAreOne) {
  RandomValues random_values;
  for (u32 kind = 0; kind < 8; ++kind) world.add(body(random_values.shape(kind).surface(), {}));
  EXPECT_EQ(world.colliders().size(), 8U);
}

TEST_F(MeshPieces, AreTheSameEachTimeAndSharedBetweenBodies) {
  const Shape bowl = bowl_mesh(0.5, 0.04);
  World other(world.device());
  world.add(body(bowl, {}));
  other.add(body(bowl_mesh(0.5, 0.04), {}));
  const std::string one = world.snapshot().bytes();
  EXPECT_TRUE(other.snapshot().bytes() == one);
  for (int i = 0; i < 10; ++i) world.add(body(bowl, {}));
  EXPECT_LT(world.snapshot().bytes().size(), 2 * one.size());
}

TEST_F(MeshPieces, AMeshThatCannotMoveIsRefused) {
  const auto add = [&](const Mesh& mesh) { world.add({.name = "thing", .colliders = {{mesh}}}); };
  EXPECT_FAILS(add({}), "thing", "no triangles");
  EXPECT_FAILS(add({{{0, 0, 0}, {1, 0, 0}, {2, 0, 0}}, {{0, 1, 2}}}), "thing", "no triangle with an area");
  EXPECT_FAILS(add({{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1, 3}}}), "thing", "vertex 3");
  EXPECT_FAILS(add({{{0, 0, 0}, {1, 0, 0}, {0, NAN, 0}}, {{0, 1, 2}}}), "thing", "vertex");
  EXPECT_FAILS(add(block_mesh({0, 0, 0}, {1e-6, 1e-6, 1e-6})), "thing", "size");
  Mesh dust;
  for (u32 i = 0; i < 4097; ++i) {
    const vec3f at(i % 16, i / 16 % 16, i / 256);
    dust = joined(std::move(dust), test::placed(block_mesh({0, 0, 0}, {1, 1, 1}), 0.5, {at.x, at.y, at.z}));
  }
  EXPECT_FAILS(add(dust), "thing", "4096 convex pieces", "hull");
  EXPECT_EQ(world.statistics().bodies, 0U);
}

TEST_F(MeshPieces, AHeapOfCrossingTrianglesIsRefusedOnceTheWorkIsSpent) {
  RandomValues random_values;
  Mesh heap;
  for (u32 i = 0; i < 9000; ++i) {
    const vec3f corner = random_values.point(1);
    heap.vertices.push_back({corner.x, corner.y, corner.z});
    if (i % 3 == 2) heap.triangles.push_back({i - 2, i - 1, i});
  }
  EXPECT_FAILS(world.add(body(heap, {})), "too intricate");
}

using MeshRays = InWorld;

TEST_P(MeshRays, MeetTheSameTrianglesAsOnAStaticBody) {
  RandomValues random_values;
  for (const Mesh& mesh : {cup_mesh(0.5, 0.5, 0.05), flipped(ring_mesh(0.45, 0.05), 3), bowl_mesh(0.5, 0)}) {
    const Pose pose{{0.1F, 0, 0}, random_values.rotation()};
    World still(device);
    still.add({.motion = Motion::fixed, .colliders = {{Sphere{0.1F}, {{9, 0, 0}}}, {mesh, pose}}});
    world = World(device);
    world.add({.colliders = {{Sphere{0.1F}, {{9, 0, 0}}}, {mesh, pose}}});
    world.restore(Snapshot::from_bytes(world.snapshot().bytes()));
    std::vector<Ray> rays(500);
    for (Ray& ray : rays) {
      ray.origin = 2 * normalize(random_values.point(1));
      ray.path = 2 * (random_values.point(0.5F) - ray.origin);
    }
    const std::vector<Hit> right = still.cast(rays);
    const std::vector<Hit> found = world.cast(rays);
    // A ray within a ten-thousandth of an edge may meet the triangle on its other side.
    size_t same = 0;
    for (size_t i = 0; i < rays.size(); ++i) {
      if (found[i].triangle != right[i].triangle) continue;
      ++same;
      EXPECT_EQ(found[i].collider, right[i].collider);
      EXPECT_THAT(found[i].point, is_near(right[i].point, 1e-4F));
      EXPECT_THAT(found[i].normal, is_near(right[i].normal, 1e-4F));
    }
    EXPECT_GE(same, 495U);
    EXPECT_GT(std::ranges::count(found, 1U, &Hit::collider), 50);
  }
}

TEST_P(MeshRays, LeaveTheSolidThatTheyStartInAndSlipThroughNoSeam) {
  world.add(body(cup_mesh(0.5, 1, 0.05), {}));
  const std::vector<Hit> hits = world.cast(std::vector<Ray>{{{0, 0.02F, 0}, {2, 0, 0.3F}},
                                                            {{0.47F, 0.9F, 0}, {0, -2, 0}},
                                                            {{0.47F, 0.5F, 0}, {-2, 0, 0}},
                                                            {{0, 2, 0}, {0, -4, 0}}});
  EXPECT_FALSE(hits[0].body);
  EXPECT_FALSE(hits[1].body);
  EXPECT_THAT(hits[2].point, is_near(vec3f(-0.45F, 0.5F, 0), 1e-4F));
  EXPECT_THAT(hits[3].point, is_near(vec3f(0, 0.05F, 0), 1e-4F));
  std::vector<Ray> at_edges;
  for (u32 side = 0; side < 48; ++side)
    at_edges.push_back({{0, 0.5F, 0}, rotation_by({0, static_cast<f32>(side) * pi / 24, 0}) * vec3f(1, 0, 0)});
  for (const Hit& hit : world.cast(at_edges)) EXPECT_NEAR(hit.fraction, 0.45, 1e-4);
}

TEST_P(MeshRays, StillMeetAMeshAfterOthersAreRemoved) {
  const BodyId large = world.add(body(ring_mesh(1, 0.1, 96, 32), {}));
  const BodyId cup = world.add(body(cup_mesh(0.5, 1, 0.05), {5, 0, 0}));
  const std::vector<Ray> down{{{5.1F, 2, 0.2F}, {0, -4, 0}}};
  const Hit before = world.cast(down)[0];
  const size_t bytes = world.snapshot().bytes().size();
  world.remove(large);
  const Hit after = world.cast(down)[0];
  EXPECT_LT(world.snapshot().bytes().size(), bytes / 2);
  EXPECT_EQ(after.body, cup);
  EXPECT_EQ(after.point, before.point);
  EXPECT_EQ(after.triangle, before.triangle);
}

WEFT_TEST_ON(MeshRays, test::device_names());

}  // namespace
}  // namespace weft::rigid
