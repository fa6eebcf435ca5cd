// Builds a linear BVH over leaves in Morton order, as in Karras, "Maximizing Parallelism in the Construction of BVHs,
// Octrees, and k-d Trees" (2012), with the escape links of Prokopenko and Lebrun-Grandié, "Revising Apetrei's bounding
// volume hierarchy construction algorithm to allow stackless traversal" (2024).
//
// Karras's δ(i, j), here `common_prefix`, is the number of leading bits that the codes of the sorted leaves i and j
// share. Inner node i covers a run of leaves with one end at i. The run goes in the direction d in which δ(i, i + d) is
// greater, for as long as δ stays above δ(i, i − d), and it splits where δ falls to that of the whole run. Each node
// finds both places by binary search, with no need for any other node.
//
// WGSL's atomics order nothing, so boxes cannot be passed up the tree within a dispatch. Instead a pyramid of boxes
// over runs of 8, 64, … leaves is built with one dispatch for each level, and each node merges the few that make up its
// run.
#pragma once

#include "rigid/collision/tree_data.hpp"

namespace weft::rigid {

/// A wider fan takes fewer dispatches, and makes each node merge more boxes: up to 14 on each level with 8.
inline constexpr u32 pyramid_fan = 8;

/// A pair is found by its leaf of lower rank, so a huge body does not walk through thousands of small ones.
/// The high bits of a rank are a class of size, and the rest the place in Morton order.
inline constexpr u32 order_bits = 26;

inline bool is_lower_code(u64 a, u64 b) { return a < b; }
inline constexpr Comparator<is_lower_code> morton_order;

struct MortonLayout {
  Uniform<f32> leaf_size;
  Storage<BvhLeaf> leaves;
  Storage<Proxy> proxies;
  ShapePool pool;
  MutStorage<RankedAabb> boxes;
  MutStorage<vec2u> codes;
  MutStorage<u32> order;
};

inline void compute_morton_code(MortonLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.leaves.size()) return;
  const BvhLeaf leaf = res.leaves[i];
  const Proxy proxy = res.proxies[leaf.collider];
  Aabb box{vec3f(-large_float), vec3f(large_float)};
  if (leaf.triangle != none) {
    box = {};
    for (const vec3f corner : res.pool.triangle(proxy.geometry, leaf.triangle))
      box = merge(box, Aabb{proxy.pose() * corner - proxy.margin, proxy.pose() * corner + proxy.margin});
  } else if (proxy.geometry.type != ShapeType::plane) {
    box = swept_aabb(proxy.geometry, proxy.pose(), proxy.displacement, proxy.margin);
  }
  // The class is half of a float's exponent, so each is four times the size of the one before. The factor 0.4 puts a
  // typical leaf in the middle of one, and the clamp leaves the six bits that a rank has for it.
  const u32 size_class = std::bit_cast<u32>(0.4F * length(box.high - box.low) / *res.leaf_size) >> 24;
  res.boxes[i] = {box.low, (clamp(size_class, 32U, 95U) - 32) << order_bits, box.high};
  res.codes[i] = morton_code(0.5F * (box.low + box.high), *res.leaf_size);
  res.order[i] = i;
}

struct PyramidBaseLayout {
  Storage<RankedAabb> boxes;
  Storage<u32> order;
  MutStorage<RankedAabb> base;
};

inline void copy_leaf_bounds(PyramidBaseLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.base.size()) return;
  RankedAabb box = res.boxes[res.order[i]];
  box.rank |= i;
  res.base[i] = box;
}

struct PyramidLevelLayout {
  Uniform<vec2u> below;  ///< Where the level below starts and ends. This one follows it.
  MutStorage<RankedAabb> pyramid;
};

inline void merge_level_bounds(PyramidLevelLayout res, Invocation ctx) {
  const u32 first = res.below->x + ctx.global_id.x * pyramid_fan;
  if (first + pyramid_fan > res.below->y) return;
  RankedAabb box;
  WEFT_UNROLL for (u32 i = 0; i < pyramid_fan; ++i) box = merge(box, res.pyramid[first + i]);
  res.pyramid[res.below->y + ctx.global_id.x] = box;
}

