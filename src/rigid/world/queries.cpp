#include "rigid/deformables/queries.hpp"

#include <numeric>

#include "collision/query_kernels.weft.hpp"
#include "rigid/world/world_state.hpp"

namespace weft::rigid {
namespace {

Buffer<BodyId> upload_sorted(const Device& device, std::span<const BodyId> bodies) {
  std::vector<BodyId> sorted(bodies.begin(), bodies.end());
  std::ranges::sort(sorted);
  return Buffer(device, sorted);
}

Buffer<Ray> upload_checked(const Device& device, std::span<const Ray> rays) {
  for (const Ray& ray : rays) {
    InputChecker("ray").finite("its origin", ray.origin);
    InputChecker("ray").finite("its path", ray.path);
  }
  return Buffer(device, rays);
}

/// Returns the groups that any of some rays or placements can hit.
u32 any_mask(const auto& queries) {
  u32 mask = 0;
  for (const auto& query : queries) mask |= query.mask;
  return mask;
}

struct Findings {
  std::vector<Finding> list;
  std::vector<Hit> hits;
};

/// Runs a batch of queries that `record(commands, log)` records, and runs it again if its findings did not fit.
Findings find_all(const Device& device, size_t queries, bool wants_hits, const auto& record) {
  // Eight findings for each query are enough for most batches.
  for (size_t capacity = std::min(8 * queries, max_elements<Hit>(device));;) {
    const Buffer<u32> count(device, 1);
    const Buffer<Finding> findings(device, capacity);
    const Buffer<Hit> hits(device, wants_hits ? capacity : 0);
    Commands commands(device);
    record(commands, FindingViews{count, findings, hits});
    commands.submit();
    capacity = count.read()[0];
    if (capacity <= findings.size())
      return {findings.first(capacity).read(), hits.first(wants_hits ? capacity : 0).read()};
  }
}

/// Returns each query's hits in order. Of those on the triangles or the hulls of one collider, or on one deformable,
/// only the first is kept.
std::vector<std::vector<Hit>> hits_by_query(const Findings& found, size_t queries) {
  std::vector<size_t> order(found.list.size());
  std::iota(order.begin(), order.end(), size_t{0});
  const auto collider_of = [&](size_t i) {
    return std::tuple(found.list[i].query, found.list[i].body, found.hits[i].collider, found.hits[i].deformable);
  };
  std::ranges::sort(order, {}, [&](size_t i) {
    return std::tuple(collider_of(i), found.hits[i].fraction, found.list[i].leaf.collider, found.list[i].leaf.triangle);
  });
  order.erase(std::ranges::unique(order, {}, collider_of).begin(), order.end());
  std::vector<std::vector<Hit>> hits(queries);
  for (const size_t i : order) hits[found.list[i].query].push_back(found.hits[i]);
  for (std::vector<Hit>& each : hits) std::ranges::sort(each, comes_before);
  return hits;
}

/// One batch of sweeps or overlaps.
class ShapeQueryBatch {
 public:
  enum class Targets { bodies, deformables, both };

  ShapeQueryBatch(World& world, Model& model, const Shape& shape, std::span<const Placement> placements,
                  std::span<const BodyId> ignored, Targets targets = Targets::both)
      : world_(world),
        model_(model),
        targets_(targets),
        mask_(any_mask(placements)),
        queries_(world.device(), placements.size()),
        ignored_(upload_sorted(world.device(), ignored)) {
    const InputChecker checker("query");
    const PreparedShape& prepared = ShapeInternals::prepare(shape, true, checker);
    if (!prepared.geometry.is_convex_solid()) checker.refuse("its shape cannot be a plane or a height field");
    std::vector<ShapeQuery> queries;
    for (const Placement& placement : placements) {
      queries.push_back({checker.pose("its pose", placement.pose) * prepared.pose,
                         checker.finite("its path", placement.path), placement.mask, placement.ignored});
    }
    queries_.write(queries);
    shape_ = model.upload_temporary(prepared);
  }

