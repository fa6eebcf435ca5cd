#pragma once

#include "rigid/step_phases.hpp"

namespace weft::rigid {

/// Records the gathering and the analysis of the direct solver's candidates.
void record_direct_analysis(Commands& commands, const StepInputs& in);

/// Records one pass over the islands that it has taken. The pass with bias takes their impacts first.
void record_direct_pass(Commands& commands, const StepInputs& in, u32 substep, bool relaxes);

}  // namespace weft::rigid
