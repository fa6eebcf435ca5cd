#pragma once

#include "fdtd/structure/structure.hpp"

namespace weft::fdtd {

/// One of the edges that a lumped port or element takes. placement.cpp derives the weights.
struct LumpedEdge {
  Node node;
  double voltage_weight;   ///< The part's voltage is the sum of this times E, over its edges.
  double current_density;  ///< J on this edge, for each ampere that flows through the part from `from` to `to`.
  double conductivity;     ///< σ on this edge, for each siemens of the part's admittance.
};

using LumpedSite = std::vector<LumpedEdge>;

/// The edges of each lumped port and each element of a scene.
struct CircuitLayout {
  std::vector<LumpedSite> ports;
  std::vector<LumpedSite> elements;
  std::vector<Note> notes;
};

/// Refuses a part that is shorted, has no length, lies outside the domain, or has no clear axis.
CircuitLayout place_circuit(const Scene& scene, const Structure& structure);

/// Returns the length along z that a 2D scene stands for, and 1 in 3D.
double slab_depth(const Scene& scene, const YeeGrid& grid);

}  // namespace weft::fdtd
