#pragma once

#include "fdtd/structure/structure.hpp"

namespace weft::fdtd {

/// Two materials, of which the lesser is first. One with no poles has no number, so that equal ones count as one.
using MaterialPair = std::array<MaterialSample, 2>;
inline constexpr u32 no_material = ~0U;

/// An edge that runs through two materials, of which one or both have strong loss or poles.
struct InterfaceEdge {
  Node node;
  MaterialPair materials;
  double fill;         ///< The share of its length that the first has.
  Interval crossings;  ///< The first and the last place where the material changes, as shares of its length.
};

/// Returns false if no material has the loss or the poles that make such edges.
bool has_strong_material(const Structure& structure);

/// That also needs subpixel smoothing, and today's rules.
bool may_have_interface_edges(const Structure& structure);

std::optional<InterfaceEdge> interface_edge_at(const Structure& structure, const Node& edge);

/// Returns those that a subdomain holds, in the order of the whole grid. It leaves out the edges beside conductors,
/// sheets, wires and shapes that are not smoothed, and those within a map, whose values stand for a smooth medium.
std::vector<InterfaceEdge> find_interface_edges(const Structure& structure, const YeeGrid& local_grid, u32 threads);

}  // namespace weft::fdtd
