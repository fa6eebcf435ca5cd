// The box in which a plane wave exists.
#pragma once

#include "fdtd/grid/yee_grid.hpp"
#include "fdtd/math/index_range.hpp"

namespace weft::fdtd {

/// The planes of the box's faces, on each axis. An open face has none.
using Faces = std::array<std::array<std::optional<size_t>, 2>, 3>;

Faces faces_of(const YeeGrid& grid, const PlaneWave& wave, const Subject& subject);

bool has_sides(const Faces& faces, u32 along);

inline bool is_wall(Boundary end) { return end == Boundary::pec || end == Boundary::pmc; }

Box region_within(const YeeGrid& grid, const Faces& faces);

/// Calls `visit(axis, side, E on that face, the H half a cell outside it that crosses E)`.
template <class Visit>
void for_face_nodes(const YeeGrid& grid, const Faces& faces, const Visit& visit) {
  for_each_index({}, {2, 2, grid.dimensions()}, [&](const Index& face) {
    const auto a = static_cast<u32>(face[2]);
    const size_t side = face[1];
    const u32 c = (a + 1 + static_cast<u32>(face[0])) % 3;
    const Component e = component_of(Field::electric, c);
    if (!faces[a][side] || !grid.has(e)) return;
    const size_t plane = *faces[a][side];
    Index first;
    Index end;
    for (u32 b = 0; b < 3; ++b) {
      first[b] = b == a ? plane : faces[b][0].value_or(0);
      end[b] = b == a ? plane + 1 : faces[b][1] ? *faces[b][1] + (is_staggered(e, b) ? 0 : 1) : grid.axes[b].nodes;
    }
    for_each_index(first, end, [&](const Index& index) {
      Node beside{component_of(Field::magnetic, 3 - a - c), index};
      beside.index[a] = side == 0 ? plane - 1 : plane;
      visit(a, side, Node{e, index}, beside);
    });
  });
}

/// Returns the nodes that `for_face_nodes` visits.
std::vector<Node> face_nodes(const YeeGrid& grid, const Faces& faces);

/// Returns the weight with which the incident field at one of two such nodes adds to the curl at the other.
double face_weight(const YeeGrid& grid, double time_step, u32 axis, size_t side, Component on_face, const Node& driven);

}  // namespace weft::fdtd
