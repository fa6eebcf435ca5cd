// The results of runs that have ended, in a job of several.
#pragma once

#include <weft/fdtd/results.hpp>

#include "fdtd/solver/archive.hpp"

namespace weft::fdtd {

/// Returns what some runs have in all, but for the results of their monitors.
Results summed_up(std::span<const Results> runs);

/// Saves or loads the results of a run that has ended, and that has no S-parameters.
void persist_run(Archive& archive, Results& results);

}  // namespace weft::fdtd
