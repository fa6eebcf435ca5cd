// Compares the media that two structures give to the nodes of one grid.
#pragma once

#include "fdtd/structure/structure.hpp"

namespace weft::fdtd {

/// Which nodes of the first structure are compared with which of the second.
struct NodePairs {
  Index first;
  Index end;
  std::optional<u32> mirrored_axis{};  ///< If it is set, a node is compared with its image across this axis.
  bool only_conductors = false;        ///< Whether edges differ only in how much of them a conductor takes.
};

struct MediaDifference {
  Node node;
  Subject shape;  ///< The shape that is most likely to cause it.
};

/// Returns a node whose media differ, which does not depend on the count of threads. It bisects the nodes until both
/// sides of a block have one owner, so the work follows the area of the interfaces.
std::optional<MediaDifference> find_difference(const Structure& first, const Structure& second, const NodePairs& pairs,
                                               u32 threads);

}  // namespace weft::fdtd
