// The broad phase's search for pairs of leaves whose boxes overlap. Each moving collider traverses the trees, counts
// its pairs, and keeps the first few. After a scan of the counts it lists them, so their order is the same on every
// run. Only one with more pairs than it could keep traverses the trees again. Of two moving leaves, the one of lower
// rank finds the pair (see tree_kernels.hpp).
#pragma once

#include "rigid/device_types.hpp"
#include "rigid/solver/joint.hpp"

namespace weft::rigid {

struct PairLayout {
  Constant<bool> lists;
  Uniform<u32> first_leaf_node;  ///< The node of the moving tree's first leaf.
  BroadPhase broad_phase;
  Storage<u32> ranks;
  Exclusions exclusions;
  MutStorage<u32> counts;      ///< Each moving leaf's number of pairs.
  Storage<u32> offsets;        ///< When the kernel `lists`, these are their exclusive sums.
  MutStorage<BvhLeaf> others;  ///< It has the first leaf that each one found, then the second, and so on.
  MutStorage<ContactKey> pairs;
};

inline bool reaches_plane(Aabb box, Pose plane) {
  const vec3f normal = plane.rotation * vec3f(0, 1, 0);
  return dot(normal, select(box.high, box.low, greater_than(normal, vec3f())) - plane.position) <= 0;
}

inline void find_pairs_of_leaf(PairLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.counts.size()) return;
  const BvhNode own = res.broad_phase.nodes[*res.first_leaf_node + i];
  const u32 rank = res.ranks[*res.first_leaf_node + i];
  const u32 collider = res.broad_phase.leaves[own.leaf()].collider;
  const Filter filter = res.broad_phase.proxies[collider].filter;
  const u32 body = res.broad_phase.proxies[collider].body;
  const u32 flags = res.broad_phase.proxies[collider].flags;
  const u32 moving_root = res.broad_phase.roots->moving;

  const u32 room = res.others.size() / res.counts.size();
  u32 count = 0;
  const auto add = [&](BvhLeaf leaf) {
    if (!res.lists && count < room) res.others[count * res.counts.size() + i] = leaf;
    if (res.lists && res.offsets[i] + count < res.pairs.size()) {
      const bool is_first = collider < leaf.collider || res.broad_phase.proxies[leaf.collider].has(Proxy::fixed);
      res.pairs[res.offsets[i] + count] =
          is_first ? ContactKey{collider, leaf.collider, leaf.triangle} : ContactKey{leaf.collider, collider};
    }
    ++count;
  };
  if (res.lists && res.counts[i] <= room) {
    while (count < res.counts[i]) add(res.others[count * res.counts.size() + i]);
    return;
  }

  // A collider that meets nothing, such as that which shows a wheel, is spared the search.
  const u32 first_node = filter.groups != 0 && filter.mask != 0 ? moving_root : none;
  const auto enters = [&](u32 node, Aabb box) {
    const bool is_higher = res.ranks[node] > rank;
    return box.overlaps(own.bounds()) && (node < moving_root || is_higher);
  };
  res.broad_phase.traverse(first_node, enters, [&](BvhLeaf leaf) {
    const Proxy& other = res.broad_phase.proxies[leaf.collider];
    const bool may_push = ((flags | other.flags) & (Proxy::sensor | Proxy::dynamic)) == Proxy::dynamic;
    const bool may_sense = ((flags ^ other.flags) & Proxy::sensor) != 0;
    if (other.body == body || !(may_push || may_sense) || !filter.meets(other.filter)) return;
    if (other.geometry.type == ShapeType::plane && !reaches_plane(own.bounds(), other.pose())) return;
    if (!res.exclusions.has(body, other.body)) add(leaf);
  });
  if (!res.lists) res.counts[i] = count;
}

/// Bodies in one heap can have more pairs than a word can count, so the sum saturates.
inline u32 add_up_to_limit(u32 a, u32 b) { return min(a + b, 0x7fffffffU); }

inline constexpr Compute<find_pairs_of_leaf, 64> find_pairs;
inline constexpr Operator<add_up_to_limit> limited_sum;

}  // namespace weft::rigid
