#include "deformable/deformable_test.hpp"
#include "rigid/rigid_test.hpp"

namespace weft::deformable {
namespace {

using rigid::Hit;
using rigid::Placement;
using rigid::Ray;

class DeformableQueries : public test::OnDevice {
 protected:
  /// From the top: a cloth at 3, a soft body from 2.25 to 1.75, water from 1.2 to 0.8, and the floor at 0. They have
  /// the groups 2, 4, 8 and 1.
  void add_layers() {
    floor = world.add(rigid::fixed(rigid::Plane()));
    cloth = system.add(ClothDef{.mesh = cloth_grid({2, 2}, {5, 5}), .position = {0, 3, 0}, .filter = {2}});
    jelly = system.add(SoftBodyDef{.shape = rigid::cube(0.5F), .cell = 0.25F, .position = {0, 2, 0}, .filter = {4}});
    water = system.add(FluidDef{.shape = rigid::cube(0.4F), .position = {0, 1, 0}, .spacing = 0.1F, .filter = {8}});
  }

  Hit cast(Ray ray) { return world.cast(std::array{ray})[0]; }
  static Ray downward(u32 mask = ~0U) { return {{0.05F, 4, 0.05F}, {0, -5, 0}, mask}; }

  rigid::World world{device, {.gravity = {}}};
  System system{world};
  rigid::BodyId floor;
  Id cloth;
  Id jelly;
  Id water;
};
using ManyDeformableQueries = DeformableQueries;

TEST_P(DeformableQueries, ARayNamesWhatItHitsAndGoesByTheMask) {
  add_layers();
  const std::vector<Hit> hits =
      world.cast(std::array{downward(), downward(~2U), downward(9), downward(1), downward(16)});
  EXPECT_EQ(hits[0].deformable, cloth);
  EXPECT_FALSE(hits[0].body);
  EXPECT_THAT(hits[0].point, rigid::is_near(vec3f(0.05F, 3, 0.05F), 1e-5F));
  EXPECT_THAT(hits[0].normal, rigid::is_near(vec3f(0, 1, 0), 1e-5F));
  EXPECT_EQ(hits[1].deformable, jelly);
  const Vertices skin = system.read(jelly);
  for (const u32 vertex : skin.triangles.at(hits[1].triangle)) EXPECT_NEAR(skin.positions[vertex].y, 2.25, 1e-5);
  EXPECT_EQ(hits[2].deformable, water);
  EXPECT_EQ(hits[2].triangle, rigid::none);
  const Vertices drops = system.read(water);
  const auto place = static_cast<size_t>(std::ranges::find(drops.indices, hits[2].particle) - drops.indices.begin());
  EXPECT_THAT(drops.positions.at(place), rigid::is_near(vec3f(0.05F, 1.15F, 0.05F), 1e-5F));
  EXPECT_EQ(hits[3].body, floor);
  EXPECT_FALSE(hits[3].deformable);
  EXPECT_TRUE(hits[3].is_hit());
  EXPECT_FALSE(hits[4].is_hit());
}

TEST_P(DeformableQueries, AllHitsComeInOrderAndOnceForEach) {
  add_layers();
  const Placement placement{{downward().origin}, downward().path};
  for (const std::vector<Hit>& hits :
       {world.cast_all(std::array{downward()})[0], world.sweep_all(rigid::Sphere{0.1F}, std::array{placement})[0]}) {
    ASSERT_EQ(hits.size(), 4U);
    EXPECT_EQ((std::array{hits[0].deformable, hits[1].deformable, hits[2].deformable}),
              (std::array{cloth, jelly, water}));
    EXPECT_EQ(hits[3].body, floor);
    EXPECT_NEAR(hits[1].point.y, 2.25, 1e-3);
    EXPECT_NEAR(hits[2].point.y, 1.222, 1e-3);
  }
}

TEST_P(ManyDeformableQueries, AClothHasTwoSidesAndASoftBodyAnInside) {
  add_layers();
  const Hit from_within = cast({{0, 2, 0.01F}, {0, 5, 0}});
  EXPECT_EQ(from_within.deformable, cloth);
  EXPECT_THAT(from_within.normal, rigid::is_near(vec3f(0, -1, 0), 1e-5F));
  const std::array<Placement, 4> places{
      {{{{0, 2, 0}}, {0, 5, 0}}, {{{0, 2.6F, 0}}}, {{{0, 0.02F, 0}}}, {{{0.9F, 3, 0}}}}};
  const Hit swept = world.sweep(rigid::Sphere{0.05F}, places)[0];
  EXPECT_EQ(swept.deformable, jelly);
  EXPECT_EQ(swept.fraction, 0);
  using Ids = std::vector<Id>;
  EXPECT_THAT(world.overlap_deformables(rigid::Sphere{0.05F}, places),
              testing::ElementsAre(Ids{jelly}, Ids(), Ids(), Ids{cloth}));
  EXPECT_EQ(world.overlap_deformables(rigid::Box{{0.1F, 3, 0.1F}}, places)[0], (Ids{cloth, jelly, water}));
  EXPECT_THAT(world.overlap(rigid::cube(9), places)[0], testing::ElementsAre(floor));
}

TEST_P(ManyDeformableQueries, ACrumpledClothIsHitAsTheSameStaticMeshIs) {
  rigid::RandomValues random;
  Mesh mesh = cloth_grid({6, 6}, {25, 25});
  for (auto& [x, y, z] : mesh.vertices) y = std::sin(x) * std::cos(z) + random.between(-0.05F, 0.05F);
  const vec3f center(30, 5, -20);
  const Id id = system.add(ClothDef{.mesh = mesh, .position = center});
  rigid::World reference(device);
  reference.add(rigid::fixed(mesh, center));
  std::vector<Ray> rays;
  std::vector<Placement> placements;
  for (int i = 0; i < 300; ++i) {
    const vec3f above(0, i % 2 == 0 ? 3.5F : -3.5F, 0);
    rays.push_back({center + above + random.point(2) * vec3f(2, 0.5F, 2), random.point(2) - 2 * above});
    placements.push_back({{rays.back().origin, random.rotation()}, rays.back().path});
  }
  const auto expect_same = [&](const std::vector<Hit>& found, const std::vector<Hit>& right, bool are_rays) {
    EXPECT_GT(std::ranges::count_if(right, &Hit::is_hit), 100);
    for (size_t i = 0; i < right.size(); ++i) {
      ASSERT_EQ(found[i].deformable, right[i].body ? id : Id()) << i;
      ASSERT_NEAR(found[i].fraction, right[i].fraction, are_rays ? 1e-5 : 1e-3) << i;
      ASSERT_TRUE(!are_rays || found[i].triangle == right[i].triangle) << i;
      if (right[i].body) {
        ASSERT_GT(dot(found[i].normal, right[i].normal), are_rays ? 0.9999 : 0.95) << i;
      }
    }
  };
  expect_same(world.cast(rays), reference.cast(rays), true);
  for (u32 kind = 0; kind < 8; ++kind) {
    SCOPED_TRACE(kind);
    const rigid::Shape shape = random.shape(kind);
    expect_same(world.sweep(shape, placements), reference.sweep(shape, placements), false);
  }
}

TEST_P(ManyDeformableQueries, TheyFollowStepsSnapshotsAndRemovals) {
  cloth = system.add(ClothDef{.mesh = cloth_grid({2, 2}, {5, 5}), .velocity = {0, 2, 0}, .damping = 0});
  const rigid::Snapshot start = world.snapshot();
  const Buffer<Ray> rays(device, std::array{downward()});
  const Buffer<Hit> within_step(device, 1);
  world.after_step([&](const rigid::Step& step) { world.cast(step.commands, rays, within_step); });
  run_for(world, 0.5);
  EXPECT_NEAR(cast(downward()).point.y, 1, 1e-3);
  EXPECT_EQ(within_step.read()[0].point, cast(downward()).point);
  world.restore(start);
  EXPECT_NEAR(cast(downward()).fraction, 0.8, 1e-6);
  system.remove(cloth);
  EXPECT_FALSE(cast(downward()).is_hit());
  system.add(ClothDef{.mesh = cloth_grid({2, 2}, {2, 2})});
  EXPECT_TRUE(cast(downward()).is_hit());
  rigid::World other(device);
  system = System(other);
  EXPECT_FALSE(cast(downward()).is_hit());
}

TEST_P(ManyDeformableQueries, RaysPassThroughWhatHasTorn) {
  rigid::BodyDef puller = rigid::moving(rigid::body(rigid::cube(0.1F), {2, 0, 0}), {1, 0, 0});
  puller.motion = rigid::Motion::kinematic;
  cloth =
      system.add(ClothDef{.mesh = cloth_grid({1, 1}, {6, 6}),
                          .tear_strain = 0.1F,
                          .pins = {{{-1, -1, -1}, {-0.05F, 1, 1}}, {{0.05F, -1, -1}, {1, 1, 1}, world.add(puller)}}});
  EXPECT_TRUE(cast(downward()).is_hit());
  run_for(world, 0.5);
  EXPECT_FALSE(cast({{0.25F, 1, 0.05F}, {0, -2, 0}}).is_hit());
  EXPECT_TRUE(cast({{0.75F, 1, 0.05F}, {0, -2, 0}}).is_hit());
}

TEST_P(DeformableQueries, AFluidsSurfaceIsClosedAndFlatAndHoldsItsVolume) {
  constexpr f32 spacing = 0.02F;
  const vec3f size = spacing * vec3f(20, 4, 20);
  std::vector<vec4f> points{{0.1F, 0.3F, 0, 0}, {0, std::nanf(""), 0, 0}};
  rigid::RandomValues random;
  for (const vec3f point : fill_with_points(rigid::Box{size}, spacing))
    points.emplace_back(point + random.point(0.15F * spacing), 0);
  system.add(FluidDef{.shape = rigid::cube(spacing), .spacing = spacing});
  Particles fluid = system.fluids()[0];
  fluid.positions = Buffer(device, points);
  const FluidSurface surface = mesh_surface(fluid);
  ASSERT_EQ(surface.droplets.size(), 1U);
  EXPECT_THAT(surface.droplets.read()[0].xyz(), rigid::is_near(points[0].xyz(), 1e-6F));

  const std::vector<vec4f> positions = surface.positions.read();
  std::map<std::pair<u32, u32>, int> turns;
  f32 volume = 0;
  for (const vec4u triangle : surface.triangles.read()) {
    for (u32 k = 0; k < 3; ++k)
      turns[std::minmax(triangle[k], triangle[(k + 1) % 3])] += triangle[k] < triangle[(k + 1) % 3] ? 1 : -1;
    volume += dot(positions[triangle.x].xyz(), cross(positions[triangle.y].xyz(), positions[triangle.z].xyz())) / 6;
  }
  EXPECT_TRUE(std::ranges::all_of(turns, [](const auto& edge) { return edge.second == 0; }));
  EXPECT_NEAR(volume / (size.x * size.y * size.z), 1, 0.05);
  const std::vector<vec4f> normals = surface.normals.read();
  int level = 0;
  for (size_t i = 0; i < positions.size(); ++i) {
    if (positions[i].y < 0 || max(abs(positions[i].x), abs(positions[i].z)) > 5 * spacing) continue;
    ++level;
    ASSERT_NEAR(positions[i].y, size.y / 2, 0.1F * spacing);
    ASSERT_LT(length(normals[i].xz()), 0.02F);
  }
  EXPECT_GT(level, 100);
}

WEFT_TEST_ON(DeformableQueries, test::device_names());
WEFT_TEST_ON(ManyDeformableQueries, test::fast_device_names());

}  // namespace
}  // namespace weft::deformable
