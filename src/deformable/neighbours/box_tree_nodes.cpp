#include "deformable/neighbours/box_tree_nodes.hpp"

#include "neighbours/box_tree_kernels.weft.hpp"

namespace weft::deformable {
namespace {

std::size_t tree_nodes_for(u32 items) {
  std::size_t leaves = 4;
  while (leaves < items) leaves *= 4;
  return 2 * leaves;
}

}  // namespace

BoxTreeNodes::BoxTreeNodes(Commands& commands, u32 items) : boxes_(commands.scratch<TreeBox>(tree_nodes_for(items))) {}

View<TreeNode> BoxTreeNodes::fit(Commands& commands) const {
  const Buffer<TreeNode> nodes = commands.scratch<TreeNode>(leaves().size() / 2);
  // A level of n nodes begins at n.
  for (std::size_t count = leaves().size() / 4; count > 0; count /= 4) {
    const View<TreeBox> parents = boxes_.subspan(count, count);
    commands.dispatch_over(merge_boxes, {boxes_.subspan(4 * count, 4 * count), parents, nodes.subspan(count, count)},
                           parents);
  }
  return nodes;
}

}  // namespace weft::deformable
