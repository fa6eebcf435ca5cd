#pragma once

#include "fdtd/domain_decomposition.hpp"
#include "fdtd/model.hpp"

namespace weft::fdtd {

/// Gives a model the coefficients of this rank's slabs, with no buffer above `max_bytes` if the grid can be split so
/// finely. `couples` is as `may_couple` has it.
void lay_out_slabs(Model& model, const DomainDecomposition& decomposition, const Structure& structure,
                   CoefficientCache& cache, double max_bytes, bool couples, u32 threads);

}  // namespace weft::fdtd
