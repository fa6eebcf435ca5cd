#pragma once

#include <weft/commands.hpp>

#include "rigid/collision/tree_data.hpp"

namespace weft::rigid {

/// Each has one element for each leaf.
struct TreeLeaves {
  View<RankedAabb> boxes;
  View<u64> codes;  ///< Their Morton codes.
  View<u32> order;  ///< Their indices.
};

/// Records the sort of the leaves' codes and indices, and the building of a tree's nodes over them.
void record_nodes(Commands& commands, const TreeLeaves& leaves, TreeOffsets offsets, const View<BvhNode>& nodes,
                  const View<u32>& ranks);

}  // namespace weft::rigid
