#pragma once

#include <span>

#include "rigid/decomposition/facet.hpp"

namespace weft::rigid::decomposition {

double distance_to(const Corners& triangle, const Point& point);

/// A bounding volume hierarchy over the facets of a shell, of which there must be at least one.
class FacetTree {
 public:
  explicit FacetTree(std::span<const Facet> facets);

  struct Nearest {
    double distance = 0;
    const Corners* triangle = nullptr;
  };

  /// Returns the nearest facet, or the first that it finds within `enough`. Facets beyond `limit` do not count, and if
  /// there is no other, the result has that distance and no triangle.
  Nearest nearest(const Point& point, double enough, double limit) const;

  /// Returns whether the facets, which must be closed and face outward, wind around the point.
  bool contains(const Point& point) const;

  /// Returns how many facets all queries so far have tested.
  size_t tests() const { return tests_; }

 private:
  struct Node {
    Bounds bounds;
    size_t first = 0;  ///< A leaf holds the triangles from `first` to before `last`.
    size_t last = 0;
    size_t second_child = 0;  ///< It is 0 for a leaf. The first child is the next node.
  };

  void build(size_t first, size_t last);
  void search(size_t index, const Point& point, double enough, Nearest& best) const;
  int crossings(size_t index, const Point& origin) const;

  std::vector<Corners> triangles_;
  std::vector<Node> nodes_;
  mutable size_t tests_ = 0;
};

}  // namespace weft::rigid::decomposition
