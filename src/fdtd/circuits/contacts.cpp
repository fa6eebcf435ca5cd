#include "fdtd/circuits/contacts.hpp"

#include "fdtd/math/index_range.hpp"
#include "fdtd/structure/effective_medium.hpp"

namespace weft::fdtd {

GridVertex nearest_vertex(const YeeGrid& grid, const Point& point) {
  GridVertex vertex{};
  for (u32 a = 0; a < grid.dimensions(); ++a) {
    const GridAxis& axis = grid.axes[a];
    vertex[a] = axis.wraps_around({point[a], point[a]})
                    ? axis.nearest_unbounded_plane(point[a])
                    : static_cast<std::ptrdiff_t>(axis.nearest_symmetric_plane(point[a]));
  }
  return vertex;
}

std::optional<Node> edge_from(const YeeGrid& grid, const GridVertex& vertex, u32 axis) {
  Node edge{component_of(Field::electric, axis), {}};
  if (!grid.has(edge.component)) return {};
  for (u32 a = 0; a < 3; ++a) {
    const auto cells = static_cast<std::ptrdiff_t>(grid.axes[a].cells);
    const std::ptrdiff_t plane = grid.axes[a].is_periodic() ? (vertex[a] % cells + cells) % cells : vertex[a];
    if (plane < 0 || plane > (a == axis ? cells - 1 : cells)) return {};
    edge.index[a] = static_cast<size_t>(plane);
  }
  return edge;
}

Contacts::Contacts(const Structure& structure, const std::vector<Box>& regions)
    : structure_(structure), grid_(structure.grid) {
  for (size_t part = 0; part < regions.size(); ++part) {
    const GridVertex low = nearest_vertex(grid_, regions[part].min);
    const GridVertex high = nearest_vertex(grid_, regions[part].max);
    Index size;
    for (u32 a = 0; a < 3; ++a) size[a] = static_cast<size_t>(high[a] - low[a] + 1);
    for_each_index({}, size, [&](const Index& offset) {
      GridVertex vertex = low;
      for (u32 a = 0; a < 3; ++a) vertex[a] += static_cast<std::ptrdiff_t>(offset[a]);
      parts_.try_emplace(wrapped(vertex), std::array{part, part}).first->second[1] = part;
    });
  }
}

GridVertex Contacts::wrapped(GridVertex vertex) const {
  for (u32 a = 0; a < 3; ++a) {
    const auto cells = static_cast<std::ptrdiff_t>(grid_.axes[a].cells);
    if (grid_.axes[a].is_periodic()) vertex[a] = (vertex[a] % cells + cells) % cells;
  }
  return vertex;
}

bool Contacts::conducts(const Node& edge) const {
  return !grid_.is_updated(edge) || structure_.is_good_conductor(effective_medium_at(structure_, edge).conductivity);
}

bool Contacts::is_in_conductor(Point point, u32 axis) const {
  point = grid_.fold(point);
  const Owner owner = Structure::owner_at(structure_.objects_near({point, point}), point);
  return structure_.is_good_conductor(
      structure_.material_sample(owner, component_of(Field::electric, axis)).conductivity);
}

Contact Contacts::at(const GridVertex& vertex, size_t part) const {
  Point point{};
  for (u32 a = 0; a < grid_.dimensions(); ++a) {
    point[a] = grid_.axes[a].plane_position(vertex[a]);
    GridVertex below = vertex;
    --below[a];
    for (const std::optional<Node>& edge : {edge_from(grid_, vertex, a), edge_from(grid_, below, a)}) {
      if (edge && conducts(*edge)) return Contact::conductor;
    }
  }
  // Just under a curved surface, all the edges of a vertex may be cut.
  if (is_in_conductor(point, 0)) return Contact::conductor;
  const auto found = parts_.find(wrapped(vertex));
  return found == parts_.end() || found->second == std::array{part, part} ? Contact::none : Contact::lumped_part;
}

}  // namespace weft::fdtd
