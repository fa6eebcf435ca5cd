#include "effects/pushes.hpp"

#include <weft/primitives.hpp>

#include "carry_kernels.weft.hpp"
#include "effects/grown_buffer.hpp"
#include "push_kernels.weft.hpp"

namespace weft::effects {

void Pushes::record_loads(const rigid::Step& step, const View<rigid::FieldLoad>& loads) const {
  step.commands.dispatch_over(carry_loads, {step.bodies, carried_, loads}, loads);
}

void Pushes::record_unloading(const rigid::Step& step) {
  grow(carried_, step.bodies.size());
  step.commands.dispatch_over(unload_bodies, {step.bodies, carried_}, step.bodies);
}

/// The sort is stable, so each body's sums go in the order of the particles.
void Pushes::record(Commands& commands, const View<Flight>& flights, const View<ParticlePush>& pushes,
                    WorldAccess& world_access) const {
  const View<rigid::Body>& bodies = world_access.step->bodies;
  const auto body_count = static_cast<u32>(bodies.size());
  const Buffer<u32> count = commands.scratch<u32>(1);
  const Buffer<u32> keys = commands.scratch<u32>(pushes.size());
  const View<u32> order = commands.scratch<u32>(pushes.size()).first(count);
  zero(commands, count);
  commands.dispatch_over(write_push_keys, {body_count, flights, pushes, keys, count}, flights);
  iota(commands, order);
  sort_by_key(commands, keys.first(count), order, {.end_bit = static_cast<u32>(std::bit_width(body_count))});

  const Buffer<u32> pushed = commands.scratch<u32>(pushes.size());
  const Buffer<u32> pushed_count = commands.scratch<u32>(1);
  const auto sums_by_body = [&]<class T>(const View<T>& sorted, const auto& sum) {
    const Buffer<T> totals = commands.scratch<T>(pushes.size());
    reduce_by_key(commands, keys.first(count), sorted, pushed, totals, pushed_count, sum);
    return totals.first(pushed_count);
  };
  const Buffer<BodyShares> shares = commands.scratch<BodyShares>(body_count);
  const View<BodyLoad> loads = commands.scratch<BodyLoad>(pushes.size()).first(count);
  commands.dispatch_over(list_loads, {order, pushes, bodies, loads}, order);
  const View<BodyLoad> total_loads = sums_by_body(loads, load_sum);
  commands.dispatch_over(load_bodies, {pushed.first(pushed_count), total_loads, carried_, shares}, total_loads);

  world_access.keep_unpushed(commands);
  const View<BodyPush> sorted = commands.scratch<BodyPush>(pushes.size()).first(count);
  commands.dispatch_over(
      list_unforeseen_pushes,
      {world_access.step->seconds, order, shares, world_access.starts(), world_access.unpushed(), pushes, sorted},
      order);
  const View<BodyPush> totals = sums_by_body(sorted, push_sum);
  commands.dispatch_over(push_bodies, {totals, bodies, shares}, totals);
  commands.dispatch_over(follow_giving_bodies, {pushes, shares, flights}, flights);
}

std::vector<SavedLoad> Pushes::save() const {
  std::vector<SavedLoad> loads;
  for (u32 body = 0; const Carried& carried : carried_.read()) {
    if (carried.load.mass > 0 || carried.last_mass > 0) loads.push_back({body, carried});
    ++body;
  }
  return loads;
}

void Pushes::restore(std::span<const SavedLoad> loads, size_t bodies) {
  grow(carried_, bodies);
  std::vector<Carried> all(carried_.size());
  for (const auto& [body, carried] : loads) {
    if (body < all.size()) all[body] = carried;
  }
  carried_.write(all);
}

}  // namespace weft::effects
