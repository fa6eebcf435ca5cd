// Queries that leave bodies out, and those that give all hits.
#include "rigid/all_hits_kernels.weft.hpp"
#include "rigid_test.hpp"

namespace weft::rigid {
namespace {

class AllHits : public InWorld {
 protected:
  /// Adds unit cubes at x = 2, 4, 6 and so on, from the far end. Every other one is a static mesh.
  std::vector<BodyId> add_row(u32 count) {
    std::vector<BodyId> row(count);
    for (u32 i = count; i-- > 0;) {
      const vec3f place(2 * i + 2, 0, 0);
      row[i] = world.add(i % 2 == 0 ? body(cube(), place) : fixed(cube().surface(), place));
    }
    return row;
  }
};

std::vector<std::pair<BodyId, u32>> colliders_hit(std::span<const Hit> hits) {
  std::vector<std::pair<BodyId, u32>> found;
  for (const Hit& hit : hits) found.emplace_back(hit.body, hit.collider);
  return found;
}

TEST_P(AllHits, ComeInOrderWithOneForEachCollider) {
  const std::vector<BodyId> row = add_row(20);
  const auto rays = world.cast_all(std::array{Ray{{}, {50, 0, 0}}, Ray{{}, {0, 9, 0}}, Ray{{2, 0, 0}, {}}});
  const auto sweeps = world.sweep_all(Sphere{0.25F}, std::array{Placement{{}, {50, 0, 0}}});
  ASSERT_EQ(rays[0].size(), row.size());
  ASSERT_EQ(sweeps[0].size(), row.size());
  EXPECT_TRUE(rays[1].empty() && rays[2].empty());
  for (size_t i = 0; i < row.size(); ++i) {
    const f32 face = 2 * static_cast<f32>(i) + 1.5F;
    for (const Hit& hit : {rays[0][i], sweeps[0][i]}) {
      EXPECT_EQ(hit.body, row[i]);
      EXPECT_THAT(hit.point, is_near(vec3f(face, 0, 0), 1e-3F));
      EXPECT_THAT(hit.normal, is_near(vec3f(-1, 0, 0), 1e-3F));
    }
    EXPECT_NEAR(50 * sweeps[0][i].fraction, face - 0.25F, 1e-3F);
  }
  EXPECT_TRUE(world.cast_all({}).empty());
}

TEST_P(AllHits, TiesGoByBodyAndCollider) {
  const BodyDef twins{.colliders = {{cube()}, {cube()}}, .position = {2, 0, 0}};
  const BodyId first = world.add(twins);
  const BodyId second = world.add(twins);
  const std::vector<std::pair<BodyId, u32>> expected{{first, 0}, {first, 1}, {second, 0}, {second, 1}};
  EXPECT_EQ(colliders_hit(world.cast_all(std::array{Ray{{}, {4, 0, 0}}})[0]), expected);
  EXPECT_EQ(colliders_hit(world.sweep_all(cube(), std::array{Placement{{{2, 0, 0}}, {4, 0, 0}}})[0]), expected);
}

TEST_P(AllHits, QueriesLeaveOutTheBodiesThatTheyAreGiven) {
  const std::vector<BodyId> row = add_row(5);
  const std::array ignored{row[0], row[2], BodyId{row[3].index, row[3].serial + 100}, BodyId()};
  const std::array rays{Ray{.path = {20, 0, 0}, .ignored = row[1]}, Ray{.path = {20, 0, 0}}};
  const std::array paths{Placement{.path = {20, 0, 0}, .ignored = row[1]}, Placement{.path = {20, 0, 0}}};
  for (const std::vector<Hit>& hits : {world.cast(rays, ignored), world.sweep(Sphere{0.1F}, paths, ignored)}) {
    EXPECT_EQ(hits[0].body, row[3]);
    EXPECT_EQ(hits[1].body, row[1]);
  }
  for (const auto& hits : {world.cast_all(rays, ignored), world.sweep_all(Sphere{0.1F}, paths, ignored)})
    EXPECT_THAT(colliders_hit(hits[0]), testing::ElementsAre(std::pair(row[3], 0U), std::pair(row[4], 0U)));
  EXPECT_THAT(world.overlap(Box{{30, 0.1F, 0.1F}}, paths, ignored)[0], testing::ElementsAre(row[4], row[3]));
}

TEST_P(AllHits, AKernelFindsTheNearestOfThem) {
  RandomValues random_values;
  std::vector<BodyId> ignored;
  for (u32 i = 0; i < 40; ++i) {
    const vec3f place = random_values.point(1.2F);
    const BodyId id = world.add(i % 3 == 0 ? fixed(cube().surface(), place) : body(random_values.shape(i), place));
    if (i % 5 == 0) ignored.push_back(id);
  }
  std::vector<Ray> rays;
  for (u32 i = 0; i < 40; ++i) {
    const vec3f origin = 4 * normalize(random_values.point(1));
    rays.push_back({origin, 2 * (random_values.point(1.2F) - origin)});
  }
  const std::vector<std::vector<Hit>> all = world.cast_all(rays, ignored);
  const Buffer<samples::NearestHits> results(device, rays.size());
  commands.dispatch_over(samples::find_nearest_hits, {world.collision_query(commands), Buffer(device, rays), results},
                         results);
  commands.submit();
  const std::vector<samples::NearestHits> found = results.read();
  for (size_t i = 0; i < rays.size(); ++i) {
    EXPECT_EQ(colliders_hit(std::span(found[i].hits).first(found[i].count)),
              colliders_hit(std::span(all[i]).first(std::min<size_t>(all[i].size(), 3))))
        << i;
    EXPECT_EQ(found[i].first.body, all[i].empty() ? BodyId() : all[i][0].body) << i;
  }
  EXPECT_GT(std::ranges::count_if(all, [](const auto& hits) { return hits.size() > 3; }), 5);
}

WEFT_TEST_ON(AllHits, test::device_names());

}  // namespace
}  // namespace weft::rigid
