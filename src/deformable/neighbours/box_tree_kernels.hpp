#pragma once

#include "deformable/neighbours/box_tree.hpp"

namespace weft::deformable {

struct MergeBoxesLayout {
  Storage<TreeBox> children;
  MutStorage<TreeBox> parents;
  MutStorage<TreeNode> nodes;  ///< Those of the parents.
};

inline void merge_box(MergeBoxesLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.parents.size()) return;
  TreeBox box;
  TreeNode node{};
  for (u32 k = 0; k < 4; ++k) {
    const TreeBox child = res.children[4 * i + k];
    box = {min(box.low, child.low), max(box.high, child.high)};
    for (u32 axis = 0; axis < 3; ++axis) {
      node.lows[axis][k] = child.low[axis];
      node.highs[axis][k] = child.high[axis];
    }
  }
  res.nodes[i] = node;
  res.parents[i] = box;
}

inline constexpr Compute<merge_box, 128> merge_boxes;

}  // namespace weft::deformable
