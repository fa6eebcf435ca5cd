#pragma once

#include <set>

#include "fdtd/solver/coupling.hpp"
#include "fdtd/structure/media.hpp"

namespace weft::fdtd {

struct Couplings {
  std::vector<CoupledEdge> edges;
  std::vector<CouplingTerm> terms;
};

/// The edges whose updates a port or a lumped element changes. The couplings depend on no other source.
struct LumpedEdges {
  std::vector<Node> ports;                         ///< These are never coupled.
  std::vector<std::pair<Node, double>> resistors;  ///< Each of these has a conductivity added to it.

  std::set<Node> all() const {
    std::set<Node> edges(ports.begin(), ports.end());
    for (const auto& [edge, conductivity] : resistors) edges.insert(edge);
    return edges;
  }

  friend bool operator==(const LumpedEdges&, const LumpedEdges&) = default;
};

/// Returns whether the scene may have couplings, which needs subpixel smoothing or a crystal, and more than one
/// component of E.
bool may_couple(const Scene& scene);

/// Returns the elements (yz, zx, xy) of the inverse permittivity at a vertex of the grid, as the solver uses them. They
/// are limited for stability, and there are none where the solver does not couple the vertex's edges. The edges of
/// lumped ports are not known here, and a loss is judged at the time step of vacuum.
std::optional<Point> off_diagonal_at(const Structure& structure, const Index& vertex);

/// Computes the off-diagonal part of the inverse permittivity on a subdomain. `electric` holds the diagonal, with the
/// sources added.
Couplings make_couplings(const Structure& structure, const YeeGrid& local_grid, const Media& electric,
                         const std::vector<Node>& port_edges, u32 threads);

}  // namespace weft::fdtd
