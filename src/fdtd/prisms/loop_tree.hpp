#pragma once

#include <weft/outline.hpp>

#include "fdtd/structure/box_tree.hpp"
#include "fdtd/structure/solid.hpp"

namespace weft::fdtd {

/// A place on a line at which a count changes.
struct LineCrossing {
  double place;
  int change;
};

/// Loops in the plane z = 0, ready to be asked how often they wind around the points of a segment. Its time depends on
/// the edges near the segment, and hardly on the rest.
class LoopTree {
 public:
  explicit LoopTree(const std::vector<Outline::Loop>& loops);

  /// Returns the winding number just before a segment along x or y, and adds its changes within the segment. A line
  /// through a vertex counts as moved a little toward the higher coordinates.
  int add_crossings(const Segment& segment, std::vector<LineCrossing>& crossings) const;

  /// Returns whether an edge may meet a finite box in the plane.
  bool cuts(const Box& box) const;

 private:
  /// The edges from the vertex `first` to the vertex `last`. The chains are in depth-first order, so each comes just
  /// before the `size - 1` chains that it is divided into.
  struct Chain {
    Box bounds;
    size_t first;
    size_t last;
    size_t size;
  };

  Box add_chain(size_t first, size_t last);

  std::vector<Point> vertices_;  ///< Each loop's first comes again at its end.
  std::vector<Chain> chains_;
  std::vector<size_t> roots_;  ///< The chain of each whole loop.
  BoxTree loops_;
};

/// Returns whether the line through two points of the plane meets a finite box there.
bool line_meets(const Point& from, const Point& to, const Box& box);

}  // namespace weft::fdtd