struct NodeLayout {
  Uniform<TreeOffsets> offsets;
  Storage<vec2u> codes;
  Storage<u32> order;
  Storage<RankedAabb> pyramid;
  MutStorage<BvhNode> nodes;
  MutStorage<u32> ranks;  ///< The highest rank among each node's leaves.

  i32 last() const { return static_cast<i32>(codes.size()) - 1; }

  /// Returns the length of the prefix that two leaves' codes share, or −1 if `j` is no leaf. Equal codes go on with
  /// their indices.
  i32 common_prefix(i32 i, i32 j) const {
    i32 bits = -1;
    if (j >= 0 && j <= last()) {
      const vec2u differ = codes[i] ^ codes[j];
      bits = differ.y != 0   ? std::countl_zero(differ.y)
             : differ.x != 0 ? 32 + std::countl_zero(differ.x)
                             : 64 + std::countl_zero(static_cast<u32>(i ^ j));
    }
    return bits;
  }

  u32 inner_node(i32 i) const { return offsets->first_node + static_cast<u32>(i); }
  u32 leaf_node(i32 i) const { return inner_node(last() + i); }

  u32 escape_after(i32 leaf) const {
    if (leaf == last()) return offsets->last_escape;
    return common_prefix(leaf + 1, leaf + 2) > common_prefix(leaf + 1, leaf) ? inner_node(leaf + 1)
                                                                             : leaf_node(leaf + 1);
  }

  RankedAabb bounds_of(u32 begin, u32 end) const {
    RankedAabb box;
    u32 start = 0;
    for (u32 size = codes.size(); begin < end; size /= pyramid_fan) {
      for (; begin < end && begin % pyramid_fan != 0; ++begin) box = merge(box, pyramid[start + begin]);
      for (; begin < end && end % pyramid_fan != 0; --end) box = merge(box, pyramid[start + end - 1]);
      begin /= pyramid_fan;
      end /= pyramid_fan;
      start += size;
    }
    return box;
  }

  /// Returns the most steps from `i`, below `limit`, at which a leaf shares more than `bits` with it. `limit` is a
  /// power of two.
  i32 steps_sharing(i32 i, i32 direction, i32 limit, i32 bits) const {
    i32 steps = 0;
    for (i32 stride = limit / 2; stride > 0; stride /= 2) {
      if (common_prefix(i, i + (steps + stride) * direction) > bits) steps += stride;
    }
    return steps;
  }

  void put(u32 node, RankedAabb box, u32 child, i32 last_leaf) const {
    nodes[node] = {box.low, child, box.high, escape_after(last_leaf)};
    ranks[node] = box.rank;
  }
};

inline void build_node(NodeLayout res, Invocation ctx) {
  const auto i = static_cast<i32>(ctx.global_id.x);
  if (i > res.last()) return;
  res.put(res.leaf_node(i), res.pyramid[i], BvhNode::leaf_bit + res.offsets->first_leaf + res.order[i], i);
  if (i == res.last()) return;

  const i32 direction = res.common_prefix(i, i + 1) > res.common_prefix(i, i - 1) ? 1 : -1;
  const i32 outside = res.common_prefix(i, i - direction);
  i32 limit = 2;
  while (res.common_prefix(i, i + limit * direction) > outside) limit *= 2;
  const i32 j = i + res.steps_sharing(i, direction, limit, outside) * direction;
  const i32 split = i + res.steps_sharing(i, direction, limit, res.common_prefix(i, j)) * direction + min(direction, 0);
  const i32 first = min(i, j);
  const i32 last = max(i, j);
  res.put(res.inner_node(i), res.bounds_of(static_cast<u32>(first), static_cast<u32>(last) + 1),
          split == first ? res.leaf_node(split) : res.inner_node(split), last);
}

inline constexpr Compute<compute_morton_code, 64> compute_morton_codes;
inline constexpr Compute<copy_leaf_bounds, 64> build_pyramid_base;
inline constexpr Compute<merge_level_bounds, 64> build_pyramid_level;
inline constexpr Compute<build_node, 64> build_nodes;

}  // namespace weft::rigid
