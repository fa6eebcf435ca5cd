// The broad phase: a world's colliders in two bounding volume hierarchies, one for what is static and one for the rest,
// and the ways to search them. src/rigid/collision/tree_kernels.hpp builds the trees.
//
// Each node has an escape link to the node that follows its whole subtree, so a search in a fixed order needs no stack
// (Smits, "Efficiency Issues for Ray Tracing", 1998). A search for a ray's first hit keeps a stack instead, so that it
// can visit the nearer child first. Boxes are tested by the slab method (Kay and Kajiya, "Ray Tracing Complex Scenes",
// 1986): the ray is inside the box from the latest t at which it enters an axis's slab to the earliest at which it
// leaves one.
#pragma once

#include <weft/detail/rigid/piece_surface.hpp>

namespace weft::rigid::detail {

/// An axis-aligned bounding box. The default is empty.
struct Aabb {
  vec3f low{large_float, large_float, large_float};
  vec3f high{-large_float, -large_float, -large_float};

  constexpr bool overlaps(Aabb other) const {
    return all(less_or_equal(low, other.high) & less_or_equal(other.low, high));
  }
};

constexpr Aabb merge(Aabb a, Aabb b) { return {min(a.low, b.low), max(a.high, b.high)}; }

/// Returns the box that holds a convex solid, grown by `margin`, all along `path`.
inline Aabb swept_aabb(Geometry shape, Pose pose, vec3f path, f32 margin) {
  const mat3x3f axes = to_matrix(pose.rotation);
  const vec3f half = shape.half_extents();
  const vec3f boxed = abs(axes[0]) * half.x + abs(axes[1]) * half.y + abs(axes[2]) * half.z;
  const vec3f extent = (shape.type == ShapeType::sphere ? half : boxed) + margin;
  return {pose.position - extent + min(path, 0.0F), pose.position + extent + max(path, 0.0F)};
}

struct alignas(16) BvhNode {
  static constexpr u32 leaf_bit = 1U << 31;

  packed_vec3f low;
  /// The first child, whose escape is the second. A leaf has `leaf_bit` and the index of its `BvhLeaf` here.
  u32 child = 0;
  packed_vec3f high;
  u32 escape = none;  ///< The node that follows this one's whole subtree.

  constexpr Aabb bounds() const { return {low, high}; }
  constexpr bool is_leaf() const { return child >= leaf_bit; }
  constexpr u32 leaf() const { return child - leaf_bit; }
};

struct BvhRoots {
  u32 moving = none;  ///< The last escape of this tree leads to the root of the other.
  u32 fixed = none;
};

struct BroadPhase {
  Uniform<BvhRoots> roots;
  Storage<BvhNode> nodes;
  Storage<BvhLeaf> leaves;
  Storage<Proxy> proxies;
  ShapePool pool;

  u32 first_node() const { return roots->moving != none ? roots->moving : roots->fixed; }

  /// Calls `visit(leaf)` for each leaf from `node` on whose nodes all pass `enters(index, bounds)`. It needs no stack.
  template <class Enters, class Visit>
  void traverse(u32 node, const Enters& enters, const Visit& visit) const {
    traverse_tree(nodes, node, enters, [&](u32 leaf) { visit(leaves[leaf]); });
  }

  /// The same for any tree, whose `visit` takes the index of a leaf.
  template <class Enters, class Visit>
  static void traverse_tree(Storage<BvhNode> tree, u32 node, const Enters& enters, const Visit& visit) {
    while (node != none) {
      const BvhNode here = tree[node];
      const bool is_in = enters(node, here.bounds());
      if (is_in && here.is_leaf()) visit(here.leaf());
      node = is_in && !here.is_leaf() ? here.child : here.escape;
    }
  }

