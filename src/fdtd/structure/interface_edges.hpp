#pragma once

#include "fdtd/structure/structure.hpp"

namespace weft::fdtd {

/// An edge that runs through two materials, of which one or both have strong loss or poles.
struct InterfaceEdge {
  Node node;
  std::array<u32, 2> materials;  ///< The lower number is first.
  double fill;                   ///< The share of its length that the first has.
  Interval crossings;            ///< The first and the last place where the material changes, as shares of its length.
};

/// Returns those that a subdomain holds, in the order of the whole grid. It leaves out the edges beside conductors,
/// sheets, wires, voxels, and shapes that are not smoothed.
std::vector<InterfaceEdge> find_interface_edges(const Structure& structure, const YeeGrid& local_grid, u32 threads);

}  // namespace weft::fdtd
