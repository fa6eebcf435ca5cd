// The halo exchange, which keeps the ghost layers of neighbouring subdomains up to date.
#pragma once

#include <deque>

#include "fdtd/solver/communicator.hpp"
#include "fdtd/solver/slab_set.hpp"

namespace weft::fdtd {

/// Takes a rank's slabs through some steps of a batch, of which the first is the batch's `row`, and lets the monitors
/// read. If it `exchanges`, it refreshes the ghost layers after the last step. With one rank it only records commands.
/// In a team it submits them, and the layers that the neighbours need are sent while the interior slabs step.
void step_slabs(Commands& commands, const std::deque<SlabSet>& slabs, const Communicator& communicator, Batch steps,
                u32 row, bool exchanges);

}  // namespace weft::fdtd
