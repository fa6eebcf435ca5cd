// Finds what the ends of lumped ports and elements touch on the grid.
#pragma once

#include <map>

#include "fdtd/structure/structure.hpp"

namespace weft::fdtd {

/// A vertex of the grid, by its plane on each axis. On a periodic axis the planes go on beyond both faces.
using GridVertex = std::array<std::ptrdiff_t, 3>;

/// What a vertex lies on, from the least binding to the most.
enum class Contact { none, lumped_part, conductor };

GridVertex nearest_vertex(const YeeGrid& grid, const Point& point);

/// Returns the edge that leads up an axis from a vertex, if the grid has one.
std::optional<Node> edge_from(const YeeGrid& grid, const GridVertex& vertex, u32 axis);

class Contacts {
 public:
  /// `regions` are the boxes of all lumped parts.
  Contacts(const Structure& structure, const std::vector<Box>& regions);

  /// Returns whether an edge lies in a conductor, or on a conducting wall.
  bool conducts(const Node& edge) const;

  bool is_in_conductor(Point point, u32 axis) const;

  /// The lumped part of that index does not count as touching itself.
  Contact at(const GridVertex& vertex, size_t part) const;

 private:
  GridVertex wrapped(GridVertex vertex) const;

  const Structure& structure_;
  const YeeGrid& grid_;
  std::map<GridVertex, std::array<size_t, 2>> parts_;  ///< The first and the last part that hold each vertex.
};

}  // namespace weft::fdtd
