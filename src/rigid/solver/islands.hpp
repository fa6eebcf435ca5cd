// The islands of the contact graph, as a lock-free union-find with path halving (Anderson and Woll, "Wait-free Parallel
// Algorithms for the Union-Find Problem", 1991). A parent always has a lower index than its child, and is only ever
// lowered. So each island's root is its lowest body, whatever the order of the invocations.
#pragma once

#include "rigid/step_data.hpp"

namespace weft::rigid {

struct Islands {
  MutStorage<GraphNode> graph_nodes;

  u32 root_of(u32 body) const {
    for (u32 parent = graph_nodes[body].parent.load(); parent != body; parent = graph_nodes[body].parent.load()) {
      const u32 above = graph_nodes[parent].parent.load();
      if (above != parent) graph_nodes[body].parent.fetch_min(above);
      body = above;
    }
    return body;
  }

  /// It climbs from the higher of the two and splices its path onto the lower, as Rem's algorithm does. So it stops
  /// where they meet, and never reads the root of a large island, for which all invocations would have to queue.
  void join(u32 a, u32 b) const {
    while (a != b) {
      const u32 low = min(a, b);
      const u32 high = max(a, b);
      u32 parent = graph_nodes[high].parent.load();
      if (parent > low) parent = graph_nodes[high].parent.fetch_min(low);
      a = parent == high ? low : parent;
      b = low;
    }
  }

  /// Restarts the time for which a body must be still before it sleeps.
  void disturb(u32 body) const {
    if (body != none) graph_nodes[body].flags.fetch_or(GraphNode::disturbed);
  }
};

}  // namespace weft::rigid
