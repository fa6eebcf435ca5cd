// What monitors need to know of a plane wave's own field, in order to take it out of their results.
#pragma once

#include "fdtd/monitors/monitor_plan.hpp"

namespace weft::fdtd {

class Surface;

/// Returns the layers in which a closed surface lies. It refuses the monitor if a face meets anything else.
LayerStack layers_around(const MonitorContext& context, const Surface& surface, const IncidentWave& wave);

/// Returns the phasors that a surface would sample if there were nothing but the layers. They are 0 outside `region`.
Spectrum incident_on(const Surface& surface, const IncidentLine& line, u32 axis, double frequency,
                     const Box& region = everywhere);

}  // namespace weft::fdtd
