// Rays, sweeps and overlaps.
#include "world.hpp"

namespace weft::python {
namespace {

using GroupNames = std::optional<std::vector<std::string>>;

u32 mask_of(const formats::LiveWorld& live, const GroupNames& groups) { return groups ? live.groups(*groups) : ~0U; }

std::vector<rigid::BodyId> bodies_of(const std::vector<u64>& numbers) {
  std::vector<rigid::BodyId> bodies;
  std::ranges::transform(numbers, std::back_inserter(bodies), body_of);
  return bodies;
}

/// Each row is a position, a quaternion and a path.
std::vector<rigid::Placement> placements_of(const Rows<10>& rows, u32 mask) {
  std::vector<rigid::Placement> placements;
  for (std::size_t i = 0; i < rows.shape(0); ++i) placements.push_back({pose_in(rows, i), vector_in(rows, i, 7), mask});
  return placements;
}

/// Returns three arrays with a row for each hit: its body's handle; its point, its normal and its fraction; and its
/// deformable's serial, its triangle and its particle.
nb::tuple plain_hits(const std::vector<rigid::Hit>& hits) {
  std::vector<u64> bodies;
  std::vector<f32> rows;
  std::vector<u32> parts;
  for (const rigid::Hit& hit : hits) {
    bodies.push_back(number_of(hit.body));
    rows.insert(rows.end(),
                {hit.point.x, hit.point.y, hit.point.z, hit.normal.x, hit.normal.y, hit.normal.z, hit.fraction});
    parts.insert(parts.end(), {hit.deformable.serial, hit.triangle, hit.particle});
  }
  return nb::make_tuple(array_of(std::move(bodies)), array_of(std::move(rows), {hits.size(), 7}),
                        array_of(std::move(parts), {hits.size(), 3}));
}

/// Each row is an origin and a path.
nb::tuple cast_rays(GuardedWorld& guarded, const Rows<6>& rows, const GroupNames& groups,
                    const std::vector<u64>& ignored) {
  return plain_hits(guarded.with([&](formats::LiveWorld& live) {
    const u32 mask = mask_of(live, groups);
    std::vector<rigid::Ray> rays;
    for (std::size_t i = 0; i < rows.shape(0); ++i)
      rays.push_back({vector_in(rows, i, 0), vector_in(rows, i, 3), mask});
    return live.world().cast(rays, bodies_of(ignored));
  }));
}

nb::tuple sweep_shape(GuardedWorld& guarded, nb::handle shape, const Rows<10>& rows, const GroupNames& groups,
                      const std::vector<u64>& ignored) {
  const formats::SceneValue table = scene_value_of(shape);
  return plain_hits(guarded.with([&](formats::LiveWorld& live) {
    return live.world().sweep(live.shape(table), placements_of(rows, mask_of(live, groups)), bodies_of(ignored));
  }));
}

std::vector<std::vector<u64>> overlap_shape(GuardedWorld& guarded, nb::handle shape, const Rows<10>& rows,
                                            const GroupNames& groups, const std::vector<u64>& ignored) {
  const formats::SceneValue table = scene_value_of(shape);
  return guarded.with([&](formats::LiveWorld& live) {
    std::vector<std::vector<u64>> all;
    for (const std::vector<rigid::BodyId>& bodies :
         live.world().overlap(live.shape(table), placements_of(rows, mask_of(live, groups)), bodies_of(ignored)))
      std::ranges::transform(bodies, std::back_inserter(all.emplace_back()), number_of);
    return all;
  });
}

std::vector<std::vector<u32>> overlap_deformables(GuardedWorld& guarded, nb::handle shape, const Rows<10>& rows,
                                                  const GroupNames& groups) {
  const formats::SceneValue table = scene_value_of(shape);
  return guarded.with([&](formats::LiveWorld& live) {
    std::vector<std::vector<u32>> all;
    for (const std::vector<deformable::Id>& ids :
         live.world().overlap_deformables(live.shape(table), placements_of(rows, mask_of(live, groups))))
      std::ranges::transform(ids, std::back_inserter(all.emplace_back()), &deformable::Id::serial);
    return all;
  });
}

}  // namespace

void bind_world_queries(nb::class_<GuardedWorld>& world) {
  world.def("cast", &cast_rays, nb::arg(), nb::arg().none(), nb::arg())
      .def("sweep", &sweep_shape, nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def("overlap", &overlap_shape, nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def("overlap_deformables", &overlap_deformables, nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace weft::python
