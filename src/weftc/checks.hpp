// The checks that weftc makes on a kernel's IR, once all of it is lowered.
#pragma once

#include <map>

#include "weftc/diagnostics.hpp"

namespace weft::compiler {

/// For each `if` that only leaves its function or its loop, what to write in its place.
using ExitAdvice = std::map<ir::LocationId, std::string>;

/// Reports barriers and subgroup calls that are not uniform, statements that nest too deeply, and loops that cannot be
/// unrolled. It sets `needs_subgroup_runs` if the kernel is sound only with that.
void check_kernel(ir::Module& module, const ExitAdvice& advice, Diagnostics& diagnostics);

}  // namespace weft::compiler
