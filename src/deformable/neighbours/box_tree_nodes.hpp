#pragma once

#include <weft/commands.hpp>

#include "deformable/neighbours/box_tree.hpp"

namespace weft::deformable {

/// The nodes of a tree of boxes, in scratch memory of a list.
class BoxTreeNodes {
 public:
  BoxTreeNodes(Commands& commands, u32 items);

  /// There are at least as many as items. Write them all, with empty boxes after the last item.
  View<TreeBox> leaves() const { return boxes_.subspan(boxes_.size() / 2); }

  /// Records the fit of all other nodes to the leaves, and returns what a `TreeSearch` takes.
  View<TreeNode> fit(Commands& commands) const;

 private:
  Buffer<TreeBox> boxes_;
};

}  // namespace weft::deformable
