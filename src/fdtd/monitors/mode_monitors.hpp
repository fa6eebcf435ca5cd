// The results that need only the mode solver, and no steps.
#pragma once

#include "fdtd/monitors/monitor_plan.hpp"

namespace weft::fdtd {

MonitorResult solve_monitor(const Structure& structure, const Clock& clock, const Modes& monitor,
                            const Subject& subject, u32 threads);
MonitorResult solve_monitor(const Structure& structure, const Clock& clock, const ModeFields& monitor,
                            const Subject& subject, u32 threads);

}  // namespace weft::fdtd