  std::vector<Hit> first_hits() {
    const Device& device = world_.device();
    const Buffer<Hit> hits(device, queries_.size());
    Commands commands(device);
    record(commands, true, false, {Buffer<u32>(device, 0), Buffer<Finding>(device, 0), hits});
    commands.submit();
    return hits.read();
  }

  Findings findings(bool sweeps) {
    return find_all(world_.device(), queries_.size(), sweeps,
                    [&](Commands& commands, const FindingViews& log) { record(commands, sweeps, true, log); });
  }

 private:
  void record(Commands& commands, bool sweeps, bool finds_all, const FindingViews& log) {
    const CollisionQueryViews colliders = world_.collision_query(commands);
    if (targets_ != Targets::deformables)
      commands.dispatch_over(query_shapes, {sweeps, finds_all, shape_, colliders, {ignored_}, queries_, log}, queries_);
    if (targets_ != Targets::bodies)
      record_shape_queries(commands, world_.deformable_query(commands, mask_),
                           {sweeps, finds_all, shape_, model_.views().pool}, queries_, log);
  }

  World& world_;
  const Model& model_;
  Targets targets_;
  u32 mask_;
  Geometry shape_;
  Buffer<ShapeQuery> queries_;
  Buffer<BodyId> ignored_;
};

std::vector<Placement> without_paths(std::span<const Placement> placements) {
  std::vector<Placement> still(placements.begin(), placements.end());
  for (Placement& placement : still) placement.path = {};
  return still;
}

/// Returns the handles that each query has found, in rising order and each once.
template <class HandleOf>
auto handles_by_query(const std::vector<Finding>& found, size_t queries, const HandleOf& handle_of) {
  std::vector<std::vector<std::invoke_result_t<HandleOf, Finding>>> handles(queries);
  for (const Finding& each : found) handles[each.query].push_back(handle_of(each));
  for (auto& each : handles) {
    std::ranges::sort(each);
    each.erase(std::ranges::unique(each).begin(), each.end());
    each.shrink_to_fit();
  }
  return handles;
}

/// `mask` holds the groups that any of the rays can hit.
void record_first_hits(World& world, Commands& commands, const View<Ray>& rays, const View<Hit>& hits,
                       std::span<const BodyId> ignored, u32 mask) {
  const CollisionQueryViews colliders = world.collision_query(commands);
  commands.dispatch_over(cast_rays, {colliders, {upload_sorted(commands.device(), ignored)}, rays, hits}, rays);
  record_nearer_hits(commands, world.deformable_query(commands, mask), rays, hits);
}

CollisionQueryViews record_query(Commands& commands, const Model& model, const View<Body>& bodies, f32 duration) {
  const ModelViews views = model.views();
  InputChecker("collision query").within("its duration", duration, 0);
  if (bodies.size() != views.bodies.size())
    fail("collision_query was given {} bodies, and `bodies()` has {}", bodies.size(), views.bodies.size());
  model.trees().record(commands, {bodies, views.colliders, views.pool}, {.seconds = duration});
  return {model.trees().broad_phase(views), views.colliders, model.kernels().sensors};
}

}  // namespace

bool Step::contains(BodyId body) const {
  if (context == nullptr) fail("contains needs a Step that a world has made");
  return context->model.registry().contains(body);
}

CollisionQueryViews Step::collision_query() const { return collision_query(bodies, 0); }

CollisionQueryViews Step::collision_query(const View<Body>& moving_bodies, f32 duration) const {
  if (context == nullptr) fail("collision_query needs a Step that a world has made");
  return record_query(commands, context->model, moving_bodies, duration);
}

CollisionQueryViews World::collision_query(Commands& commands) {
  // Within a callback the model is up to date already, and waiting for the step would never end.
  const Model& model = (state_ && state_->is_in_step ? state_->engine : state().current()).model;
  return record_query(commands, model, model.views().bodies, 0);
}

CollisionQueryViews World::collision_query(Commands& commands, const View<Body>& moving_bodies, f32 duration) {
  return record_query(commands, state().current().model, moving_bodies, duration);
}

std::vector<ColliderInfo> World::colliders() {
  const std::vector<Body> placed = bodies().read();
  const std::vector<ColliderData>& all = state().engine.model.registry().colliders;
  std::vector<ColliderInfo> infos(all.size());
  for (size_t i = 0; i < all.size(); ++i) {
    const ColliderData& data = all[i];
    if (data.body == none) continue;
    infos[i] = {.pose = placed[data.body].pose() * data.pose,
                .half_extents = data.geometry.half_extents(),
                .color = unpack4x8unorm(data.color).xyz(),
                .inner_radius = data.geometry.inner_radius,
                .type = data.geometry.type,
                .filter = data.filter,
                .body = {data.body, data.serial},
                .is_static = placed[data.body].motion == Motion::fixed,
                .is_sensor = data.has(ColliderData::sensor),
                .is_visible = !data.has(ColliderData::hidden),
                .has_color = data.has(ColliderData::has_color)};
  }
  return infos;
}

void World::cast(Commands& commands, const View<Ray>& rays, const View<Hit>& hits, std::span<const BodyId> ignored) {
  if (hits.size() != rays.size()) fail("cast was given {} rays, and room for {} hits", rays.size(), hits.size());
  record_first_hits(*this, commands, rays, hits, ignored, ~0U);
}

std::vector<Hit> World::cast(std::span<const Ray> rays, std::span<const BodyId> ignored) {
  const Buffer<Ray> on_device = upload_checked(device(), rays);
  const Buffer<Hit> hits(device(), rays.size());
  Commands commands(device());
  record_first_hits(*this, commands, on_device, hits, ignored, any_mask(rays));
  commands.submit();
  return hits.read();
}

std::vector<std::vector<Hit>> World::cast_all(std::span<const Ray> rays, std::span<const BodyId> ignored) {
  const Buffer<Ray> on_device = upload_checked(device(), rays);
  const Buffer<BodyId> sorted = upload_sorted(device(), ignored);
  const Findings found = find_all(device(), rays.size(), true, [&](Commands& commands, const FindingViews& log) {
    commands.dispatch_over(list_ray_hits, {collision_query(commands), {sorted}, on_device, log}, on_device);
    record_all_hits(commands, deformable_query(commands, any_mask(rays)), on_device, log);
  });
  return hits_by_query(found, rays.size());
}

std::vector<Hit> World::sweep(const Shape& shape, std::span<const Placement> placements,
                              std::span<const BodyId> ignored) {
  return ShapeQueryBatch(*this, state().current().model, shape, placements, ignored).first_hits();
}

std::vector<std::vector<Hit>> World::sweep_all(const Shape& shape, std::span<const Placement> placements,
                                               std::span<const BodyId> ignored) {
  ShapeQueryBatch batch(*this, state().current().model, shape, placements, ignored);
  return hits_by_query(batch.findings(true), placements.size());
}

std::vector<std::vector<BodyId>> World::overlap(const Shape& shape, std::span<const Placement> placements,
                                                std::span<const BodyId> ignored) {
  Model& model = state().current().model;
  ShapeQueryBatch batch(*this, model, shape, without_paths(placements), ignored, ShapeQueryBatch::Targets::bodies);
  return handles_by_query(batch.findings(false).list, placements.size(),
                          [&](const Finding& found) { return model.registry().id_of(found.body); });
}

std::vector<std::vector<DeformableId>> World::overlap_deformables(const Shape& shape,
                                                                  std::span<const Placement> placements) {
  ShapeQueryBatch batch(*this, state().current().model, shape, without_paths(placements), {},
                        ShapeQueryBatch::Targets::deformables);
  return handles_by_query(batch.findings(false).list, placements.size(),
                          [](const Finding& found) { return DeformableId{found.leaf.collider}; });
}

}  // namespace weft::rigid
