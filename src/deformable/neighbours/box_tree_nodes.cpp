#include "deformable/neighbours/box_tree_nodes.hpp"

#include "neighbours/box_tree_kernels.weft.hpp"

namespace weft::deformable {
namespace {

std::size_t tree_nodes_for(u32 items) {
  std::size_t leaves = 1;
  while (leaves < items) leaves *= 4;
  return leaves + leaves / 3;
}

}  // namespace

BoxTreeNodes::BoxTreeNodes(Commands& commands, u32 items) : nodes_(commands.scratch<TreeBox>(tree_nodes_for(items))) {}

View<TreeBox> BoxTreeNodes::fit(Commands& commands) const {
  // A level of n nodes begins at n / 3.
  for (std::size_t count = leaves().size() / 4; count > 0; count /= 4) {
    const View<TreeBox> parents = nodes_.subspan(count / 3, count);
    commands.dispatch_over(merge_boxes, {nodes_.subspan(4 * count / 3, 4 * count), parents}, parents);
  }
  return nodes_;
}

}  // namespace weft::deformable
