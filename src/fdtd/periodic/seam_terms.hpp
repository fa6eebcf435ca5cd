#pragma once

#include "fdtd/solver/seam.hpp"
#include "fdtd/structure/couplings.hpp"

namespace weft::fdtd {

/// A sparse complex matrix, by rows.
struct SeamMatrix {
  std::vector<CoupledEdge> nodes;
  std::vector<SeamTerm> terms;
};

/// What gives a Bloch phase to all that crosses the faces of one subdomain.
struct SeamTerms {
  SeamMatrix magnetic;   ///< It takes E to h.
  SeamMatrix electric;   ///< It takes h to E.
  SeamMatrix couplings;  ///< It takes the changes of the coupled edges to E.
};

/// `media` has an entry for each field.
SeamTerms make_seam_terms(const YeeGrid& local_grid, const std::array<Media, 2>& media, const Couplings& couplings,
                          const Point& turns, double time_step);

}  // namespace weft::fdtd
