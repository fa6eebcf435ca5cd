#pragma once

#include "deformable/neighbours/box_tree.hpp"

namespace weft::deformable {

struct MergeBoxesLayout {
  Storage<TreeBox> children;
  MutStorage<TreeBox> parents;
};

inline void merge_box(MergeBoxesLayout res, Invocation ctx) {
  const u32 i = ctx.global_id.x;
  if (i >= res.parents.size()) return;
  TreeBox box;
  for (u32 child = 4 * i; child < 4 * i + 4; ++child) {
    box.low = min(vec3f(box.low), vec3f(res.children[child].low));
    box.high = max(vec3f(box.high), vec3f(res.children[child].high));
  }
  res.parents[i] = box;
}

inline constexpr Compute<merge_box, 128> merge_boxes;

}  // namespace weft::deformable
