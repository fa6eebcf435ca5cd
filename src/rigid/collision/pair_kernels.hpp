// The broad phase: each moving collider walks the trees twice, to count its pairs and then to list them.
#pragma once

#include "rigid/collision/space.hpp"
#include "rigid/solver/joint.hpp"

namespace weft::rigid {

struct PairLayout {
  Constant<bool> lists;
  Uniform<u32> first_leaf_node;  ///< Of the moving tree.
  Space space;
  Storage<u32> ranks;
  Exclusions exclusions;
  MutStorage<u32> counts;  ///< For each moving leaf; when it `lists`, their exclusive sums.
  MutStorage<ContactKey> pairs;
};

inline bool reaches_plane(Bounds box, Pose plane) {
  const vec3f normal = plane.rotation * vec3f(0, 1, 0);
  return dot(normal, select(box.high, box.low, greater_than(normal, vec3f())) - plane.position) <= 0;
}

inline void find_pairs_of_leaf(PairLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.counts.size()) return;
  const Node own = res.space.nodes[*res.first_leaf_node + i];
  const u32 rank = res.ranks[*res.first_leaf_node + i];
  const u32 part = res.space.leaves[own.leaf()].part;
  const Filter filter = res.space.proxies[part].filter;
  const u32 body = res.space.proxies[part].body;
  const u32 flags = res.space.proxies[part].flags;
  const u32 moving_root = res.space.roots->moving;

  u32 next = res.lists ? res.counts[i] : 0;
  const auto enters = [&](u32 node, Bounds box) {
    const bool is_higher = res.ranks[node] > rank;
    return box.overlaps(own.bounds()) && (node < moving_root || is_higher);
  };
  res.space.walk(moving_root, enters, [&](Leaf leaf) {
    const Proxy& other = res.space.proxies[leaf.part];
    const bool may_push = ((flags | other.flags) & (Proxy::senses | Proxy::dynamic)) == Proxy::dynamic;
    const bool may_sense = ((flags ^ other.flags) & Proxy::senses) != 0;
    if (other.body == body || !(may_push || may_sense) || !filter.meets(other.filter)) return;
    if (other.geometry.form == Form::plane && !reaches_plane(own.bounds(), other.pose())) return;
    if (res.exclusions.has(body, other.body)) return;
    if (res.lists && next < res.pairs.size()) {
      const bool is_first = part < leaf.part || other.has(Proxy::fixed);
      res.pairs[next] = is_first ? ContactKey{part, leaf.part, leaf.triangle} : ContactKey{leaf.part, part};
    }
    ++next;
  });
  if (!res.lists) res.counts[i] = next;
}

/// Bodies in one heap can have more pairs than a word can count.
inline u32 add_up_to_limit(u32 a, u32 b) { return min(a + b, 0x7fffffffU); }

inline constexpr Compute<find_pairs_of_leaf, 64> find_pairs;
inline constexpr Operator<add_up_to_limit> limited_sum;

}  // namespace weft::rigid
