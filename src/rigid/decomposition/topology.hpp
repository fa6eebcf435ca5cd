// How the triangles of a mesh are joined, whatever its indices say.
#pragma once

#include <span>

#include "rigid/decomposition/facet.hpp"

namespace weft::rigid::decomposition {

struct IndexedTriangle {
  std::array<Index, 3> corners{};
  Index number = 0;  ///< Its index in the user's mesh.
};

inline Corners corners_at(std::span<const Point> vertices, const IndexedTriangle& triangle) {
  return {vertices[triangle.corners[0]], vertices[triangle.corners[1]], vertices[triangle.corners[2]]};
}

/// Gives vertices that are within `tolerance` of each other one index, and leaves out the triangles that collapse.
std::vector<IndexedTriangle> weld_triangles(std::span<const Point> vertices,
                                            std::span<const std::array<Index, 3>> triangles, double tolerance);

/// Leaves one of each set of triangles with the same corners, such as the two sides of a double-sided face.
std::vector<IndexedTriangle> distinct_triangles(std::vector<IndexedTriangle> triangles);

/// A triangle's side, or a part of one.
struct HalfEdge {
  Index from = 0;
  Index to = 0;
  Index triangle = 0;

  std::pair<Index, Index> ends() const { return std::minmax(from, to); }
};

/// The edges of a set of triangles. A side that has no neighbour is divided at the ends of other such sides that lie
/// within `tolerance` of it, which closes T-junctions.
class Edges {
 public:
  Edges(std::span<const Point> vertices, std::span<const IndexedTriangle> triangles, double tolerance);

  /// Calls `visit` for each edge, with a span of the half-edges on it.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (size_t first = 0, last = 0; first < halves_.size(); first = last) {
      while (last < halves_.size() && halves_[last].ends() == halves_[first].ends()) ++last;
      visit(std::span(halves_).subspan(first, last - first));
    }
  }

 private:
  void sort();

  std::vector<HalfEdge> halves_;
};

struct ConnectedSet {
  std::vector<IndexedTriangle> triangles;
  bool was_mixed = false;  ///< Some of them had to be flipped.
};

/// Returns the sets of triangles that are joined by edges, or with `manifold_only` by edges that only two of them
/// share. In that case each set is also wound one way, if it can be.
std::vector<ConnectedSet> connected_sets(std::span<const IndexedTriangle> triangles, const Edges& edges,
                                         bool manifold_only);

/// Returns the loops of vertices along the edges that more triangles pass in one direction than in the other.
std::vector<std::vector<Index>> boundary_loops(const Edges& edges);

}  // namespace weft::rigid::decomposition
