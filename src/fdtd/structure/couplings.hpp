#pragma once

#include "fdtd/solver/coupling.hpp"
#include "fdtd/solver/port.hpp"
#include "fdtd/structure/media.hpp"

namespace weft::fdtd {

struct Couplings {
  std::vector<CoupledEdge> edges;
  std::vector<Link> links;
};

/// The rest of subpixel smoothing, where interfaces slant. `electric` has the diagonal.
Couplings make_couplings(const Structure& structure, const Media& electric, const std::vector<Port>& ports,
                         u32 threads);

}  // namespace weft::fdtd