  /// Replaces `hit` if the ray enters the leaf no later. With `thickens`, a moving sheet is met as its hulls.
  void intersect_leaf(BvhLeaf leaf, vec3f origin, vec3f path, LeafHit& hit, bool thickens = false) const {
    const Proxy& proxy = proxies[leaf.collider];
    if (proxy.faces_away_from(origin)) return;
    const Quat back = inverse(proxy.rotation);
    const vec3f from = back * (origin - vec3f(proxy.position));
    const vec3f along = back * path;
    PieceHit found{{}, leaf.triangle};
    if (pool.piece_entries(proxy.geometry) == 0 || (thickens && pool.is_sheet(proxy.geometry))) {
      found.entry = intersect_shape(pool, proxy.geometry, leaf.triangle, from, along);
    } else {
      const SlabTest slabs(from, along);
      found = intersect_piece(pool, proxy.geometry, from, along, hit.fraction,
                              [&](vec3f low, vec3f high) { return slabs.entry({low, high}); });
    }
    if (found.entry.t >= 0 && found.entry.t <= hit.fraction)
      hit = {proxy.rotation * found.entry.normal, {leaf.collider, found.triangle}, found.entry.t};
  }

  /// Returns the first hit from `node` on, among the colliders for which `accepts(index)` is true. With
  /// `stops_at_any_hit` it returns the first that it finds, which need not be the nearest.
  template <class Accepts>
  LeafHit cast(u32 node, vec3f origin, vec3f path, const Accepts& accepts, bool stops_at_any_hit = false) const {
    LeafHit hit;
    traverse_nearest_first(nodes, node, origin, path, hit.fraction, [&](u32 index) {
      const BvhLeaf leaf = leaves[index];
      if (accepts(leaf.collider)) intersect_leaf(leaf, origin, path, hit);
      return stops_at_any_hit && hit.is_hit();
    });
    return hit;
  }

  /// Calls `visit(index)` for each leaf of a tree whose box a ray enters within the fraction `reach` of its path, until
  /// that returns true. `visit` may lower `reach`.
  template <class Visit>
  static void traverse_nearest_first(Storage<BvhNode> tree, u32 node, vec3f origin, vec3f path, const f32& reach,
                                     const Visit& visit) {
    const SlabTest slabs(origin, path);
    // Each level of a tree uses up a bit of the 60 in a Morton code or the 26 in an index, so 96 places suffice.
    std::array<u32, 96> stack;
    u32 count = 0;
    if (node != none && tree[node].escape != none) stack[count++] = tree[node].escape;
    if (path == vec3f()) return;
    while (node != none) {
      const BvhNode here = tree[node];
      node = none;
      if (slabs.entry(here.bounds()) > reach) {
        // Something nearer was hit while this node was on the stack.
      } else if (here.is_leaf()) {
        if (visit(here.leaf())) break;
      } else {
        const BvhNode left = tree[here.child];
        const f32 to_left = slabs.entry(left.bounds());
        const f32 to_right = slabs.entry(tree[left.escape].bounds());
        if (min(to_left, to_right) <= reach) node = to_left <= to_right ? here.child : left.escape;
        if (max(to_left, to_right) <= reach) stack[count++] = to_left <= to_right ? left.escape : here.child;
      }
      if (node == none && count > 0) node = stack[--count];
    }
  }

  /// Tests a ray against boxes. With `half`, it tests a box of those half extents that moves along the ray.
  class SlabTest {
   public:
    SlabTest(vec3f origin, vec3f path, vec3f half = {})
        : from_low_(origin + half),
          from_high_(origin - half),
          inverse_(1 / select(path, vec3f(1e-18F), less_than(abs(path), vec3f(1e-18F)))) {}

    /// Returns the fraction of the path at which it enters the box, which is at least 0, or `large_float` for a miss.
    f32 entry(Aabb box) const {
      const vec3f a = (box.low - from_low_) * inverse_;
      const vec3f b = (box.high - from_high_) * inverse_;
      const vec3f in = min(a, b);
      const vec3f out = max(a, b);
      // The factor takes off about 16 units of rounding, so that a ray which grazes a box, or hits a flat one, enters
      // it.
      const f32 enters = max(max(in.x, in.y), max(in.z, 0.0F)) * 0.999999F;
      return enters <= min(min(out.x, out.y), out.z) ? enters : large_float;
    }

   private:
    vec3f from_low_;
    vec3f from_high_;
    vec3f inverse_;
  };
};

}  // namespace weft::rigid::detail
