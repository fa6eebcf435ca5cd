// The search for neighbours among things that have an extent, such as triangles that sweep through space. A `Grid`
// would need cells as large as the largest and fastest of them.
//
// The boxes are sorted along a Morton curve and become the leaves of a complete tree with four children to a node. Node
// n has the children 4 n + 1 to 4 n + 4, so the tree needs no links and a search needs no stack.
#pragma once

#include <weft/kernel.hpp>

namespace weft::deformable {

/// The default is empty.
struct alignas(16) TreeBox {
  packed_vec3f low{1e30F, 1e30F, 1e30F};
  u32 item = ~0U;  ///< What a leaf stands for.
  packed_vec3f high{-1e30F, -1e30F, -1e30F};
  u32 unused = 0;

  void include(vec3f point, f32 margin) {
    low = min(vec3f(low), point - margin);
    high = max(vec3f(high), point + margin);
  }

  bool overlaps(const TreeBox& other) const {
    return low.x <= other.high.x && other.low.x <= high.x && low.y <= other.high.y && other.low.y <= high.y &&
           low.z <= other.high.z && other.low.z <= high.z;
  }
};

struct BoxTree {
  Storage<TreeBox> nodes;

  /// Calls `visit(item)` for each leaf that overlaps `box`.
  template <class Visit>
  void for_each_overlap(const TreeBox& box, const Visit& visit) const {
    const u32 first_leaf = nodes.size() / 4;
    u32 node = 0;
    do {
      const bool is_in = nodes[node].overlaps(box);
      if (is_in && node < first_leaf) {
        node = 4 * node + 1;
      } else {
        if (is_in) visit(nodes[node].item);
        while (node != 0 && node % 4 == 0) node = node / 4 - 1;
        node += node != 0 ? 1U : 0U;
      }
    } while (node != 0);
  }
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
