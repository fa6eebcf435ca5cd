// The search for neighbours among things that have an extent, such as triangles that sweep through space. A `Grid`
// would need cells as large as the largest and fastest of them.
//
// The boxes are sorted along a Morton curve and become the leaves of a complete tree with four children to a node. The
// root is node 1, and node n has the children 4 n to 4 n + 3. So the tree needs no links, and a search needs no stack.
#pragma once

#include <bit>
#include <weft/kernel.hpp>

namespace weft::deformable {

/// The default is empty.
struct TreeBox {
  vec3f low{1e30F, 1e30F, 1e30F};
  vec3f high{-1e30F, -1e30F, -1e30F};

  void include(vec3f point, f32 margin) {
    low = min(low, point - margin);
    high = max(high, point + margin);
  }
};

/// The boxes of a node's four children, by axis. A search takes as long as its loads do, and these are only six.
struct TreeNode {
  std::array<vec4f, 3> lows;
  std::array<vec4f, 3> highs;

  /// Returns a bit for each child that overlaps the box.
  u32 overlaps(const TreeBox& box) const {
    vec4b is_in(true);
    for (u32 axis = 0; axis < 3; ++axis)
      is_in =
          is_in & less_or_equal(lows[axis], vec4f(box.high[axis])) & less_or_equal(vec4f(box.low[axis]), highs[axis]);
    return (is_in.x ? 1U : 0U) | (is_in.y ? 2U : 0U) | (is_in.z ? 4U : 0U) | (is_in.w ? 8U : 0U);
  }
};

/// Finds the leaves that overlap a box, a few at a time. The invocations of a subgroup can so search together, and then
/// work together on what they have found.
class TreeSearch {
 public:
  /// There are half as many nodes as leaves.
  TreeSearch(Storage<TreeNode> nodes, const TreeBox& box) : nodes_(nodes), box_(box) {}

  bool is_done() const { return node_ == 0; }

  /// Calls `visit(index)` for up to four more leaves.
  template <class Visit>
  void advance(const Visit& visit) {
    const u32 first_leaf = 2 * nodes_.size();
    u32 first = 4 * node_;
    u32 children = TreeNode(nodes_[node_]).overlaps(box_);
    if (first >= first_leaf) {
      for (u32 k = 0; k < 4; ++k)
        if ((children >> k & 1) != 0) visit(first - first_leaf + k);
      children = 0;
    }
    while (children == 0 && trail_ != vec2u()) {
      children = trail_.x & 15;
      trail_ = {trail_.x >> 4 | trail_.y << 28, trail_.y >> 4};
      first = first >> 2 & ~3U;
    }
    node_ = children != 0 ? first + static_cast<u32>(std::countr_zero(children)) : 0;
    trail_ = {trail_.x << 4 | (children & (children - 1)), trail_.y << 4 | trail_.x >> 28};
  }

 private:
  Storage<TreeNode> nodes_;
  TreeBox box_;
  u32 node_ = 1;  ///< The one whose children come next.
  vec2u trail_;   ///< For that node and each above it, four bits say which of its siblings still wait.
};

/// Returns a point's place on a Morton curve through cells of size 1, which repeats after 1024 cells on each axis.
inline u32 morton_key(vec3f point) {
  vec3u bits = vec3u(vec3i(floor(clamp(point, -1e9F, 1e9F)))) & 0x3ffU;
  bits = (bits | (bits << 16U)) & 0x30000ffU;
  bits = (bits | (bits << 8U)) & 0x300f00fU;
  bits = (bits | (bits << 4U)) & 0x30c30c3U;
  bits = (bits | (bits << 2U)) & 0x9249249U;
  return bits.x | (bits.y << 1U) | (bits.z << 2U);
}

}  // namespace weft::deformable
