#pragma once

#include "fdtd/structure/couplings.hpp"

namespace weft::fdtd {

/// The edges of a subdomain that have a nonlinear material, in the order of their offsets.
struct NonlinearEdges {
  /// An edge's terms weigh the squares of the edges that meet it, whose sum is the square of the field across it.
  Couplings neighbours;
  /// Each edge's Cb χ₂ and Cb χ₃, in the device's units. They are zero in ghost layers.
  std::vector<vec2f> coefficients;
};

/// Returns whether nonlinear edges may read the edges that meet them. They then need the ghost layers that couplings
/// do.
bool has_nonlinear_neighbours(const Scene& scene);

/// `electric` holds the linear updates, with the sources added. `skipped` are the edges that another pass sets, and
/// `scale` is what 1 on the device is in V/m.
NonlinearEdges make_nonlinear_edges(const Structure& structure, const YeeGrid& local_grid, const Media& electric,
                                    std::vector<Node> skipped, double scale, u32 threads);

}  // namespace weft::fdtd
