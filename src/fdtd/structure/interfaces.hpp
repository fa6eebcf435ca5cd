#pragma once

#include "fdtd/grid/cpml.hpp"
#include "fdtd/solver/interface.hpp"
#include "fdtd/structure/couplings.hpp"
#include "fdtd/structure/interface_edges.hpp"

namespace weft::fdtd {

/// The tables for the surfaces of lossy and dispersive materials in one subdomain.
struct Interfaces {
  Couplings means;  ///< The cut edges, each with the weights of its places in `quads`.
  std::vector<InterfacePatch> patches;
  std::vector<CutQuad> quads;
  std::vector<InterfaceMedium> media;
  std::vector<PoleTerm> poles;
};

/// Returns whether an edge in the PML cuts a metal that is opaque to the sources. The PML gives it a conductivity, so
/// it must keep its plain medium.
bool is_metal_in_pml(const Structure& structure, const PmlSettings& pml, const InterfaceEdge& edge, double time_step);

/// Makes the patches of these edges, and gives the edges the plain update that the patches need. It numbers the states
/// of `electric`'s poles, and then those of the patches.
Interfaces make_interfaces(const Structure& structure, const YeeGrid& local_grid,
                           const std::vector<InterfaceEdge>& edges, const PmlSettings& pml, double time_step,
                           Media& electric);

}  // namespace weft::fdtd
