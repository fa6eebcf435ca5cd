#pragma once

#include "fdtd/monitors/monitor_plan.hpp"

namespace weft::fdtd {

/// Refuses what would take a nonlinear scene's response for a linear one: S-parameters, and sources that leave their
/// waveform to the monitors.
void check_nonlinear_run(const Scene& scene);

/// Gives the spectra of a nonlinear scene their meaning. `plans` has those of its monitors, under their names.
void plan_nonlinear_spectra(const Scene& scene, const Structure& structure, const Excitation& excitation,
                            std::span<MonitorPlan> plans, std::vector<Note>& notes);

}  // namespace weft::fdtd
