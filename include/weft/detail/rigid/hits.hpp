// What a query can hit, and the order of its hits.
#pragma once

#include <weft/detail/rigid/broad_phase.hpp>

namespace weft::rigid::detail {

constexpr bool is_same_body(BodyId a, BodyId b) { return a.index == b.index && a.serial == b.serial; }

/// Returns whether a ray or a shape with this mask can hit the collider. Queries pass through sensors, through the body
/// `ignored`, and through those for which `ignores(BodyId)` is true.
template <class Ignores>
bool blocks(const ColliderData& collider, u32 mask, BodyId ignored, const Ignores& ignores) {
  if (collider.has(ColliderData::sensor) || (collider.filter.groups & mask) == 0) return false;
  const BodyId body{collider.body, collider.serial};
  return !is_same_body(body, ignored) && !ignores(body);
}

/// Returns the node at which a ray's search starts, or `none` for a ray that is not finite or has no length.
inline u32 first_node_for(const BroadPhase& broad_phase, Ray ray) {
  return all(isfinite(ray.origin) & isfinite(ray.path)) && ray.path != vec3f() ? broad_phase.first_node() : none;
}

/// Hits are in the order of their fractions, then of their bodies' indices, and then of their colliders' places.
/// Deformables follow the bodies in the order of their handles, and a miss comes last.
constexpr bool comes_before(Hit a, Hit b) {
  if (a.fraction != b.fraction) return a.fraction < b.fraction;
  if (a.deformable.serial != b.deformable.serial && a.body.index == b.body.index)
    return a.deformable.serial - 1 < b.deformable.serial - 1;
  return a.body.index != b.body.index ? a.body.index < b.body.index : a.collider < b.collider;
}

/// Keeps the first `count` of `hits` in order, with one for each collider. The last drops out if there is no room.
template <std::size_t N>
void insert_hit(std::array<Hit, N>& hits, u32& count, Hit hit) {
  constexpr u32 capacity = N;
  u32 slot = 0;
  while (slot < count && (hits[slot].body.index != hit.body.index || hits[slot].collider != hit.collider)) ++slot;
  slot = min(slot, capacity - 1);
  if (slot < count && !comes_before(hit, hits[slot])) return;
  count = max(count, slot + 1);
  for (; slot > 0 && comes_before(hit, hits[slot - 1]); --slot) hits[slot] = hits[slot - 1];
  hits[slot] = hit;
}

}  // namespace weft::rigid::detail
