// A plainly periodic step takes a neighbour F across a face, where it should take exp(±i k·L) F. So the nodes there
// lack a term in (exp(±i k·L) - 1) F, which mixes the two parts.
//
// The term of h needs the old E, and E's update needs the right h. So it is added to the old h before the step, divided
// by the Ca that the step then applies. The terms of E and of the off-diagonal couplings are added after it.
#include "fdtd/periodic/seam_terms.hpp"

#include <map>

#include "fdtd/math/complex.hpp"
#include "fdtd/math/index_range.hpp"

namespace weft::fdtd {
namespace {

using SeamRows = std::map<u32, std::vector<SeamTerm>>;

SeamTerm seam_term(u32 source, double factor, double turns) {
  const Complex weight = factor * (std::polar(1.0, two_pi * turns) - 1.0);
  return {vec2f(weight.real(), weight.imag()), source};
}

/// Returns what a node gains for each unit that its curl lacks.
double gain_at(const YeeGrid& grid, const Media& media, const Node& node) {
  if (media.codes.empty()) return 1;
  const UpdateCoefficients& update =
      media.media[media.codes[grid.offset(node) / lanes % grid.packing().quads] & ~has_currents]
          .update[axis_of(node.component)];
  const u32 lane = grid.lane_of(node.index);
  return is_electric(node.component) ? update.cb[lane] : update.cb[lane] / (1 - update.one_minus_ca[lane]);
}

/// Undoes `YeeGrid::offset` for an edge.
Node edge_at(const YeeGrid& grid, u32 offset) {
  const Packing packing = grid.packing();
  const u32 floats = lanes * packing.quads;
  Index index =
      Lattice{.size = {size_t{lanes} * packing.size.x, packing.size.y, packing.size.z}}.index(offset % floats);
  index[0] -= packing.first_lane;
  index[grid.last_axis()] = grid.subdomain().global(index[grid.last_axis()]);
  u32 axis = 0;
  while (!grid.has(Component(axis)) || grid.offset_of(Component(axis)) != offset / floats * floats) ++axis;
  return {Component(axis), index};
}

SeamRows curl_rows(const YeeGrid& grid, const Media& media, Field field, const Point& bloch, double time_step) {
  const auto is_held = [&](const Node& node) { return grid.subdomain().holds(node.index[grid.last_axis()]); };
  const bool is_e = field == Field::electric;
  SeamRows rows;
  for_each_index({}, {3, 3, 1}, [&](const Index& pair) {
    const auto a = static_cast<u32>(pair[0]);
    const auto c = static_cast<u32>(pair[1]);
    const Component component = component_of(field, c);
    if (a == c || bloch[a] == 0 || !grid.has(component)) return;
    const size_t last = grid.axes[a].cells - 1;
    Index layer = grid.stored_nodes();
    layer[a] = 1;
    for_each_index({}, layer, [&](const Index& index) {
      Node node{component, index};
      Node beyond{component_of(is_e ? Field::magnetic : Field::electric, 3 - a - c), index};
      (is_e ? beyond : node).index[a] = last;
      if (!is_held(node) || !is_held(beyond) || !grid.is_updated(node) || !grid.is_stepped(node)) return;
      const double courant = speed_of_light * time_step / grid.cell_around(node)[a];
      rows[grid.offset(node)].push_back(seam_term(
          grid.offset(beyond), -gain_at(grid, media, node) * courant * levi_civita(c, a), is_e ? -bloch[a] : bloch[a]));
    });
  });
  return rows;
}

SeamRows coupling_rows(const YeeGrid& grid, const Couplings& couplings, const Point& bloch) {
  // Two edges meet across a face if one lies along its axis in the last cell, and the other on the first plane.
  const auto turns_from = [&](const Node& along, const Node& other) {
    const u32 a = axis_of(along.component);
    if (bloch[a] != 0 && grid.axes[a].cells == 1)
      refuse_input("size", "a rotated crystal needs two or more cells on {}, across which the phase turns", "xyz"[a]);
    return along.index[a] > other.index[a] ? bloch[a] : 0;
  };
  SeamRows rows;
  for (const CoupledEdge& edge : couplings.edges) {
    const Node own = edge_at(grid, edge.offset);
    for (u32 k = edge.first_term; k < edge.term_end; ++k) {
      const CouplingTerm& term = couplings.terms[k];
      const Node other = edge_at(grid, couplings.edges[term.edge].offset);
      const double turns = turns_from(own, other) - turns_from(other, own);
      if (turns != 0) rows[edge.offset].push_back(seam_term(term.edge, term.weight, turns));
    }
  }
  return rows;
}

SeamMatrix seam_matrix(const SeamRows& rows) {
  SeamMatrix matrix;
  for (const auto& [offset, row] : rows) {
    const auto first = static_cast<u32>(matrix.terms.size());
    matrix.terms.insert(matrix.terms.end(), row.begin(), row.end());
    matrix.nodes.push_back({offset, first, static_cast<u32>(matrix.terms.size())});
  }
  return matrix;
}

}  // namespace

SeamTerms make_seam_terms(const YeeGrid& local_grid, const std::array<Media, 2>& media, const Couplings& couplings,
                          const Point& turns, double time_step) {
  const auto curl = [&](Field field) {
    return seam_matrix(curl_rows(local_grid, media[static_cast<size_t>(field)], field, turns, time_step));
  };
  return {curl(Field::magnetic), curl(Field::electric), seam_matrix(coupling_rows(local_grid, couplings, turns))};
}

}  // namespace weft::fdtd
