#include "effects/flights.hpp"

#include <weft/primitives.hpp>

#include "collision_kernels.weft.hpp"
#include "effects/compiler/collisions.hpp"
#include "push_kernels.weft.hpp"

namespace weft::effects {
namespace {

/// The sort is stable, so each body's pushes are summed in the order of the particles.
void record_pushes(Commands& commands, const View<Flight>& flights, const View<BodyPush>& pushes,
                   const View<rigid::Body>& bodies) {
  const auto body_count = static_cast<u32>(bodies.size());
  const Buffer<u32> count = commands.scratch<u32>(1);
  const Buffer<u32> pushed = commands.scratch<u32>(1);
  const Buffer<u32> keys = commands.scratch<u32>(pushes.size());
  const View<u32> order = commands.scratch<u32>(pushes.size()).first(count);
  const View<BodyPush> sorted = commands.scratch<BodyPush>(pushes.size()).first(count);
  const Buffer<BodyPush> totals = commands.scratch<BodyPush>(pushes.size());
  const Buffer<f32> shares = commands.scratch<f32>(body_count);
  zero(commands, count);
  commands.dispatch_over(write_push_keys, {body_count, flights, pushes, keys, count}, flights);
  iota(commands, order);
  sort_by_key(commands, keys.first(count), order, {.end_bit = static_cast<u32>(std::bit_width(body_count))});
  gather(commands, order, pushes, sorted);
  reduce_by_key(commands, keys.first(count), sorted, commands.scratch<u32>(pushes.size()), totals, pushed, push_sum);
  commands.dispatch_over(push_bodies, {totals.first(pushed), bodies, shares}, totals.first(pushed));
  commands.dispatch_over(follow_giving_bodies, {pushes, shares, flights}, flights);
}

}  // namespace

void record_flights(Commands& commands, const Effect& effect, const View<Flight>& flights,
                    const View<Obstacle>& obstacles, bool may_push, WorldAccess& world_access) {
  const auto& [query, bodies, rewound] = world_access.colliders(commands);
  const bool pushes_bodies = may_push && has_mass(effect) && !bodies.empty();
  const Buffer<BodyPush> pushes = commands.scratch<BodyPush>(pushes_bodies ? flights.size() * pushes_each : 0);
  commands.dispatch_over(fly_particles,
                         {has_radius(effect), pushes_bodies, count_collisions(effect), query, bodies,
                          world_access.unpushed(), rewound, obstacles, flights, pushes},
                         flights);
  if (!pushes_bodies) return;
  world_access.keep_unpushed(commands);
  record_pushes(commands, flights, pushes, bodies);
}

}  // namespace weft::effects
